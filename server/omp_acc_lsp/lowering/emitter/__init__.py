"""Turns the text of an OpenACC directive into ops, either as a whole module or in place of a comment."""
