"""Edits IR as text, for fixes and passes alike. It does not know why an edit is made."""
