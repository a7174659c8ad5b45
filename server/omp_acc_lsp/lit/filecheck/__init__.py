"""Reads what a test tells FileCheck: its flags, its directives, their patterns and their variables.

It matches nothing, and knows no ops.
"""
