"""Translates between the protocol and the layers below.

A module with a `register(session)` needs a line in `server/catalog.py`. Only `diagnostics` is registered at the start.
"""
