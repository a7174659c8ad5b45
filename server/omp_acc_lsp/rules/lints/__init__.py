"""What LLVM accepts, but is wrong: warnings, infos and hints. Each message says what will happen.

These rules say nothing where LLVM rejects the same fault, and nothing where they are unsure. Valid flang output
gets no warning, so what flang may emit for a valid program is at most an info.
"""
