"""Pass dumps: their sections, and what each pass changed.

A dump is text that MLIR's printer laid out, with one op on a line and each region indented. This package relies on
that and parses nothing, so it reads a gigabyte in seconds. It knows no rule and no `Analysis`.
"""
