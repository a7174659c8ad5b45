"""Finds the ops, regions and blocks in a text, recovers from errors, and parses again only what an edit touched."""
