"""From the text of an OpenACC directive to its ops: as a whole module, or in the place of a comment."""
