"""Reconstructs the `map` clauses, and the motion clauses of `target update`, from a list of `omp.map.info` ops."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from omp_acc_lsp.dialects.host import flang_names
from omp_acc_lsp.dialects.host.source_names import stated_name
from omp_acc_lsp.dialects.omp.maps import defining_map, map_direction, map_flags, with_members
from omp_acc_lsp.ide.directives.directive import Clause
from omp_acc_lsp.ide.directives.expressions import data_item, source_text
from omp_acc_lsp.ide.directives.omp_iterators import iterated_item, with_modifier
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.ir.op_queries import attribute_text
from omp_acc_lsp.ir.snapshot import Snapshot

_MODIFIERS = ("always", "close", "present", "ompx_hold")


def mapped_item(use: Use) -> str:
    source = defining_map(use)
    return data_item(source) if source else source_text(use)


def map_clauses(op: Op, snapshot: Snapshot) -> Iterator[Clause]:
    yield from (clause for _, clause in clauses_by_map(op, snapshot))
    yield from (Clause("map", (source_text(use),)) for use in op.group("map_vars") if defining_map(use) is None)
    for iterator, item in map(iterated_item, op.group("map_iterated")):
        source = defining_map(item)
        clause = _clause(op, source, source, snapshot) if source else Clause("map", (source_text(item),))
        yield with_modifier(iterator, clause)


def clauses_by_map(op: Op, snapshot: Snapshot) -> Iterator[tuple[list[Op], Clause]]:
    """Yields each item of a clause with its ops. An allocatable has one op for its descriptor and one for its data."""
    maps = with_members(op.group("map_vars"))
    data_of = {_variable(source): source for source in maps if source.operand("var_ptr_ptr")}
    described = {_variable(source) for source in maps if not source.operand("var_ptr_ptr")}
    privatized = {item.integer for item in op.items("private_maps")}
    for_privates = {defining_map(use) for index, use in enumerate(op.group("map_vars")) if index in privatized}
    for source in maps:
        variable = _variable(source)
        is_data = variable is not None and source.operand("var_ptr_ptr") and variable in described
        is_shell = attribute_text(source, "partial_map") == "true" and source.group("members")
        is_temporary = "implicit" in map_flags(source) and "name" in source.attributes and not stated_name(source)
        if not (is_data or is_shell or is_temporary):
            data = data_of.get(variable, source) if variable else source
            clause = _clause(op, source, data, snapshot)
            yield [source, data], clause._replace(is_implicit=clause.is_implicit or source in for_privates)


def descriptor_of(data: Op, uses: Sequence[Use]) -> Op | None:
    """Returns the map of the descriptor whose data `data` maps."""
    variable = _variable(data) if data.operand("var_ptr_ptr") else None
    maps = filter(None, map(defining_map, uses)) if variable else ()
    return next((other for other in maps if _variable(other) is variable and not other.operand("var_ptr_ptr")), None)


def _variable(source: Op) -> Value | None:
    use = source.operand("var_ptr")
    return use.value if use else None


def _clause(op: Op, source: Op, data: Op, snapshot: Snapshot) -> Clause:
    flags, item = map_flags(data), (data_item(source),)
    is_implicit = "implicit" in flags
    direction = map_direction(data)
    mapper = _mapper(data, snapshot) or _mapper(source, snapshot)
    if op.name == "omp.target_update" and direction in ("to", "from"):
        return Clause(direction, item, ", ".join(filter(None, ("present" * ("present" in flags), mapper))))
    if is_implicit and not direction and attribute_text(source, "map_capture_type") == "ByCopy":
        return Clause("firstprivate", item, is_implicit=True)
    no_motion = "release" if op.name == "omp.target_exit_data" else "alloc"
    map_type = "delete" if "delete" in flags else direction or no_motion
    modifier = ", ".join(filter(None, (*(flag for flag in _MODIFIERS if flag in flags), mapper, map_type)))
    return Clause("map", item, modifier, is_implicit=is_implicit)


def _mapper(source: Op, snapshot: Snapshot) -> str:
    symbol = attribute_text(source, "mapper_id")
    declaration = snapshot.resolve(symbol, source) if symbol.startswith("@") else None
    name = declaration and flang_names.declared_by(declaration)
    if name:
        return f"mapper({name.name})" if name.noun == "mapper" else ""  # the default one is not written
    return symbol and f"mapper({symbol.removeprefix('@') if declaration else symbol})"
