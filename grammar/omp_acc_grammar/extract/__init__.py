"""Builds the tables from an LLVM install: `python -m omp_acc_grammar.extract --help`.

Only facts are carried over: names, constraints, traits and syntax, never descriptions or C++.
"""
