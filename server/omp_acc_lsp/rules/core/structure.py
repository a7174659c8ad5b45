"""Checks an op's parent and its regions against the tables."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.definitions import CPP_PARSER, Definition, RegionSlot
from omp_acc_lsp.dialects.host.functions import FUNCTIONS
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import has_reliable_parent
from omp_acc_lsp.rules.common.fields import parent_title
from omp_acc_lsp.rules.common.regions import region_title
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, typo_fixes
from omp_acc_lsp.rules.rule import is_any_op, op_rule
from omp_acc_lsp.syntax.formats.layout import OpLayout
from omp_acc_lsp.text.phrases import counted, quoted, quoted_list

# These ops have rules of their own, with better messages.
_OWN_BLOCK_RULES = ("omp.declare_mapper",)
_MODULE = "builtin.module"


@op_rule("wrong-parent", lambda definition: definition.parents)
def wrong_parent(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The parent of an op is not one that can hold it.

    ```diff
     func.func @f() {
       omp.parallel {
    -    omp.yield
    +    omp.terminator
       }
       return
     }
    ```
    """
    assert op.definition is not None
    if has_reliable_parent(op) and (op.parent.name if op.parent else _MODULE) not in op.definition.parents:
        is_bare_yield = op.definition.is_omp_or_acc and op.name.endswith(".yield") and op.node.tokens == (op.name,)
        fixes = typo_fixes(op.place, f"{op.dialect}.terminator") if is_bare_yield else []
        message = (
            f"{quoted(op.name)} belongs directly in {quoted_list(op.definition.parents)}, not in {parent_title(op)}"
        )
        yield Finding(op.place, message, fixes=fixes)


def _declares_symbol(definition: Definition) -> bool:
    return definition.name in FUNCTIONS or ("SymbolOpInterface" in definition.traits and definition.name != _MODULE)


@op_rule("wrong-parent", _declares_symbol)
def symbol_outside_module(op: Op, context: CheckContext) -> Iterator[Finding]:
    parent = op.parent
    if parent and parent.definition and not parent.has_trait("SymbolTable") and has_reliable_parent(op):
        yield Finding(
            op.place, f"{quoted(op.name)} declares a symbol, so it belongs in a module, not in {parent_title(op)}"
        )


def _may_have_regions_or_branch(layout: OpLayout) -> object:
    return layout.is_generic or layout.regions or layout.successors


@op_rule("region-shape", is_any_op, only_if=_may_have_regions_or_branch)
def region_shape(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An op has the wrong number of regions, or a region the wrong number of blocks.

    ```diff
     func.func @f() {
    -  "omp.master"() : () -> ()
    +  "omp.master"() ({
    +    omp.terminator
    +  }) : () -> ()
       return
     }
    ```
    """
    definition = op.definition
    assert definition is not None
    is_variadic = any(slot.is_variadic for slot in definition.regions.values())
    if op.is_generic and len(op.regions) != len(definition.regions) and not is_variadic:
        yield Finding(
            op.place, f"{quoted(op.name)} has {counted(len(definition.regions), 'region')}, not {len(op.regions)}"
        )
        return
    successors, fixed = op.node.layout.successors, [*definition.successors.values()].count("one")
    if successors and not definition.successors:
        yield Finding(op.token_place(successors[0]), f"{quoted(op.name)} does not branch to any block")
    elif len(successors) < fixed or len(successors) > fixed == len(definition.successors):
        yield Finding(op.place, f"{quoted(op.name)} branches to {counted(fixed, 'block')}, not to {len(successors)}")
    is_single = "SingleBlock" in definition.traits
    # In custom form, an op with a single block has that block even if it is empty. A parser in C++ may add one too.
    gets_a_block = not op.is_generic and (is_single or op.has_trait(CPP_PARSER))
    for region in op.regions if op.name not in _OWN_BLOCK_RULES else ():
        slot = definition.regions.get(region.name) or RegionSlot(region.name)
        if len(region.blocks) < slot.min_blocks and region.node.is_whole and not gets_a_block:
            yield Finding(region.place, f"{region_title(region)} of {quoted(op.name)} cannot be empty")
        elif len(region.blocks) > 1 and (is_single or slot.max_blocks == 1):
            yield Finding(region.blocks[1].place, f"{region_title(region)} of {quoted(op.name)} has only one block")


def _has_implicit_terminator(definition: Definition) -> bool:
    return bool(definition.implicit_terminator)


@op_rule("wrong-terminator", _has_implicit_terminator)
def wrong_terminator(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A region that has a terminator of its own, as that of an atomic op or of a loop has, ends in another.

    ```diff
     func.func @f(%x: !llvm.ptr) {
       omp.atomic.update %x : !llvm.ptr {
       ^entry(%old: i32):
    -    omp.terminator
    +    omp.yield(%old : i32)
       }
       return
     }
    ```
    """
    assert op.definition is not None
    wanted = op.definition.implicit_terminator
    for last in (block.ops[-1] for region in op.regions for block in region.blocks[:1] if block.ops):
        is_unknown_end = op.is_generic and last.definition is None and not last.is_erroneous
        if last.name != wanted and (last.has_trait("IsTerminator") or is_unknown_end):
            yield Finding(
                last.place, f"the region of {quoted(op.name)} ends in {quoted(wanted)}, not in {quoted(last.name)}"
            )
