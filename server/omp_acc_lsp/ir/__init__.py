"""Ops with their clauses, values, types, scopes and symbols.

This layer records what each name refers to, and where resolving one fails. It reports no diagnostics.
"""
