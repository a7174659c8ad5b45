"""Reads the data ops of an acc construct, and adds the variables that OpenACC maps without a clause."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.acc.constructs import COMPUTE_CONSTRUCTS
from omp_acc_lsp.dialects.acc.data_ops import COPYING_EXIT_OPS, RECIPE_USERS, is_data_op
from omp_acc_lsp.dialects.host import memory
from omp_acc_lsp.dialects.host.fir_types import CHARACTER, RECORD, entity_of, is_box_address
from omp_acc_lsp.dialects.host.source_names import stated_name, variable_operand
from omp_acc_lsp.dialects.host.stored_types import stored_type
from omp_acc_lsp.dialects.transfers import items
from omp_acc_lsp.dialects.transfers.addresses import POINTEE, is_address, type_of
from omp_acc_lsp.dialects.transfers.constructs import ROLES, Role
from omp_acc_lsp.dialects.transfers.evaluation import Evaluator
from omp_acc_lsp.dialects.transfers.items import Item, Kind, Storage
from omp_acc_lsp.dialects.transfers.polynomials import Polynomial, product
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.ir.op_queries import attribute_text, type_attribute
from omp_acc_lsp.ir.symbol_scope import SymbolScope

_KINDS = {
    "acc.nocreate": Kind.NO_CREATE,
    "acc.firstprivate": Kind.FIRSTPRIVATE,
    "acc.firstprivate_map": Kind.FIRSTPRIVATE,
    "acc.deviceptr": Kind.DEVICE_ADDRESS,
    "acc.attach": Kind.ATTACHED,
    "acc.detach": Kind.ATTACHED,
}
_FLAGS = {
    **dict.fromkeys(("acc.copyin", "acc.update_device", "acc.firstprivate", "acc.firstprivate_map"), ("to",)),
    **dict.fromkeys(COPYING_EXIT_OPS, ("from",)),
    "acc.present": ("present",),
    "acc.reduction": ("to", "from", "implicit"),  # a reduction implies a copy
}
_MODIFIERS = {
    "always": ("always_to", "always_from"),
    "alwaysin": ("always_to",),
    "alwaysout": ("always_from",),
    "zero": ("zero",),
}


def acc_items(construct: Op, evaluator: Evaluator, scope: SymbolScope) -> Iterator[Item]:
    named: set[Value | str] = set()
    for group in ("dataClauseOperands", "firstprivateOperands", "reductionOperands", "privateOperands"):
        for use in construct.group(group):
            source = use.defining_op
            variable = variable_operand(source) if source and is_data_op(source) and source.is_readable else None
            if not (source and variable and variable.value):
                named.update([evaluator.addresses.of(use.value).root] if use.value else [])
                continue
            root = evaluator.addresses.of(variable.value).root
            if group != "privateOperands" and not (group == "reductionOperands" and root in named):
                yield _stated(construct, source, variable, variable.value, evaluator, scope)
            named.add(root)
    if construct.name in COMPUTE_CONSTRUCTS:
        yield from _implicit(construct, named, evaluator, scope)


def _stated(construct: Op, source: Op, use: Use, variable: Value, evaluator: Evaluator, scope: SymbolScope) -> Item:
    users = scope.unit.users_of(source.results[0]) if source.results else ()
    exits = [op for op in users if is_data_op(op) and op.is_readable and op.operand("accVar")]
    ops = [source, *exits]
    flags = {flag for op in ops for flag in _FLAGS.get(op.name, ())}
    cases = (case for op in ops if "modifiers" in op.attributes for case in op.attributes["modifiers"].cases)
    flags.update(flag for case in cases for flag in _MODIFIERS.get(case, ()))
    flags.update(["implicit"] * (attribute_text(source, "implicit") == "true"))
    flags.update(["zero"] * any("_zero" in attribute_text(op, "dataClause") for op in ops))
    flags.update(["delete"] * ("finalize" in construct.attributes))
    flags -= {Role.ENTER: {"from"}, Role.EXIT: {"to"}}.get(ROLES[construct.name], set())
    ranges = items.ranges_of(source, evaluator)
    if ranges:
        type_, stated = type_of(variable), source.context.types.parse(type_attribute(source, "varType"))
        element = stated.layers[-1] if type_.is_opaque_pointer else entity_of(type_).element
        element = type_.element if type_.name == "memref" else element
        size = product([items.element_size(element, variable, evaluator), items.element_count(ranges)])
    else:
        size = None if ranges is None else _whole_size(variable, source, evaluator, scope)
    storage = _storage(variable, source, evaluator)
    storage = storage._replace(section=items.section_of(ranges or (), variable, source, evaluator))
    kind = next((_KINDS[op.name] for op in ops if op.name in _KINDS), Kind.MAPPED)
    size = None if size and items.is_undefined(size) else size
    return Item(source, use, stated_name(source), storage, size, kind, frozenset(flags))


def _storage(variable: Value, at: Op, evaluator: Evaluator) -> Storage:
    address = evaluator.addresses.of(variable)
    return Storage(evaluator.resolved(address.then(POINTEE) if is_box_address(type_of(variable)) else address, at))


def _whole_size(variable: Value, at: Op, evaluator: Evaluator, scope: SymbolScope) -> Polynomial | None:
    if not type_of(variable).is_opaque_pointer:
        return items.whole_size(variable, at, evaluator)
    stated = scope.types.parse(type_attribute(at, "varType"))
    is_stated = stated and not stated.is_opaque_pointer and stated.name != "none"
    return items.constant_size(stated if is_stated else scope.types.parse(stored_type(variable, scope)))


def _implicit(construct: Op, named: set[Value | str], evaluator: Evaluator, scope: SymbolScope) -> Iterator[Item]:
    """Yields the variables from outside that the region uses, as the pass `acc-implicit-data` would map them."""
    inside = dict.fromkeys(construct.walk())
    uses = [use for op in inside if op is not construct for use in op.uses if use.value and is_address(use.value)]
    # Flang makes a loop's variable private on the loop.
    named = named | {
        evaluator.addresses.of(use.value).root for use in uses if use.value and use.op.name == "acc.private"
    }
    defaults = (attribute_text(op, "defaultAttr") for op in (construct, *construct.ancestors()) if op.dialect == "acc")
    default = next(filter(None, defaults), "")
    for use in uses:
        if (variable := use.value) is None or variable.owner in inside:
            continue
        if (root := evaluator.addresses.of(variable).root) in named or _is_constant(variable) or _is_private(root):
            continue
        named.add(root)
        storage, type_ = _storage(variable, construct, evaluator), type_of(variable)
        held = scope.types.parse(stored_type(variable, scope)) if type_.is_opaque_pointer else entity_of(type_).element
        is_scalar = len(type_.layers) < 3 and not (type_.is_box or type_.dimensions or held.is_array or held.members)
        is_scalar &= bool(held) and held.name not in (CHARACTER, RECORD)
        kind, flags = Kind.MAPPED, {"present"} if "present" in default and not is_scalar else {"to", "from"}
        is_reduced = all(one.op.name == "acc.reduction" for one in uses if one.value is variable)
        if is_scalar and construct.name != "acc.kernels" and not is_reduced:
            kind, flags = Kind.BY_VALUE, set()
        size, name = _whole_size(variable, construct, evaluator, scope), evaluator.addresses.name(storage.address)
        own_name = evaluator.addresses.name(evaluator.addresses.of(variable))
        yield Item(construct, use, own_name or name, storage, size, kind, frozenset({*flags, "implicit"}))


def _is_private(root: Value | str) -> bool:
    return isinstance(root, Value) and root.op is not None and root.op.name in RECIPE_USERS


def _is_constant(variable: Value) -> bool:
    ops = (value.op for value in memory.sources(variable, memory.VIEWS) if value.op)
    return any(op.name in memory.DECLARES and "parameter" in " ".join(_cases(op)) for op in ops)


def _cases(declare: Op) -> list[str]:
    attribute = declare.attributes.get("fortran_attrs")
    return [attribute.text, *attribute.cases] if attribute else []
