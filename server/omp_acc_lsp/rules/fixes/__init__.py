"""Builds the longer fixes. Nothing here decides what is wrong, and nothing runs until a rule has a finding."""
