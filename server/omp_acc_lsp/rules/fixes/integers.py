"""Fixes that compute an integer operand with new ops: of the llvm dialect in an `llvm.func`, and else of arith."""

from __future__ import annotations

from collections.abc import Sequence

from omp_acc_lsp.dialects.omp.clauses import entry_of
from omp_acc_lsp.dialects.omp.constructs import is_loop_wrapper
from omp_acc_lsp.ir.core import Op, Place, Use
from omp_acc_lsp.ir.op_queries import enclosing
from omp_acc_lsp.rewrite.builder import OpBuilder
from omp_acc_lsp.rewrite.editing import Change, insert_at_start, insert_before
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Fix
from omp_acc_lsp.rules.fixes.budget import may_build_fixes
from omp_acc_lsp.rules.fixes.names import names_near

_IN_ARITH = {"add": "addi", "sub": "subi", "sext": "extsi", "zext": "extui", "trunc": "trunci"}


class Integers(OpBuilder):
    """Writes integer ops that are to go before `op`."""

    def __init__(self, op: Op, context: CheckContext) -> None:
        super().__init__(names_near(op, context))
        self._op = op
        self._is_llvm = enclosing(op, "llvm.func") is not None

    def _name(self, op: str) -> str:
        return f"llvm.{op}" if self._is_llvm else f"arith.{_IN_ARITH[op]}"

    def constant(self, name_hint: str, number: int, type_: str) -> str:
        op = f"llvm.mlir.constant({number} : {type_})" if self._is_llvm else f"arith.constant {number}"
        return self.value(name_hint, f"{op} : {type_}")

    def binary(self, name_hint: str, op: str, left: str, right: str, type_: str) -> str:
        return self.value(name_hint, f"{self._name(op)} {left}, {right} : {type_}")

    def cast_op(self, value: str, old: str, new: str) -> str:
        extension = "zext" if old == "i1" else "sext"
        is_index = "index" in (old, new)
        op = "arith.index_cast" if is_index else self._name("trunc" if int(new[1:]) < int(old[1:]) else extension)
        return f"{op} {value} : {old} to {new}"

    def cast(self, value: str, old: str, new: str) -> str:
        return self.once(f"{value[1:].replace('#', '_')}_{new}", self.cast_op(value, old, new), self.lines)

    def inserted(self) -> Change:
        """Returns the change that adds the ops. A loop wrapper may hold nothing but its loop, so they go outside it."""
        op = self._op
        while op.parent and is_loop_wrapper(op.parent):
            op = op.parent
        return insert_before(op, self.lines)


def cast_fixes(uses: Sequence[Use], wanted: str, context: CheckContext) -> list[Fix]:
    """Returns a fix that casts some operands of one op. Those of a loop take its induction variables with them."""
    op = uses[0].op
    places = [_type_place(use) for use in uses]
    if not (all(places) and all(_may_cast(use, context) for use in uses) and may_build_fixes(context)):
        return []
    build, changes = Integers(op, context), [Change(place, wanted) for place in places if place]
    changes += (Change(use.place, build.cast(use.spelling, use.type or "", wanted)) for use in uses)
    changes.append(build.inserted())
    if op.name == "omp.loop_nest":
        if op.is_generic or not op.children:
            return []
        lines = []
        for counter in op.regions[0].arguments:
            name = build.names.value(f"{counter.name[1:]}_{wanted}")
            lines.append(f"{counter.name} = {build.cast_op(name, wanted, uses[0].type or '')}")
            changes.append(Change(counter.place, name))
        changes.append(insert_at_start(op.regions[0].blocks[0], lines))
    return [Fix.unsafe(f"Cast to `{wanted}`", *dict.fromkeys(changes))]


def _may_cast(use: Use, context: CheckContext) -> bool:
    """Only certain omp ops may use a `host_eval` argument, and nothing may come before the teams of a kernel."""
    type_, parent = context.types.parse(use.type), use.op.parent
    is_plain = type_.text == use.type and (type_.is_signless_integer or type_.name == "index")
    is_kernel_teams = use.op.name == "omp.teams" and parent is not None and parent.name == "omp.target"
    return is_plain and use.value is not None and not entry_of(use.value) and not is_kernel_teams


def _type_place(use: Use) -> Place | None:
    """Finds the token that states the operand's type, by changing each candidate."""
    tokens, source = use.op.node.tokens, use.op.node.layout.operands[use.position].type
    candidates = (index for index, token in enumerate(tokens) if token == use.stated_type)
    found = (index for index in candidates if source and source([*tokens[:index], "?", *tokens[index + 1 :]]) == "?")
    return next(map(use.op.token_place, found), None)
