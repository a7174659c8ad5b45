"""The bundled passes, one in each module."""
