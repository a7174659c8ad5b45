"""Names the releases on which something was seen, for the messages that say what a later stage of LLVM does.

Such a message never speaks of the LLVM in force, whose translation nobody may have run.
"""

from __future__ import annotations

from omp_acc_grammar.behaviours import Translates, TranslationGap
from omp_acc_grammar.registry import Registry
from omp_acc_lsp.rules.findings import Severity
from omp_acc_lsp.text.phrases import listed


def seen_on(behaviour: Translates | TranslationGap, tool: str = "mlir-translate") -> str:
    """Returns the subject of a sentence, such as "`mlir-translate` of LLVM 21 and 22"."""
    return f"`{tool}` of LLVM {listed([str(number) for number in behaviour.seen_in], 'and')}"


def severity_in(registry: Registry, behaviour: Translates) -> Severity:
    """Returns how to report a limit of LLVM, which another release than those in which it was seen may not have."""
    return Severity.WARNING if registry.holds(behaviour) else Severity.INFO
