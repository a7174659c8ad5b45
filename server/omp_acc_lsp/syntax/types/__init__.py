"""Parses, checks, compares and measures types. No other package takes the text of a type apart.

The IR keeps each type as text. `Types.parse` turns that into a `Type`, one level at a time and only on demand.
"""
