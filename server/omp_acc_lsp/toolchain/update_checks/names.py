"""Names the variables of new checks after the source variable, the clause or the op."""

from __future__ import annotations

import re
from functools import cached_property

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.dialects.host.source_names import boxed_name, source_name
from omp_acc_lsp.dialects.omp.clauses import entry_of
from omp_acc_lsp.ir import core
from omp_acc_lsp.toolchain.update_checks.output import Output, Value

_LONGEST = 32
# What follows the variable's name, by the op or the clause that defines the value. Others give their own name.
_ROLES = {
    "alloca": "",
    "declare": "DECL",
    "address_of": "ADDR",
    "addressof": "ADDR",
    "load": "VAL",
    "info": "MAP",
    "private": "PRIV",
    "reduction": "RED",
    "in_reduction": "RED",
    "task_reduction": "RED",
    "map_entries": "MAPPED",
}
_GROUPS = {
    "loop_lower_bounds": "LB",
    "loop_upper_bounds": "UB",
    "loop_steps": "STEP",
    "lower_bound": "LB",
    "upper_bound": "UB",
    "lowerbound": "LB",
    "upperbound": "UB",
    "results": "RESULT",
    "operands": "RESULT",
}
_GROUP_SUFFIX = re.compile(r"_(?:vars?|expr|operands?|ptr|value)$")
_LOOPS = ("omp.loop_nest", "omp.canonical_loop", "acc.loop", "fir.do_loop", "scf.for")
_CALLEE = re.compile(r"@(?:__kmpc_|__tgt_)?([\w.]+)\(")
_CONSTANT = re.compile(r"constant[ (](-?[0-9]+|true|false)\b(?!\.)")


def _identifier(text: str) -> str:
    name = "_".join(re.findall("[A-Za-z0-9]+", text)).upper()[:_LONGEST].rstrip("_")
    return name if name[:1].isalpha() else f"V{name}"


class Names:
    def __init__(self, output: Output) -> None:
        self._output = output
        self._clauses: dict[core.Value, str] = {}  # the first clause of an omp or acc op that takes each value

    def of(self, value: Value) -> str:
        """Returns a name, which other values may have too."""
        line, token = self._output.lines[value.line], value.token[1:]
        if value.token[0] != "%":
            kind = {"@": "GLOBAL", "!": "NODE", "#": "ATTRIBUTES"}.get(value.token[0], "BB")
            return (
                kind
                if token.isdecimal()
                else _identifier(token if value.token[0] == "^" else token.rstrip("0123456789"))
            )
        if self._output.is_llvm_ir:
            callee = _CALLEE.search(line.code) if line.op == "call" else None
            kind = callee[1] if callee else {"define": "ARG", "getelementptr": "GEP"}.get(line.op, line.op or "BB")
            return _identifier(token.rstrip("0123456789") or kind)
        parsed = self._values.get(next(one.span.start for one in value.mentions if one.line == value.line) - 1)
        if name := parsed and self._meaning(parsed):
            return _identifier(name)
        if constant := _CONSTANT.search(line.code):
            return _identifier(f"C{constant[1].replace('-', 'M')}" if constant[1][-1].isdigit() else constant[1])
        if token.startswith("arg"):
            return f"ARG{parsed.index}" if parsed else "ARG"
        return _identifier(line.op.partition(".")[2].removeprefix("mlir.") or token)

    def _meaning(self, value: core.Value) -> str:
        entry = entry_of(value)
        source = entry.clause.keyword if entry else value.op.name.rpartition(".")[2] if value.op else ""
        role = _ROLES.get(source, source)
        if source == "declare" and value.op and (declared := next(iter(value.op.operands), None)):
            inner = entry_of(declared) or (declared.op and declared.op.dialect in ("omp", "acc"))
            return f"{self._meaning(declared)}_{role}" if inner else f"{source_name(value)}_{role}"
        if variable := source_name(value).partition("(")[0] or (entry and boxed_name(entry.operand)):
            return f"{variable}_{role}"
        if entry or (value.op and value.op.dialect in ("omp", "acc")):
            return role
        if value.op is None and value.owner.name in _LOOPS:
            return "IV"
        if value.op is None and (region := value.block.region) and region.keyword:
            return f"{region.keyword}_ARG{value.index}"
        return self._clauses.get(value, "")

    @cached_property
    def _values(self) -> dict[int, core.Value]:
        """The parsed values by the offsets of their definitions."""
        snapshot = Analysis(self._output.text).snapshot
        found: dict[int, core.Value] = {}
        roots = (root for chunk in snapshot.chunks for _, root, _ in chunk.op_segments.values())
        for op in (op for root in roots for op in root.walk()):
            arguments = (one for region in op.regions for block in region.blocks for one in block.arguments)
            for value in (*op.results, *arguments):
                found.setdefault(snapshot.span_of(value.place).start, value)
            for group in op.fields.groups if op.dialect in ("omp", "acc") else ():
                clause = _GROUP_SUFFIX.sub("", re.sub("(?<=[a-z])(?=[A-Z])", "_", group).lower())
                for operand in filter(None, (use.value for use in op.group(group))):
                    self._clauses.setdefault(operand, _GROUPS.get(group) or clause)
        return found
