"""Carries what a tool changed over to the user's text, which keeps its comments, locations, names and layout.

It is a three-way merge of the user's module, the tool's print of it, and the tool's print after the passes.
`statements.py` reads the three, `matching.py` pairs their ops, `naming.py` names the values and aliases, and
`writing.py` puts the text together. The result is a guess until the tool has read it back.
"""

from omp_acc_lsp.preview.merging.losses import losses
from omp_acc_lsp.preview.merging.writing import merged, under_header

__all__ = ["losses", "merged", "under_header"]
