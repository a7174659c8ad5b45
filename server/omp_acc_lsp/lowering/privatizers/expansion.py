"""Writes the code that sets up and frees the variables of one `private` clause."""

from __future__ import annotations

from collections.abc import Sequence

from omp_acc_lsp.ir.core import Block, Region
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.lowering.privatizers.placement import Plan, stack_block
from omp_acc_lsp.lowering.privatizers.variables import PrivateVariable, allocation
from omp_acc_lsp.rewrite.fresh_names import FreshNames
from omp_acc_lsp.rewrite.inlining import inline, is_used
from omp_acc_lsp.rewrite.op_editing import Replacements, operand_text


class Expansion:
    """The code for one clause. As in LLVM, all variables are initialized before any copy, whose result is unused."""

    def __init__(self, plan: Plan, module: Module, names: FreshNames, replacements: Replacements) -> None:
        self.plan = plan
        self._module = module
        self._names = names
        self.stack_block = stack_block(plan.block)
        self.allocations: list[str] = []
        self.setup: list[str] = []
        originals = [operand_text(variable.original, replacements) for variable in plan.variables]
        self.values = [self._initialize(*pair) for pair in zip(plan.variables, originals, strict=True)]
        for variable, original, value in zip(plan.variables, originals, self.values, strict=True):
            if variable.copy:
                self._inline(variable, variable.copy, [original, value], plan.block, self.setup)
        self.setup += ["omp.barrier"] * plan.has_barrier

    def cleanup(self, block: Block) -> list[str]:
        """Returns the inlined `dealloc` regions. Each call uses new names, so that each exit can have its own copy."""
        lines: list[str] = []
        for variable, value in zip(self.plan.variables, self.values, strict=True):
            if variable.dealloc:
                self._inline(variable, variable.dealloc, [value], block, lines)
        return lines

    def _initialize(self, variable: PrivateVariable, original: str) -> str:
        storage = self._allocate(variable) if variable.needs_storage else "%unused"
        region = variable.setup
        if region is None:
            return storage
        is_mere_allocation = len(region.arguments) == len(region.blocks) == 1 and not is_used(region.arguments[0])
        is_hoisted = is_mere_allocation and all(op.name.endswith(("alloca", "constant", "yield")) for op in region.ops)
        arguments = [original, storage][: len(region.arguments)]
        lines = self.allocations if is_hoisted else self.setup
        result = self._inline(variable, region, arguments, self.plan.block, lines)
        return storage if variable.is_its_storage else result or original

    def _allocate(self, variable: PrivateVariable) -> str:
        # In the construct's own region the argument's name is free, and its uses can stay as they are.
        keeps_name = variable.is_its_storage and self.stack_block is variable.argument.block
        name = variable.argument.name if keeps_name else self._names.value(f"{variable.name_hint}.private")
        self.allocations += allocation(variable, name, self._names, self._module)
        return name

    def _inline(
        self, variable: PrivateVariable, region: Region, arguments: Sequence[str], into: Block, lines: list[str]
    ) -> str | None:
        kind = region.name.removesuffix("_region")
        inlined = inline(region, arguments, into, self._names, f"{variable.name_hint}.{kind}")
        if inlined.lines:
            lines += [f"// {kind} of {variable.symbol}", *inlined.lines]
        return inlined.result
