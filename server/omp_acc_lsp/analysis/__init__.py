"""A document's life: text goes in, and a snapshot and diagnostics come out, incrementally and on demand.

`document.py` is the entry point. After an edit, `verifier.py` picks the units to check again with the help of
`dependency_index.py`, and `check_results.py` picks the checks inside each with the help of `affected_ops.py`.
`rules/context.py` defines checks, queries and dependencies. This package knows neither the protocol nor any editor
feature.
"""
