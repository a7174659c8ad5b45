"""Decides what a dump does not say: which symbol was renamed to which, and where a new compilation starts."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from omp_acc_lsp.dumps.contents import Content, renumbered
from omp_acc_lsp.dumps.headers import Header
from omp_acc_lsp.dumps.states import State
from omp_acc_lsp.dumps.top_level import Key, PrintedOp
from omp_acc_lsp.syntax.tokens import QUOTED, SYMBOL_NAME, unquoted

_SYMBOL = re.compile(rf"{SYMBOL_NAME}|sym_name = {QUOTED}")
_FORMER_NAME = re.compile(rf"fir\.internal_name = ({QUOTED})")
_COMMAND = re.compile(r"-mlir-print-ir-(?:after|before)")
_RESULT = re.compile(r"^module\b|^// -----\s*$", re.MULTILINE)


def distance(one: Counter[str], other: Counter[str]) -> int:
    return (one - other).total() + (other - one).total()


def renames(gone: Sequence[State], new: Sequence[PrintedOp]) -> dict[Key, State]:
    """Returns the earlier state of each new symbol that records its former name, or differs in nothing but names."""
    if not (gone and new):
        return {}
    by_key = {state.key: state for state in gone if state.key.name}
    found = {}
    for op in new:
        former = _FORMER_NAME.search(op.content.outline.text)
        if former and (state := by_key.pop(op.key._replace(name=unquoted(former[1])), None)):
            found[op.key] = state
    old = _unique((_anonymous(state.content), key) for key, state in by_key.items())
    # Two declarations of one type have too little in common to be the same.
    rest = (op for op in new if op.key.name and op.key not in found and "\n" in op.content.text)
    for text, key in _unique((_anonymous(op.content), op.key) for op in rest).items():
        if text in old:
            found[key] = by_key[old[text]]
    return found


def _anonymous(content: Content) -> str:
    return renumbered(_SYMBOL.sub("@", content.comparable))


def _unique(pairs: Iterable[tuple[str, Key]]) -> dict[str, Key]:
    pairs = list(pairs)
    counts = Counter(text for text, _ in pairs)
    return {text: key for text, key in pairs if counts[text] == 1}


class Compilation:
    """What is known of one run of a tool, in a log that may have several."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.scope: Mapping[Key, State] = {}
        self.has_module = False  # if set, the scope has all the symbols
        self.is_lowered = False  # the last module defined functions, and all were of the LLVM dialect
        self.last_run: dict[Key, Header] = {}  # the last pass that ran on each op
        self.module_paths: list[tuple[str, ...]] = [()]
        self._first_pass: tuple[str, str] | None = None
        self._first_counts: dict[Key, Counter[str]] = {}
        self._has_failed = False

    def note(self, header: Header, printed: Sequence[PrintedOp]) -> None:
        self._first_pass = self._first_pass or (header.when, header.name)
        self._has_failed |= header.has_failed
        if printed[0].key == Key(()):
            is_defined = any(op.op_name == "llvm.func" and "\n" in op.content.text for op in printed)
            self.is_lowered = is_defined and not any(op.op_name == "func.func" for op in printed)
        if self._first_pass == (header.when, header.name):
            for op in printed:
                self._first_counts.setdefault(op.key, op.content.op_counts)

    def ends_before(self, header: Header, printed: Sequence[PrintedOp], output: str) -> bool:
        """Returns whether a section belongs to another compilation. `output` is the text before its header."""
        if self._first_pass is None:
            return False
        if _COMMAND.search(output) or self._is_no_longer_lowered(printed):
            return True
        is_first_pass = self._first_pass == (header.when, header.name)
        new = [op for op in printed if op.key.name and op.key not in self.scope]
        if new and printed[0].key == Key(()):
            keys = {op.key for op in printed}
            known = [state for key, state in self.scope.items() if key.name]
            gone = [state for state in known if state.key not in keys]
            if is_first_pass and gone:
                return True
            if gone and len(gone) == len(known) and not renames(gone, new):
                return True
        elif new and is_first_pass and self.has_module:
            return True
        if not is_first_pass:
            return False
        is_repeated = any(op.key in self.scope for op in printed)
        return bool(_RESULT.search(output)) or (self._has_failed and is_repeated) or self._goes_back(printed)

    def _is_no_longer_lowered(self, printed: Sequence[PrintedOp]) -> bool:
        """Returns whether the module had only `llvm.func`, and now there is only `func.func`."""
        return (
            self.is_lowered
            and any(op.op_name == "func.func" for op in printed)
            and not any(op.op_name == "llvm.func" for op in printed)
        )

    def _goes_back(self, printed: Sequence[PrintedOp]) -> bool:
        """Returns whether ops that the passes had removed are there again."""
        keys = [op.key for op in printed if op.key in self._first_counts and op.key in self.scope]
        first = _total(self._first_counts, keys)
        last = _total({key: self.scope[key].content.op_counts for key in keys}, keys)
        now = _total({op.key: op.content.op_counts for op in printed}, keys)
        return bool((now - last) & (first - last)) and distance(now, first) < distance(now, last)


def _total(counts: Mapping[Key, Counter[str]], keys: Iterable[Key]) -> Counter[str]:
    total: Counter[str] = Counter()
    for key in keys:
        total.update(counts[key])
    return total
