"""A document's life: text goes in, and a snapshot and diagnostics come out, incrementally and on demand.

`document.py` is the entry point. After an edit, `verifier.py` picks the chunks to check again, `module_updates.py`
their units with the help of `dependency_index.py`, and `check_results.py` the checks inside each with the help of
`affected_ops.py`. Before the first analysis has ended, `excerpts.py` serves a hover.
`rules/context.py` defines checks, queries and dependencies. This package knows neither the protocol nor any editor
feature.
"""
