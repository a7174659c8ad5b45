"""Runs the user's own LLVM tools, always as subprocesses: with no shell, a time limit and an output limit.

This layer knows nothing of editors, or of the `ide` and `lowering` layers. Nothing that comes with a document or its
folder may choose the program that runs.
"""
