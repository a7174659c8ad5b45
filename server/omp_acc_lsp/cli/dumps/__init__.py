"""The commands that stream a pass dump, and `extract`, which also takes a module."""
