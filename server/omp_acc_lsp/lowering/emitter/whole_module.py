"""Writes a module for a single directive. Its variables become function arguments, typed by how they are used."""

from __future__ import annotations

from dataclasses import dataclass, field

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.ir.fields import ChunkContext
from omp_acc_lsp.ir.printing.data import Typed
from omp_acc_lsp.lowering.emitter.builder import Builder
from omp_acc_lsp.lowering.emitter.changed_tables import refusing_changed_ops
from omp_acc_lsp.lowering.emitter.constructs import Emitter
from omp_acc_lsp.lowering.emitter.frontend import vocabulary as words
from omp_acc_lsp.lowering.emitter.frontend.directive import (
    Clause,
    Designator,
    Directive,
    Expression,
    Number,
    Operation,
    Part,
)
from omp_acc_lsp.lowering.emitter.frontend.legality import read_directive
from omp_acc_lsp.lowering.emitter.integers import CONNECTIVES
from omp_acc_lsp.lowering.emitter.recipes import Recipes
from omp_acc_lsp.lowering.emitter.storage import Storage, storage_of
from omp_acc_lsp.rewrite.op_text import in_region

_FIELD_EXTENT = 1024  # an array inside a struct must have a size
_MAX_RANK = 15
# Where uses differ, the first of these is used for them all.
_ELEMENTS = ("i32", "i1", "f32")
_POINTER_CLAUSES = ("attach", "detach", "deviceptr")
_REDUCED = {**dict.fromkeys(("iand", "ior", "xor"), "i32"), **dict.fromkeys(words.LOGICAL_REDUCTIONS, "i1")}


@dataclass
class _Usage:
    """Records how a directive uses one variable or field."""

    rank: int = 0
    element: str = "f32"
    needs_address: bool = False
    is_pointer: bool = False
    fields: dict[str, _Usage] = field(default_factory=dict)


class _Arguments:
    def __init__(self, directive: Directive, builder: Builder) -> None:
        self._variables = _Usage()
        self._records: dict[str, dict[str, str]] = {}
        for clause in directive.clauses:
            self._note_clause(clause, directive.name)
        self.storage = {name: self._argument(name, usage, builder) for name, usage in self._variables.fields.items()}

    def variable(self, part: Part) -> Storage:
        return self.storage[part.name]

    def fields(self, type_: str) -> dict[str, str]:
        return self._records.get(type_, {})

    def _note_clause(self, clause: Clause, directive: str) -> None:
        if words.lists_variables(clause.keyword, directive):
            for variable in clause.variables:
                usage = self._note_variable(variable, _REDUCED.get(words.REDUCTIONS.get(clause.modifier, ""), "f32"))
                usage.needs_address = True
                usage.is_pointer |= clause.keyword in _POINTER_CLAUSES
        elif clause.keyword not in ("device_type", "default"):
            device_number = clause.arguments[0].labels[1:2] if clause.modifier == "devnum" else ()
            for value in (*device_number, *clause.values):
                self._note_value(value, "i1" if clause.keyword in ("if", "self") else "i32")

    def _note_value(self, value: Expression | None, type_: str) -> None:
        if isinstance(value, Designator):
            self._note_variable(value, type_)
        elif isinstance(value, Operation) and value.operator == "size":
            array, dimension = value.operands[0], value.operands[-1]
            if isinstance(array, Designator):
                usage = self._note_variable(array, "f32")
                usage.rank = max(usage.rank, min(dimension.value, _MAX_RANK) if isinstance(dimension, Number) else 1)
        elif isinstance(value, Operation):
            for operand in value.operands:
                self._note_value(operand, "i1" if value.operator in (*CONNECTIVES, "!") else "i32")

    def _note_variable(self, designator: Designator, element: str) -> _Usage:
        usage = self._variables
        for part in designator.parts:
            usage = usage.fields.setdefault(part.name, _Usage())
            usage.rank = max(usage.rank, len(part.subscripts))
            for subscript in part.subscripts:
                self._note_value(subscript.lower, "i32")
                self._note_value(subscript.limit, "i32")
        usage.element = min(usage.element, element, key=_ELEMENTS.index)
        return usage

    def _argument(self, name: str, usage: _Usage, builder: Builder) -> Storage:
        type_, held = usage.element, ""
        if usage.fields:
            type_, held = "!llvm.ptr", self._field_type(name.lstrip("%"), usage)
        elif usage.rank or usage.needs_address:
            type_ = f"memref<{'?x' * (usage.rank or usage.is_pointer)}{usage.element}>"
        return storage_of(Typed(builder.fresh(name), type_), builder.context.types, held)

    def _field_type(self, path: str, usage: _Usage) -> str:
        type_ = "!llvm.ptr" if usage.is_pointer and not usage.rank else usage.element
        if usage.fields:
            fields = {name: self._field_type(f"{path}.{name}", inner) for name, inner in usage.fields.items()}
            type_ = f'!llvm.struct<"{path}", ({", ".join(fields.values())})>'
            self._records[type_] = fields
        for _ in range(usage.rank):
            type_ = f"!llvm.array<{_FIELD_EXTENT} x {type_}>"
        return type_


def module_for(text: str, registry: Registry) -> str:
    """Returns the text of a module with the directive's ops, or raises `DirectiveError`."""
    directive, context = read_directive(text), ChunkContext(registry, {})
    builder, recipes = Builder(context, ()), Recipes(context, {})
    names = _Arguments(directive, builder)
    trips = Typed(builder.fresh("trips"), "index") if directive.name.endswith("loop") else None
    with refusing_changed_ops(directive, registry, builder.lines, recipes.lines):
        Emitter(directive, builder, names, recipes).emit(trips)
    arguments = [*(storage.value for storage in names.storage.values()), *filter(None, [trips])]
    signature = ", ".join(f"{argument.name}: {argument.type}" for argument in arguments)
    body = in_region([*builder.lines, "return"])
    inside = [*recipes.lines, f"func.func @{directive.name.replace(' ', '_')}({signature}) {{", *body, "}"]
    return "\n".join(["module {", *in_region(inside), "}", ""])
