"""Lowers the clauses that several constructs share."""
