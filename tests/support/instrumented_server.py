"""The server, with errors and delays that a test can inject, and commands that inspect it.

| In the text | Effect |
|---|---|
| `// hold` | The analysis logs `held` and stays at 50% until the command `release`, or until it is abandoned |
| `// hang` | The same, but it never ends, and heeds nothing |
| `// slow folds` | Folding the first document is held in the same way, and logs that the first time |
| `// slow fixes` | Fixing a whole document is held in the same way |
| `// break` | The analysis fails |
| `omp.flush` | A rule fails |
"""

import gc
import sys
from collections import Counter
from threading import Event

from omp_acc_lsp.lsp.adapter.deferred_types import import_lsprotocol

import_lsprotocol()

from lsprotocol import types as lsp  # noqa: E402

from omp_acc_lsp.analysis.reporting.fixing import fix_all  # noqa: E402
from omp_acc_lsp.cli.main import main  # noqa: E402
from omp_acc_lsp.ir.core import Op  # noqa: E402
from omp_acc_lsp.lsp import document  # noqa: E402
from omp_acc_lsp.lsp.handlers import actions, diagnostics, structure  # noqa: E402
from omp_acc_lsp.lsp.server import catalog  # noqa: E402
from omp_acc_lsp.rules.rule import op_rule  # noqa: E402

_shown, _register, _folds = document.shown, diagnostics.register, structure.folds


@op_rule("injected", "omp.flush")
def injected(op, context):
    raise ZeroDivisionError


injected.__module__ = "omp_acc_lsp.rules.injected"  # the catalog takes the rules of that package


def register(session):
    _register(session)
    released, counts = Event(), Counter()

    def shown(analysis, settings):
        text = analysis.buffer.text
        if "// break" in text:
            raise OverflowError
        if "// hang" in text or ("// hold" in text and not released.is_set()):
            analysis.on_progress(0.5)
            session.window_log_message(lsp.LogMessageParams(type=lsp.MessageType.Log, message="held"))
            while "// hang" in text:
                pass
            while not released.wait(0.001):
                analysis.on_progress(0.5)
        counts["analyses"] += 1
        return _shown(analysis, settings)

    document.shown = shown

    @gc.callbacks.append
    def on_collection(phase, _):
        counts["most scanned"] = max(counts["most scanned"], len(gc.get_objects()))

    def slow_folds(snapshot):
        while "// slow folds" in snapshot.text and not released.wait(0.001):
            if not counts["folding"]:
                counts["folding"] = 1
                session.window_log_message(lsp.LogMessageParams(type=lsp.MessageType.Log, message="held"))
            next(iter(session.documents.values())).checkpoint()
        return _folds(snapshot)

    structure.folds = slow_folds

    def slow_fixes(analysis, settings):
        if "// slow fixes" in analysis.buffer.text:
            session.window_log_message(lsp.LogMessageParams(type=lsp.MessageType.Log, message="held"))
            while not released.wait(0.001):
                analysis.trial().on_progress(0.5)
        counts["fixings"] += 1
        return fix_all(analysis, settings)

    actions.fix_all = slow_fixes

    @session.command("release")
    def release():
        released.set()

    @session.command("count")
    def count(name: str):
        """Returns a counter, and resets it."""
        return counts.pop(name, 0)

    @session.command("count_objects")
    def count_objects():
        """Counts the live ops, garbage included, and the blocks of memory that are in use."""
        gc.unfreeze()
        ops = sum(type(each) is Op for each in gc.get_objects())
        while gc.collect():
            pass
        gc.freeze()
        return {"ops": ops, "blocks": sys.getallocatedblocks()}

    @session.command("unserialisable")
    async def unserialisable():
        return {"a set": {1}}

    @session.feature(lsp.TEXT_DOCUMENT_MONIKER)
    def failing_request(_):
        raise KeyError

    @session.feature(lsp.TEXT_DOCUMENT_WILL_SAVE)
    def failing_notification(_):
        raise IndexError


diagnostics.register = register
catalog.PRELOADED.clear()  # so that what is loaded does not depend on pauses
sys.exit(main([]))
