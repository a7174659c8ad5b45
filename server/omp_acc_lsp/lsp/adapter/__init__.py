"""The only code that uses private members of pygls, lsprotocol and attrs.

`tests/lsp/test_adapter.py` fails if a release of one of them changes such a member, or if other code uses one.
"""
