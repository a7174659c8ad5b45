"""Runs the user's own tools for an editor: `RUN` lines, and checks on save."""
