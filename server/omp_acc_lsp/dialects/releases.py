"""Says which LLVM release a text names, and in which releases' syntax an op is written."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from omp_acc_grammar.registry import Registry, bundled, newer_than
from omp_acc_grammar.table import DEFAULT_RELEASE, LATEST_RELEASE, RELEASES
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.fields import SEGMENT_SIZES, ChunkContext, Fields, read_fields
from omp_acc_lsp.syntax.formats.layout import OpLayout
from omp_acc_lsp.syntax.formats.shapes import shape_of, shapes_of
from omp_acc_lsp.syntax.tree import Node
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.lines import line_before

RELEASE_CHOICES = ("auto", *map(str, RELEASES), "main")
# Users cannot choose this one. It stands for an LLVM whose tables have not been read yet.
UNKNOWN = "unknown"

# A text that states its release has one of these.
_PRODUCER_ATTRIBUTES = ("llvm.ident", "fir.defaultkind")

_IDENT = re.compile(r'llvm\.ident\s*=\s*"[^"\n]*?(?:clang|flang|LLVM)[\w-]* version ([0-9]{1,3})\b(\.0\.0)?')
# Names that LLVM has added since the latest release that has a table.
NEWER_OP = re.compile(r"omp\.(?:error|interop\.\w+)")
NEWER_CLAUSES = frozenset({"name", "structured", "dataClause", "inclusiveUpperbound"})
# A text with one of these is most likely for the latest release, so that one reads it first.
_SIGNS_OF_LATEST = ("kernel_type", "var_ptr_type", "taskloop.context", "acc.par_width")

_OTHER_CONTEXTS: WeakKeyDictionary[ChunkContext, dict[Registry, ChunkContext]] = WeakKeyDictionary()


class Release(NamedTuple):
    """The registry that reads a text, and how it was chosen."""

    registry: Registry
    # Set if the text is for a release without a table, such as `LLVM 19`. Then no table is an authority on it.
    unsupported_release: str = ""
    evidence: Op | None = None  # the op whose syntax decided
    is_development: bool = False  # it may be from between two releases, and have the syntax of either
    is_from_ident: bool = False
    is_certain: bool = False  # the user has chosen it, or the text names a release and not a version between two

    @property
    def number(self) -> int:
        return self.registry.table.release

    @property
    def name(self) -> str:
        """The LLVM that the text is written for, as messages call it."""
        return self.unsupported_release or self.registry.name


def chosen(choice: str | Registry) -> Release:
    if isinstance(choice, Registry):
        return Release(choice, is_certain=True)
    if choice == "main":
        return Release(newer_than(LATEST_RELEASE), f"an LLVM after {LATEST_RELEASE}")
    if choice == UNKNOWN:
        return Release(newer_than(LATEST_RELEASE), "your LLVM", is_development=True)
    return Release(bundled(int(choice)), is_certain=True)


def likeliest(buffer: Buffer) -> int:
    """Returns the release that reads a text first, when its syntax has to tell its release."""
    return LATEST_RELEASE if any(map(buffer.has, _SIGNS_OF_LATEST)) else DEFAULT_RELEASE


def latest() -> Registry:
    return bundled(LATEST_RELEASE)


def releases_where(holds: Callable[[Registry], bool]) -> dict[int, Registry]:
    """Returns the bundled releases of which something is true, by their numbers."""
    return {number: bundled(number) for number in RELEASES if holds(bundled(number))}


def read_first(buffer: Buffer) -> Registry:
    return bundled(likeliest(buffer))


def stated_in(buffer: Buffer) -> Release | None:
    """Returns the release of the compiler that wrote the text, if the text shows it."""
    if not any(map(buffer.has, _PRODUCER_ATTRIBUTES)):
        return None
    for line in buffer.lines_with("llvm.ident"):
        # An attribute may be wrapped after its name or after its `=`.
        text = buffer.slice(buffer.line_span(line).start, buffer.line_span(line + 2).end)
        ident = _IDENT.search(text)
        if ident and not line_before(text, ident.start()).lstrip().startswith("//"):
            number = int(ident[1])
            if number > LATEST_RELEASE:
                return Release(newer_than(LATEST_RELEASE), f"LLVM {number}")
            # LLVM numbers its releases from N.1.0. N.0.0 is the main branch on its way there.
            if ident[2] and number > DEFAULT_RELEASE:
                return Release(newer_than(likeliest(buffer)), f"LLVM {number}.0.0", is_development=True)
            nearest = max(number, RELEASES[0])
            unsupported = "" if nearest == number else f"LLVM {number}"
            return Release(bundled(nearest), unsupported, is_from_ident=True, is_certain=not ident[2])
    # flang names itself since 20. Only before that does it spell out each entry of the data layout.
    is_old_flang = all(map(buffer.has, ("#dlti.dl_spec<#dlti.dl_entry<", "fir.defaultkind"))) and not buffer.has("RUN:")
    return Release(bundled(RELEASES[0]), f"a flang before {RELEASES[0]}") if is_old_flang else None


def is_newer_syntax(op: Op) -> bool:
    """Returns whether the op, or a clause of it, is known to have come after the latest release."""
    if NEWER_OP.fullmatch(op.name):
        return True
    if NEWER_CLAUSES.isdisjoint(op.node.tokens):
        return False
    layout = _layout_in(op, newer_than(LATEST_RELEASE))
    return not layout.failure and any(clause.keyword in NEWER_CLAUSES for clause in layout.newer_clauses)


def releases_that_read(op: Op) -> list[int]:
    """Returns the releases in whose syntax an omp or acc op is written, whether or not it verifies there."""
    readers = {release: fields for release in RELEASES if (fields := _fields_in(op, bundled(release)))}
    if not op.is_generic:
        return list(readers)
    # A release silently drops a property that it lacks, so a property is evidence for the releases that have it.
    known = {release: {*bundled(release).table.ops[op.name].attributes, SEGMENT_SIZES} for release in readers}
    properties = {name for release, fields in readers.items() for name in known[release] & fields.attributes.keys()}
    return [release for release in readers if properties <= known[release]] or list(readers)


def _fields_in(op: Op, registry: Registry) -> Fields | None:
    if op.name not in registry.table.omp_acc_ops:
        return None
    definition, layout = registry.table.ops[op.name], _layout_in(op, registry)
    node = Node(op.name, op.node.start, op.node.end, op.node.tokens, layout, op.node.regions)
    fields = read_fields(node, definition, _context_for(op.context, registry))
    has_its_regions = not layout.is_generic or len(node.regions) == len(definition.regions)
    return fields if fields.is_complete and has_its_regions else None


def _layout_in(op: Op, registry: Registry) -> OpLayout:
    return shapes_of(registry).read_op(shape_of(op.node))


def _context_for(own: ChunkContext, registry: Registry) -> ChunkContext:
    """Returns the context of the same chunk under another registry. It is kept, since it caches what it has read."""
    others = _OTHER_CONTEXTS.setdefault(own, {})
    if registry not in others:
        others[registry] = ChunkContext(registry, own.aliases)
    return others[registry]
