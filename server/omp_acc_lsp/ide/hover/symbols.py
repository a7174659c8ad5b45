"""Builds the hover text for a symbol."""

from __future__ import annotations

from itertools import islice

from omp_acc_lsp.dialects.host.flang_names import declared_by
from omp_acc_lsp.dialects.host.functions import FUNCTIONS
from omp_acc_lsp.dialects.omp.declare_target import mark_of
from omp_acc_lsp.dialects.omp.device_functions import device_functions
from omp_acc_lsp.ide import markdown as md
from omp_acc_lsp.ide.descriptions import describe_op
from omp_acc_lsp.ide.directives.reductions import operator_of
from omp_acc_lsp.ide.hover.directives import directive_block
from omp_acc_lsp.ide.hover.fortran_types import in_fortran
from omp_acc_lsp.ide.hover.names import describe_name
from omp_acc_lsp.ide.short_types import abbreviated
from omp_acc_lsp.ide.symbol_uses import uses_in_aliases, uses_of
from omp_acc_lsp.ir import symbols
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.syntax.tokens import symbol_token

_MAX_TYPE_LENGTH = 200
_MAX_STEPS = 9
_MAX_COUNTED = 100  # the code lens shows the full count
_TYPE_ATTRIBUTES = ("type", "function_type", "global_type")


def describe_symbol(declaration: Op, snapshot: Snapshot) -> str:
    name = symbol_token(symbols.declared_name(declaration) or "")
    type_, mark = symbol_type(declaration), mark_of(declaration)
    function, operator = (declaration.attributes.get(key) for key in ("func_name", "reductionOperator"))
    combines = operator_of(declaration) if declaration.name == "omp.declare_reduction" else ""
    regions = [region.keyword or "body" for region in declaration.regions if region.blocks]
    definition = declaration.definition
    has_regions = definition and definition.regions and declaration.name not in symbols.MODULE.declared_by
    pairs = [
        ("Kind", symbol_kind(declaration)),
        ("Type", type_ and md.code(abbreviated(type_, _MAX_TYPE_LENGTH))),
        ("Function", md.code(function.text) if function else ""),
        ("Operator", md.code(operator.text) if operator else combines and md.code(combines)),
        ("Declare target", f"{md.code(mark.device_type)}, {md.code(mark.capture_clause)}" if mark else ""),
        ("On the device", _why_on_device(declaration, snapshot)),
        ("Regions", ", ".join(map(md.code, regions)) or ("none" if has_regions else "")),
        ("Uses", _use_count(declaration, snapshot)),
    ]
    return md.paragraphs(
        md.code_block(f"{declaration.name} {name}"),
        describe_name(declared_by(declaration)),
        directive_block(declaration, snapshot),
        md.facts(pairs),
        in_fortran(declaration.context.types.parse(type_)),
        describe_op(definition) if definition and definition.is_omp_or_acc else "",
    )


def _use_count(declaration: Op, snapshot: Snapshot) -> str:
    count = len(list(islice(uses_of(snapshot, declaration), _MAX_COUNTED + 1)))
    count += len(uses_in_aliases(snapshot, declaration))
    return str(count) if count <= _MAX_COUNTED else f"more than {_MAX_COUNTED}"


def _why_on_device(function: Op, snapshot: Snapshot) -> str:
    """Says whether and why a function runs on the device. It is empty unless the module has OpenMP device code."""
    if function.name not in FUNCTIONS or function.parent is not None:
        return ""
    spread = device_functions(snapshot.locate(function).module)
    mark, steps = spread.marks.get(function), spread.chain_to(function)
    if mark is None or mark.device_type == "host":
        return "no" if spread.marks or spread.targets else ""
    if not steps:
        return "yes, it is declare target"
    names = [_step(op) for op in steps]
    return "yes, through " + " → ".join([*names[:4], "…", *names[-4:]] if len(names) > _MAX_STEPS else names)


def _step(op: Op) -> str:
    root = op.top_level
    name = symbols.declared_name(root)
    title = md.code(symbol_token(name)) if name is not None else "the module"
    return title if op is root and name is not None else f"{md.code(op.name)} in {title}"


def symbol_kind(declaration: Op) -> str:
    kind = symbols.KIND_DECLARED_BY.get(declaration.name)
    sharing = declaration.attributes.get("data_sharing_type") if kind is symbols.PRIVATIZER else None
    return (kind.noun if kind else "symbol") + (f" ({sharing.text})" if sharing and sharing.kind == "enum" else "")


def symbol_type(declaration: Op) -> str:
    """Returns the type that a declaration is for, or a function's signature. It is empty if that is not known."""
    if stated := next(filter(None, map(declaration.attributes.get, _TYPE_ATTRIBUTES)), None):
        return stated.text
    if declaration.name not in symbols.FUNCTION.declared_by or declaration.node.layout.is_opaque:
        return ""
    types, tokens = declaration.node.layout.types, declaration.node.tokens
    inputs, results = (
        [source(tokens) or "?" for source in types.get(group, ())] for group in ("parameters", "returned")
    )
    return f"({', '.join(inputs)}) -> " + (results[0] if len(results) == 1 else f"({', '.join(results)})")
