"""Ops with their clauses, values, types, scopes and symbols.

This layer records what refers to what, and where that fails. It does not judge or put it into words.
"""
