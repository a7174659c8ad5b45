"""Prints omp and acc ops in either form, from the same syntax trees by which they are parsed.

The printer takes plain data (`OpData`), so it does not know whether an op was read from a document or is new.
"""
