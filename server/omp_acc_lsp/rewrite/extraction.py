"""Cuts one symbol out of a module, with all that it needs to be a valid module of its own."""

from __future__ import annotations

import re
from collections.abc import Iterator

from omp_acc_lsp.dialects.host.functions import FUNCTIONS
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Chunk, Module
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.symbols import declared_name, paths_in, table_inside
from omp_acc_lsp.syntax.tokens import QUOTED, STRING_OR_COMMENT, SUFFIX, symbol_path
from omp_acc_lsp.text.lines import LINE_BREAK, indentation_at

_ALIAS = re.compile(rf"{STRING_OR_COMMENT}|([#!][\w$.-]+)")
_DERIVED_TYPE = re.compile(r"!fir\.type<([\w$.]+)")
# flang's code generator finds the description of a derived type by this name, which no op mentions.
_DESCRIBED_TYPE = re.compile(r"(_Q\w*?)T([a-z]\w*)")
# These must name a definition, so what they name keeps its body.
_NEED_DEFINITIONS = ("llvm.mlir.alias", "llvm.mlir.ifunc")

_LINKAGE = "private|internal|available_externally|linkonce(?:_odr)?|weak(?:_odr)?"
_CUSTOM = [(rf"%{SUFFIX}\s*:\s*", ""), (r"\s*\bcomdat\([^()]*\)", ""), (r"\s*//.*", "")]
# For each op and whether it is in generic form, the replacements that make a declaration of it.
_TO_DECLARATION = {
    ("func.func", False): [*_CUSTOM, (r"^func\.func\s*(?:public\b|private\b|nested\b)?\s*", "func.func private ")],
    ("llvm.func", False): [*_CUSTOM, (rf"^llvm\.func\s+(?:{_LINKAGE})\b", "llvm.func")],
    ("func.func", True): [
        (rf",\s*sym_visibility\s*=\s*{QUOTED}|\bsym_visibility\s*=\s*{QUOTED}\s*,\s*", ""),
        (r"\bsym_name(?=\s*=)", 'sym_visibility = "private", sym_name'),
    ],
    ("llvm.func", True): [
        (r"#llvm\.linkage<\w+>", "#llvm.linkage<external>"),
        (r"\bcomdat\s*=\s*@[^,}]*,\s*", ""),
    ],
}


class ExtractionError(Exception):
    """The message says why nothing can be extracted."""


def declarations_of(snapshot: Snapshot, name: str) -> list[Op]:
    """Returns the ops with this symbol in every chunk and module. Definitions come before declarations."""
    modules = snapshot.modules
    found = [op for module in modules if (op := module.table.symbols.get(name))]
    tables = (op for module in modules for op in module.ops if op.name == "gpu.module")
    found = found or [op for table in tables if (op := table_inside(table).symbols.get(name))]
    return sorted(found, key=lambda op: not op.regions)


def extracted(snapshot: Snapshot, op: Op) -> str:
    """Returns a module with the top-level op around `op`. The functions that it calls become declarations."""
    root = op.top_level
    if declared_name(root) is None or root.segment.kind != "op":
        raise ExtractionError("this op is not in a function or another symbol")
    chunk, module, _ = snapshot.locate(root)
    return _Extraction(snapshot, chunk, root, module).text()


class _Extraction:
    def __init__(self, snapshot: Snapshot, chunk: Chunk, root: Op, module: Module) -> None:
        self._snapshot, self._chunk = snapshot, chunk
        self._values = {
            alias.name: alias.value for segment in chunk.segments for alias in (*segment.aliases, *segment.locations)
        }
        self._aliases: set[str] = set()
        self._kept: dict[Op, str] = {}
        self._whole: set[Op] = set()
        self._modules: set[Module] = set()
        self._pending: list[tuple[str, Module, bool]] = []  # texts to search, and whether they need definitions
        self._keep(root, module, is_whole=True)
        while self._pending:
            self._follow(*self._pending.pop())

    def _keep(self, op: Op, module: Module, *, is_whole: bool) -> None:
        is_whole = is_whole or op.name not in FUNCTIONS or not op.regions
        if op in self._whole or (op in self._kept and not is_whole):
            return
        self._kept[op] = op.whole_place.text if is_whole else _declaration(op)
        self._pending.append((self._kept[op], module, op.name in _NEED_DEFINITIONS))
        self._whole.update([op] * is_whole)
        inner = _module_of(op, module)
        for around in {*module.with_ancestors, inner or module} - self._modules:
            self._modules.add(around)
            parts = {part: part.whole_place.text for part in (around.op, around.end) if part}
            self._kept |= parts
            self._pending += ((text, around, False) for text in parts.values())
        # Ops that share a value at module level are one unit.
        sharers = {one: one.whole_place.text for one in self._snapshot.locate(op).unit.roots if one not in self._kept}
        self._kept |= sharers
        self._pending += ((text, module, False) for text in sharers.values())

    def _follow(self, text: str, module: Module, needs_definitions: bool) -> None:
        for name in (self._values.keys() & _ALIAS.findall(text)) - self._aliases:
            self._aliases.add(name)
            self._pending.append((self._values[name], module, False))
        for path in _mentions(text):
            inner: Module | None = module
            for name in path:
                if inner is None or (found := inner.table.symbols.get(name)) is None:
                    break
                self._keep(found, inner, is_whole=needs_definitions)
                inner = _module_of(found, inner)

    def text(self) -> str:
        kept = self._kept
        starts = {op: self._snapshot.span_of(op.whole_place).start for op in kept}
        ops = (
            indentation_at(self._snapshot.text, starts[op]) + kept[op] for op in sorted(kept, key=starts.__getitem__)
        )
        lines = [*(f"{name} = {value}" for name, value in self._values.items() if name in self._aliases), *ops]
        if any("dense_resource" in line for line in lines):
            others = (segment.text for segment in self._chunk.segments if segment.kind == "other")
            lines += (text[text.index("{-#") :] for text in others if "{-#" in text)
        # The parser has turned each CRLF into a space and a line feed.
        return "".join(f"{line.rstrip(' ')}\n" for text in lines for line in LINE_BREAK.split(text))


def _module_of(op: Op, parent: Module) -> Module | None:
    return next((child for child in parent.children if child.op is op), None)


def _mentions(text: str) -> Iterator[tuple[str, ...]]:
    yield from map(symbol_path, dict.fromkeys(match[0] for match in paths_in(text)))
    for name in dict.fromkeys(_DERIVED_TYPE.findall(text)):
        yield (name,)  # a `fir.type_info`
        if described := _DESCRIBED_TYPE.fullmatch(name):
            yield from ((f"{described[1]}E{mark}dt{mark}{described[2]}",) for mark in ".X")


def _declaration(function: Op) -> str:
    text, node = function.segment.text, function.node
    body = node.regions[-1].span
    kept = text[node.start : body.start].rstrip() + (f"{{}}{text[body.end : node.end]}" if function.is_generic else "")
    for pattern, replacement in _TO_DECLARATION[function.name, function.is_generic]:
        kept = _outside_strings(pattern, replacement, kept)
    return kept


def _outside_strings(pattern: str, replacement: str, text: str) -> str:
    return re.sub(rf"({QUOTED})|{pattern}", lambda match: match[1] or replacement, text)
