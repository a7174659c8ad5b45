"""Runs chains of passes, bundled or the user's, and says what applying one changes. It does not know the protocol."""
