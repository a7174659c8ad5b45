"""Shows what passes would make of a document. Only the command that applies a preview changes it."""

from omp_acc_lsp.lsp.handlers.previews.code_actions import KIND, actions
from omp_acc_lsp.lsp.handlers.previews.commands import register

__all__ = ["KIND", "actions", "register"]
