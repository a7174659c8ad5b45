"""A document's life: text goes in, and a snapshot and diagnostics come out, incrementally and on demand.

It does not know the protocol or any editor feature.
"""
