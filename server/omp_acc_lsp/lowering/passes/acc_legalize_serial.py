"""Implements the pass `acc-legalize-serial`."""

from __future__ import annotations

from dataclasses import replace

from omp_acc_lsp.dialects.acc.device_types import NUM_GANGS, NUM_WORKERS, VECTOR_LENGTH
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.printing.data import Typed
from omp_acc_lsp.ir.value_names import module_values
from omp_acc_lsp.lowering.catalog import module_pass
from omp_acc_lsp.lowering.rewriter import Rewriter, required_data_of
from omp_acc_lsp.rewrite.editing import insert_at_start
from omp_acc_lsp.rewrite.fresh_names import FreshNames, names_in
from omp_acc_lsp.rewrite.op_text import reprinted

_SIZES = (NUM_GANGS, NUM_WORKERS, VECTOR_LENGTH)
_SIZE_ATTRIBUTES = {NUM_GANGS.sizes: "array<i32: 1>"} | {size.devices: "[#acc.device_type<none>]" for size in _SIZES}
_CONSTANT = "arith.constant 1 : i32"


def _is_serial(op: Op, _: Module) -> bool:
    return op.name == "acc.serial" and op.block.isolated_by is not None


@module_pass("acc-legalize-serial", affects=_is_serial)
def legalize_serial(module: Module, rewrite: Rewriter) -> None:
    """Turn each `acc.serial` into an `acc.parallel` with one gang, one worker and a vector length of one."""
    ones: dict[Op, str] = {}
    for serial in (op for unit in module.units for op in unit.omp_acc_ops if _is_serial(op, module)):
        owner, data = serial.block.isolated_by, required_data_of(serial)
        assert owner is not None
        assert serial.definition is not None
        if owner not in ones:
            ones[owner] = _define_one(serial, owner, module, rewrite, number=len(ones))
        # As in LLVM, the new op has none of the attributes that `acc.serial` does not define.
        own = {name: value for name, value in data.attributes.items() if name in serial.definition.attributes}
        parallel = replace(
            data,
            name="acc.parallel",
            operands={**data.operands, **{size.group: [Typed(ones[owner], "i32")] for size in _SIZES}},
            attributes=own | _SIZE_ATTRIBUTES,
        )
        for change in reprinted(serial, parallel):
            rewrite.replace(*change)


def _define_one(serial: Op, owner: Op, module: Module, rewrite: Rewriter, number: int) -> str:
    """Returns a constant 1 at the start of the enclosing isolated op, and adds it unless one is there already."""
    region = next(op.block.region for op in (serial, *serial.ancestors()) if op.parent is owner)
    assert region is not None
    entry = region.blocks[0]
    for op in entry.ops:
        if op.name != "arith.constant":
            break
        value = op.attributes.get("value")
        if op.results and value and (value.integer, value.type) == (1, "i32"):
            return op.results[0].name
    # An `omp.target` in a function may not reuse the function's name for it.
    names = FreshNames([*module_values(module), *names_in(serial.top_level)])
    name = names.value("c1_i32" if owner.parent is None else f"c1_inner{number}")
    rewrite.replace(*insert_at_start(entry, [f"{name} = {_CONSTANT}"]))
    return name
