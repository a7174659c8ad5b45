"""Finds, parses and checks the text of an OpenACC directive. It knows nothing of ops."""
