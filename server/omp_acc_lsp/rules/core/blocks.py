"""Blocks: their names, and how they end."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from omp_acc_grammar.definitions import CPP_PARSER, Definition
from omp_acc_lsp.ir.core import Block, Op
from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.ir.op_queries import has_reliable_parent
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, typo_fixes
from omp_acc_lsp.rules.fixes.budget import MAX_EXPLAINED, may_build_fixes
from omp_acc_lsp.rules.fixes.old_syntax import with_old_syntax_note
from omp_acc_lsp.rules.fixes.terminators import add_terminator, move_terminator
from omp_acc_lsp.rules.rule import has_regions, op_rule, parse_error_rule
from omp_acc_lsp.text.phrases import did_you_mean, nearest, quoted


@parse_error_rule("undefined-block")
def undefined_block(context: CheckContext) -> Iterator[Finding]:
    """A branch names a block that its own region does not have. No branch leaves its region.

    ```diff
     func.func @f() {
    -  cf.br ^exti
    +  cf.br ^exit
     ^exit:
       return
     }
    ```
    """
    for number, (op, token) in enumerate(context.unit.link_errors.undefined_blocks):
        blocks = op.block.region.blocks if op.block.region and number < MAX_EXPLAINED else []
        name, place = op.node.tokens[token], op.token_place(token)
        suggestion = nearest(name, [block.label.tokens[0] for block in blocks[1:200] if block.label])
        message = f"this region has no block named {quoted(name)}{did_you_mean(suggestion)}"
        yield Finding(place, message, fixes=typo_fixes(place, suggestion))


@parse_error_rule("redefined-block")
def redefined_block(context: CheckContext) -> Iterator[Finding]:
    """Two blocks of a region have one name.

    ```diff
     func.func @f() {
       cf.br ^next
     ^next:
       return
    -^next:
    +^other:
       return
     }
    ```
    """
    for block, earlier in context.unit.link_errors.redefined_blocks:
        yield Finding(
            block.place,
            f"{quoted(block.place.text)} is already defined",
            [(earlier.place, "first defined here")],
        )


@parse_error_rule("entry-block")
def entry_block(context: CheckContext) -> Iterator[Finding]:
    """A region's first block is branched to, or has a label though its op already names its arguments.

    ```diff
     func.func @f(%n: i32) {
       omp.target host_eval(%n -> %host_n : i32) {
    -  ^entry:
         omp.terminator
       }
       return
     }
    ```
    """
    for op, token in context.unit.link_errors.branches_to_entry:
        yield Finding(op.token_place(token), "the first block of a region cannot be branched to")
    for block in context.unit.link_errors.labels_after_arguments:
        assert block.parent is not None
        message = f"{quoted(block.parent.name)} names this block's arguments, so the block takes no label"
        yield with_old_syntax_note(
            Finding(block.place, message, [(block.parent.place, "the op")]), block.parent, context
        )


def may_be_terminator(op: Op) -> bool:
    return op.definition is None or op.has_trait("IsTerminator")


def _whole_blocks(op: Op) -> list[Block]:
    return [block for region in op.regions if region.node.is_whole for block in region.blocks]


def _needs_terminators(definition: Definition) -> bool:
    return bool(definition.regions) and "NoTerminator" not in definition.traits


def _is_ended_by_parser(block: Block, op: Op, definition: Definition) -> bool:
    """Returns whether LLVM adds the terminator when it parses the op."""
    if op.is_generic or op.dialect == "llvm":
        return False
    # The last region of hlfir's assignments and masks gets a `fir.end`, which ODS does not say.
    is_last = block.region is not None and block.region.name == [*definition.regions][-1]
    return bool(definition.implicit_terminator) or (op.dialect == "hlfir" and is_last and op.has_trait(CPP_PARSER))


@op_rule("missing-terminator", _needs_terminators, only_if=has_regions)
def missing_terminator(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A block does not end in a terminator.

    In an omp or acc op, the fix adds the one that the region wants, with the value that it most likely yields.

    ```diff
     func.func @f() {
       omp.parallel {
         omp.barrier
    +    omp.terminator
       }
       return
     }
    ```
    """
    assert op.definition is not None
    for block in _whole_blocks(op):
        if (block.ops and may_be_terminator(block.ops[-1])) or _is_ended_by_parser(block, op, op.definition):
            continue
        if not any(inner.has_trait("IsTerminator") for inner in block.ops):
            place = block.ops[-1].place if block.ops else block.place
            fixes = add_terminator(block) if op.definition.is_omp_or_acc and may_build_fixes(context) else []
            yield Finding(place, f"this block of {quoted(op.name)} does not end in a terminator", fixes=fixes)


@op_rule("misplaced-terminator", lambda definition: definition.regions, only_if=has_regions)
def misplaced_terminator(op: Op, context: CheckContext) -> Iterator[Finding]:
    """More ops follow a terminator.

    ```diff
     func.func @f() {
       omp.parallel {
    +    omp.barrier
         omp.terminator
    -    omp.barrier
       }
       return
     }
    ```
    """
    terminators = context.unit.context.table.terminators
    for block in _whole_blocks(op):
        for inner, following in pairwise(block.ops):
            if inner.name in terminators:
                yield from _followed(inner, following, context)
                break


@op_rule("misplaced-terminator", "omp.terminator", "acc.terminator")
def terminator_among_unknown_ops(op: Op, context: CheckContext) -> Iterator[Finding]:
    region = op.block.region
    if region is None:
        if context.query(_last_op) is not op:
            yield Finding(op.place, f"{quoted(op.name)} ends a region, and cannot appear between the ops of a module")
    elif region.node.is_whole and region.op.definition is None:
        context.mark_untracked()
        if op is not op.block.ops[-1]:
            yield from _followed(op, op.block.ops[op.block.ops.index(op) + 1], context)


def _last_op(module: Module) -> Op | None:
    return module.last_op


def _followed(terminator: Op, following: Op, context: CheckContext) -> Iterator[Finding]:
    # What follows may be the remainder of an op with a syntax error, which has been reported.
    if not following.is_erroneous and has_reliable_parent(terminator):
        message = f"{quoted(terminator.name)} ends its block, but more ops follow it"
        fixes = move_terminator(terminator) if may_build_fixes(context) else []
        yield Finding(terminator.place, message, [(following.place, "this follows")], fixes)
