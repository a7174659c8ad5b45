"""The rules of the acc dialect."""
