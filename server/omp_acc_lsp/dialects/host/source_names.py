"""The name that a value has in the source program, if the frontend has recorded one."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

from omp_acc_lsp.dialects.host.components import component_path, is_nested_element
from omp_acc_lsp.dialects.host.flang_names import FlangName, decode
from omp_acc_lsp.dialects.host.memory import GLOBAL_ADDRESSES
from omp_acc_lsp.dialects.omp.clauses import entry_of
from omp_acc_lsp.ir.core import Op, Use, Value
from omp_acc_lsp.syntax.tokens import QUOTED, symbol_path, unquoted

_MAX_CHAIN = 32  # the limit also ends a cycle in a broken file
_MAX_STORE_DISTANCE = 200

# The result of these ops has the same name in the source as their first operand.
_FORWARDING_OPS = frozenset(
    f"{dialect}.{name}"
    for dialect, names in {
        "hlfir": "declare copy_in",
        "fir": "declare load convert embox rebox box_addr emboxchar unboxchar volatile_cast",
        "arith": "index_cast index_castui extsi extui trunci",
        "llvm": "load sext zext trunc bitcast addrspacecast",
        "memref": "cast",
        "omp": "threadprivate",
    }.items()
    for name in names.split()
)
_ARGUMENT_NAME = re.compile(rf"\bfir\.bindc_name\s*=\s*({QUOTED})")
_IS_PLAIN_NAME = re.compile(r"[\w$]+").fullmatch
_KIND_OF_LITERAL = re.compile(r"(?<![\w$])([0-9]+)_[0-9]+\b")
_IMPLICIT_MEMBER = re.compile(r"(.*)\.([\w$]+)\.implicit_map")


def source_name(value: Value | None) -> str:
    """Returns the name of the variable that a value is, points to or was loaded from, or an empty string."""
    return next(filter(None, map(_recorded_name, _forwarded_values(value))), "")


def flang_name(value: Value) -> FlangName | None:
    """Returns the variable of `source_name` with its scopes, if it has a uniqued name."""
    for origin in _forwarded_values(value):
        if origin.op and (name := decode(_uniqued_name(origin.op))):
            return name
        if (recorded := _recorded_name(origin)) and not _IS_PLAIN_NAME(recorded):
            break  # a part of the variable is not the variable
    return None


def variable_operand(op: Op) -> Use | None:
    """Returns the variable of an `omp.map.info` or of an acc data op."""
    return op.operand("var_ptr" if op.name == "omp.map.info" else "var") if op.dialect in ("omp", "acc") else None


def outermost(use: Use) -> Use:
    """Follows a value outwards through the clauses that pass it into regions, and returns the outermost operand."""
    for _ in range(_MAX_CHAIN):
        outer = passed_by(use.value) if use.value else None
        if outer is None:
            break
        use = outer
    return use


def stated_name(data_op: Op) -> str:
    """Returns the source text on an `omp.map.info` or an acc data op, without the kinds that flang adds to literals."""
    name = data_op.attributes.get("name")
    text = _KIND_OF_LITERAL.sub(r"\1", name.text) if name and name.kind == "string" else ""
    member = _IMPLICIT_MEMBER.fullmatch(text)
    return _member_name(data_op, *member.groups()) if member else text


def _member_name(data_op: Op, parent: str, component: str) -> str:
    """Flang names its own map of `c%inner%v` as `c.v.implicit_map`, so the path is taken from the address."""
    variable = variable_operand(data_op)
    base, path = component_path(variable.value if variable else None)
    if path[-1:] != [component]:
        return f"{parent}%…%{component}" if is_nested_element(base) else f"{parent}%{component}"
    declared = decode(_uniqued_name(base.op)) if base and base.op else None
    return "%".join([declared.name if declared else parent, *path])


def boxed_name(use: Use) -> str:
    """Returns the name of an array that flang passes to a clause in a temporary that holds its descriptor."""
    source = use.defining_op
    if source is None or source.name != "fir.alloca" or not source.context.types.parse(use.type).pointee.is_box:
        return ""
    for user in (use.op, *islice(use.op.ancestors(), 4)):
        ops = user.block.ops
        end = ops.index(user)
        for op in reversed(ops[max(end - _MAX_STORE_DISTANCE, 0) : end]):
            if op.name == "fir.store" and len(op.operands) == 2 and op.operands[1] is use.value:
                return source_name(op.operands[0])
    return ""


def name_in_signature(argument: Value) -> str:
    """Returns the `fir.bindc_name` of a function's argument in custom form, where it follows the argument's type."""
    node = argument.owner.node
    after = node.tokens[argument.token + 3 : argument.token + 4] if argument.node is node else ()
    match = _ARGUMENT_NAME.search(after[0]) if after else None
    return unquoted(match[1]) if match else ""


def _forwarded_values(value: Value | None) -> Iterator[Value]:
    for _ in range(_MAX_CHAIN):
        if value is None:
            return
        yield value
        if value.op and value.op.name in _FORWARDING_OPS and value.op.operands:
            value = value.op.operands[0]
        else:
            outer = passed_by(value)
            value = outer.value if outer else None


def passed_by(value: Value) -> Use | None:
    """Returns the operand that a block argument, or the result of a map or a data op, represents."""
    if value.op:
        return variable_operand(value.op)
    entry = entry_of(value)
    return entry.operand if entry else None


def _uniqued_name(op: Op) -> str:
    attribute = op.attributes.get(GLOBAL_ADDRESSES.get(op.name, "uniq_name"))
    if attribute is None:
        return ""
    return symbol_path(attribute.text)[-1] if attribute.kind == "symbol" else attribute.text


def _recorded_name(value: Value) -> str:
    op = value.op
    if op is None:
        return _argument_name(value)
    if variable_operand(op):
        return stated_name(op)
    uniqued = _uniqued_name(op)
    if decoded := decode(uniqued):
        return "" if decoded.is_generated else decoded.name
    if stated := op.attributes.get("acc.var_name"):
        return stated.items[0].text if stated.items else ""
    bound = op.attributes.get("bindc_name")
    name = bound.text if bound else uniqued
    return name if _IS_PLAIN_NAME(name) else ""  # `.tmp` and the like are the compiler's own


def _argument_name(argument: Value) -> str:
    function = argument.owner
    if argument.node is function.node:
        return name_in_signature(argument)
    if argument.block.region is None or argument.block is not argument.block.region.blocks[0]:
        return ""
    attributes = function.items("arg_attrs")[argument.index : argument.index + 1]
    name = attributes[0].get("fir.bindc_name") if attributes else None
    return name.text if name else ""
