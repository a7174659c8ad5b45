"""Turns the verifier's diagnostics into those that users see, by applying a file's comments and its settings.

The `check` command and the server share it. Unlike the rules, it works with lines. It does not know the protocol.
"""
