"""Puts a directive's ops in order: values, entry ops, the construct, exit ops."""

from __future__ import annotations

from collections.abc import Iterable

from omp_acc_lsp.dialects.acc import device_types as tagged
from omp_acc_lsp.dialects.acc.constructs import COMPUTE_CONSTRUCTS, DATA_REGIONS, PRIVATIZING
from omp_acc_lsp.dialects.terminators import ending_of
from omp_acc_lsp.ir.printing.data import OpData, Typed
from omp_acc_lsp.lowering.emitter.builder import Builder
from omp_acc_lsp.lowering.emitter.clauses import add_clauses, add_operands, add_tagged, array
from omp_acc_lsp.lowering.emitter.data_clauses import REDUCTION_COPY, Movement, enter, leave, movement_of
from omp_acc_lsp.lowering.emitter.evaluation import Datum, Evaluator, NameResolver
from omp_acc_lsp.lowering.emitter.frontend import vocabulary as words
from omp_acc_lsp.lowering.emitter.frontend.directive import Clause, Designator, Directive
from omp_acc_lsp.lowering.emitter.loops import loop_of
from omp_acc_lsp.lowering.emitter.recipes import Recipes


class Emitter:
    """Writes one directive's ops to `builder`, and its recipes to `recipes`."""

    def __init__(self, directive: Directive, builder: Builder, names: NameResolver, recipes: Recipes) -> None:
        self._directive = directive
        self._builder = builder
        self._recipes = recipes
        self._evaluator = Evaluator(builder, names, is_fortran=directive.is_fortran)
        self._on_device: dict[str, Typed] = {}  # by the variable's text

    def emit(self, trips: Typed | None, around: str = "") -> None:
        """Writes the ops. A loop needs its number of `trips`. `around` names the enclosing compute construct."""
        directive, builder, evaluator = self._directive, self._builder, self._evaluator
        name = directive.name.removesuffix(" loop")
        if trips and name == "loop":
            self._write_loop(*loop_of(directive, evaluator, around, trips))
            return
        construct, queue = OpData(f"acc.{name.replace(' ', '_')}"), OpData("acc.copyin")
        add_tagged(queue, tagged.ASYNC, directive, evaluator)
        add_clauses(construct, directive, evaluator)
        loop = loop_of(directive, evaluator, name, trips) if trips else None
        # All that reads the host's memory comes before the first data op, and outside the region.
        for clause in directive.clauses:
            for variable in clause.variables if words.lists_variables(clause.keyword, name) else ():
                evaluator.datum(variable)
        entered = [(how, datum, enter(builder, how, datum, queue)) for how, datum in self._movements(name)]
        construct.operands["dataClauseOperands"] = [value for _, _, value in entered]
        self._share(construct, directive.having(*(["firstprivate"] if loop else words.SHARING)), queue)
        self._on_device = {datum.designator.text: value for _, datum, value in entered}
        with builder.nested() as body:
            if loop:
                construct.attributes["combined"] = ""
                self._write_loop(*loop)
            if construct.name in (*COMPUTE_CONSTRUCTS, *DATA_REGIONS):
                builder.lines.append(ending_of(construct.name).name)
        builder.write(construct, body)
        # Data is copied out before any other clause releases it.
        for how, datum, value in sorted(entered, key=lambda one: one[0].exit != "copyout"):
            leave(builder, how, datum, queue, value)

    def _movements(self, name: str) -> list[tuple[Movement, Datum]]:
        directive = self._directive
        found: dict[tuple[Movement, str], Designator] = {
            (movement_of(clause, name), variable.text): variable
            for clause in directive.clauses
            if words.lists_variables(clause.keyword, name) and clause.keyword not in words.SHARING
            for variable in clause.variables
        }
        for clause in directive.having("reduction") if name != directive.name else ():
            found |= {(REDUCTION_COPY, one.text): one for one in clause.variables}
        return [(how, self._evaluator.datum(variable)) for (how, _), variable in found.items()]

    def _write_loop(self, loop: OpData, indices: list[Typed]) -> None:
        self._share(loop, self._directive.having("private", "reduction"), OpData("acc.private"))
        with self._builder.nested() as body:
            self._builder.lines.append("acc.yield")
        self._builder.write(loop, body, indices)

    def _share(self, construct: OpData, clauses: Iterable[Clause], queue: OpData) -> None:
        symbols: dict[str, list[str]] = {}
        for clause in clauses:
            kind, how = clause.keyword, movement_of(clause, "")
            for variable in clause.variables:
                datum = self._evaluator.datum(variable)
                symbol = self._recipes.symbol(kind, words.REDUCTIONS.get(clause.modifier, ""), datum)
                symbols.setdefault(kind, []).append(symbol)
                if on_device := self._on_device.get(variable.text):
                    datum = datum._replace(storage=datum.storage._replace(value=on_device))
                add_operands(construct, f"{kind}Operands", [enter(self._builder, how, datum, queue, symbol)])
        for kind, listed in symbols.items():
            _, lists = PRIVATIZING[f"{kind}Operands"]  # before 22 the construct lists the recipes
            known = (name for name in lists if self._builder.has_field(construct.name, name))
            construct.attributes |= dict.fromkeys(known, array(listed))
