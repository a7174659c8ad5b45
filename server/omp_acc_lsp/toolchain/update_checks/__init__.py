"""Writes and refreshes the CHECK lines of a lit test, from the output of its `RUN` lines.

For each run of FileCheck, `output` reads what it was given, `selection` chooses lines, `alignment` finds the old
directives that still match, and `draft` writes the rest. `merging` and `rewriting` join the runs, and `update` has the
real FileCheck judge the result. `review` says what the user must look at.
"""
