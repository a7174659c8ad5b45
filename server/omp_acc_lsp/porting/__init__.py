"""Rewrites ops that are written for one LLVM release so that a later one accepts them.

`releases.py` has the table of rewrites, and `driver.py` applies it. This package does not know lit tests or settings.
"""
