"""Checks an op's parent and its regions against the tables."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.definitions import Definition
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import has_reliable_parent
from omp_acc_lsp.rules.common.fields import parent_title
from omp_acc_lsp.rules.common.regions import region_title
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, typo_fixes
from omp_acc_lsp.rules.rule import is_checked, op_rule
from omp_acc_lsp.syntax.formats.layout import OpLayout
from omp_acc_lsp.text.phrases import counted, quoted, quoted_list

# These ops have rules of their own, with better messages.
_OWN_BLOCK_RULES = ("omp.declare_mapper",)


@op_rule("wrong-parent", lambda definition: definition.is_checked and definition.parents)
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
    if has_reliable_parent(op) and (op.parent is None or op.parent.name not in op.definition.parents):
        is_bare_yield = op.name.endswith(".yield") and op.node.tokens == (op.name,)
        fixes = typo_fixes(op.place, f"{op.dialect}.terminator") if is_bare_yield else []
        message = (
            f"{quoted(op.name)} belongs directly in {quoted_list(op.definition.parents)}, not in {parent_title(op)}"
        )
        yield Finding(op.place, message, fixes=fixes)


@op_rule("wrong-parent", lambda definition: definition.is_checked and "SymbolOpInterface" in definition.traits)
def symbol_outside_module(op: Op, context: CheckContext) -> Iterator[Finding]:
    parent = op.parent
    if parent and parent.definition and not parent.has_trait("SymbolTable") and has_reliable_parent(op):
        yield Finding(
            op.place, f"{quoted(op.name)} declares a symbol, so it belongs in a module, not in {parent_title(op)}"
        )


def _may_have_regions_or_branch(layout: OpLayout) -> object:
    return layout.is_generic or layout.regions or layout.successors


@op_rule("region-shape", is_checked, only_if=_may_have_regions_or_branch)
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
    if op.is_generic and len(op.regions) != len(definition.regions):
        yield Finding(
            op.place, f"{quoted(op.name)} has {counted(len(definition.regions), 'region')}, not {len(op.regions)}"
        )
        return
    if op.node.layout.successors:
        yield Finding(op.token_place(op.node.layout.successors[0]), f"{quoted(op.name)} does not branch to any block")
    is_single = "SingleBlock" in definition.traits
    for region in op.regions if op.name not in _OWN_BLOCK_RULES else ():
        slot = definition.regions[region.name]
        # The custom form of an op with a single block has that block even if it is empty.
        if len(region.blocks) < slot.min_blocks and region.node.is_whole and not (is_single and not op.is_generic):
            yield Finding(region.place, f"{region_title(region)} of {quoted(op.name)} cannot be empty")
        elif len(region.blocks) > 1 and (is_single or slot.max_blocks == 1):
            yield Finding(region.blocks[1].place, f"{region_title(region)} of {quoted(op.name)} has only one block")


def _has_implicit_terminator(definition: Definition) -> bool:
    return definition.is_checked and bool(definition.implicit_terminator)


@op_rule("wrong-terminator", _has_implicit_terminator)
def wrong_terminator(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The region of an atomic op ends in another terminator than its own.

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
