"""Interprets an op's tokens by the assembly format in its table."""
