"""The lens on each header, which says what the pass did and opens the diff."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lsprotocol import types as lsp

from omp_acc_lsp.ide.dumps.passes import described
from omp_acc_lsp.lsp.server.messages import DUMP_DIFF

if TYPE_CHECKING:
    from omp_acc_lsp.lsp.handlers.dumps.document import DumpDocument


def lenses(document: DumpDocument) -> list[lsp.CodeLens]:
    dump, found = document.dump, []
    for section in dump.sections:
        document.checkpoint()
        if section.header:
            step, start = dump.step(section.index), lsp.Position(section.line, 0)
            command = lsp.Command(described([step]), DUMP_DIFF, arguments=[{"uri": document.uri, "line": section.line}])
            found.append(lsp.CodeLens(lsp.Range(start, start), command))
    return found
