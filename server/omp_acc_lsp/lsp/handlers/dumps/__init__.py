"""An open pass dump, and the commands that go with dumps.

A request about a place is answered by its ordinary handler, which is given the section there as its document.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from omp_acc_lsp.lsp.session import Session


def register(session: Session) -> None:
    # They are imported only now, since the first hover in a dump does not need them.
    from omp_acc_lsp.lsp.handlers.dumps import commands, files

    commands.register(session)
    files.register(session)
