"""Builds the longer remedies. Nothing here decides what is wrong, and nothing runs until a rule has found a fault."""
