"""The bundled backend: passes that edit the text of a module, so that what they leave alone stays as written.

This layer knows nothing of editors or of the `ide` layer.
"""
