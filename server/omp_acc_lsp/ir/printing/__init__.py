"""Prints omp and acc ops in either form, by the syntax trees that read them.

The printer takes plain data (`OpData`), so it does not know whether an op was read from a document or is new.
"""
