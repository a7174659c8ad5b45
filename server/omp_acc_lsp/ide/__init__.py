"""The editor features, as pure functions of a snapshot and an offset.

This layer knows nothing of the protocol, of lines and columns, or of lowering.
"""
