"""Measures the server over the protocol, as an editor sees it. It imports nothing from the server."""
