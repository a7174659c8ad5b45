"""Warnings, infos and hints about IR that LLVM accepts but that is wrong. Each message says what will happen.

A message about translation, or about a pass of LLVM, names the releases on which that was seen, through `seen_on`.

These rules report nothing that LLVM rejects, and nothing that is in doubt. Valid flang output must get no warning, so
whatever flang may emit for a valid program is at most an info, unless the program then fails to compile or to run.
"""
