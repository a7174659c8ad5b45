"""The incremental, error-tolerant parser. It always returns a tree.

This layer knows how ops are written, and not what a name refers to or whether an op is valid.
"""
