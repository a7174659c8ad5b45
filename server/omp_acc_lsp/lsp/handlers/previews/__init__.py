"""Shows what passes would make of a document. Only the command that applies a preview changes it."""

from omp_acc_lsp.lsp.handlers.previews.commands import register
from omp_acc_lsp.lsp.handlers.previews.offers import KIND, actions

__all__ = ["KIND", "actions", "register"]
