"""Turns the syntax of a unit into ops, and resolves its values and blocks. `binder.py` is the entry point."""
