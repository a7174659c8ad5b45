"""Parses, checks and compares types."""
