"""Reads lit tests: their `RUN` lines, how those split the file, and which diagnostics they expect.

It runs nothing, and knows no ops.
"""
