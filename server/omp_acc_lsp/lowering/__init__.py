"""The bundled backend: passes that edit the text of a module, so that untouched ops stay as they were written.

This layer knows nothing of editors or of the `ide` layer.
"""
