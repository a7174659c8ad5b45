"""Classifies each piece of the text for syntax highlighting. The editor needs no grammar of its own."""
