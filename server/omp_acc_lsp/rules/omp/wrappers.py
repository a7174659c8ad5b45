"""Loop wrappers, the loop inside them, and composite constructs."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.omp.constructs import COMPOSABLE, COMPOSITE, LOOP_WRAPPER, NESTABLE, is_loop_wrapper
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import has_readable_arguments, has_reliable_parent, integer_of, reliable_children
from omp_acc_lsp.rewrite.editing import remove_op, with_attribute, without_attribute
from omp_acc_lsp.rules.common.fields import parent_title
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Fix
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import counted, quoted, quoted_list


def _is_loop_or_wrapper(op: Op) -> bool:
    return op.name == "omp.loop_nest" or is_loop_wrapper(op)


@op_rule("wrapper-contents", lambda definition: LOOP_WRAPPER in definition.traits)
def wrapper_contents(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A loop wrapper does not hold exactly one op: its `omp.loop_nest`, or a wrapper that it combines with.

    A wrapper has no terminator. `omp.distribute` may hold `omp.wsloop`, if it is in an `omp.parallel`.
    It, `omp.wsloop` and `omp.taskloop` may hold `omp.simd`.

    ```diff
     func.func @f(%n: i32) {
       omp.wsloop {
         omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
           omp.yield
         }
    -    omp.terminator
       }
       return
     }
    ```
    """
    contents = reliable_children(op)
    if contents is None:
        return
    loop = next(filter(_is_loop_or_wrapper, contents), None)
    if loop is None:
        yield Finding(op.place, f"{quoted(op.name)} is a loop wrapper, and needs an `omp.loop_nest` as its only op")
    elif extras := [inner for inner in contents if inner is not loop]:
        message = f"{quoted(op.name)} is a loop wrapper, and holds nothing but its {quoted(loop.name)}"
        is_terminator = len(extras) == 1 and extras[0].node.tokens == ("omp.terminator",)
        fixes = [Fix.safe("Remove the terminator", remove_op(extras[0]))] if is_terminator else []
        yield Finding(extras[0].place, message + "; since LLVM 20 it has no terminator" * is_terminator, fixes=fixes)
    elif loop.name != "omp.loop_nest" and loop.name not in NESTABLE.get(op.name, ()):
        allowed = quoted_list(["omp.loop_nest", *NESTABLE.get(op.name, ())])
        yield Finding(loop.place, f"{quoted(op.name)} can hold {allowed}, but not {quoted(loop.name)}")
    elif loop.name == "omp.wsloop" and has_reliable_parent(op) and not (op.parent and op.parent.name == "omp.parallel"):
        message = (
            f"`omp.distribute` can hold `omp.wsloop` only directly in an `omp.parallel`, not in {parent_title(op)}"
        )
        yield Finding(op.place, message)


@op_rule("wrapper-contents", "omp.parallel")
def composite_parallel_contents(op: Op, context: CheckContext) -> Iterator[Finding]:
    contents = reliable_children(op) or []
    distribute = next((inner for inner in contents if inner.name == "omp.distribute"), None)
    for inner in contents if distribute else ():
        if inner is not distribute and inner.dialect == "omp" and not inner.has_trait("IsTerminator"):
            message = (
                f"an `omp.parallel` with an `omp.distribute` is composite, and cannot also hold {quoted(inner.name)}"
            )
            yield Finding(inner.place, message)


def _should_be_composite(op: Op) -> bool | None:
    """Returns whether the op is part of a composite construct, or None if the nesting is wrong or unknown."""
    if op.name != "omp.parallel" and not is_loop_wrapper(op):
        return False
    contents = reliable_children(op)
    if contents is None or not has_reliable_parent(op):
        return None
    if op.name == "omp.parallel":
        return any(inner.name == "omp.distribute" for inner in contents)
    outer = op.parent if is_loop_wrapper(op.parent) else None
    inner = next((inner for inner in contents if is_loop_wrapper(inner)), None)
    for wrapper, held in ((outer, op), (op, inner)):
        if wrapper and held and held.name not in NESTABLE.get(wrapper.name, ()):
            return None
    return bool(outer or inner)


@op_rule("composite-marker", lambda definition: COMPOSABLE in definition.traits)
def composite_marker(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A part of a composite construct lacks `omp.composite`, or an op that is not such a part has it.

    The fix adds or removes it.

    ```diff
     func.func @f(%n: i32) {
       omp.wsloop {
         omp.simd {
           omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {
             omp.yield
           }
         } {omp.composite}
    -  }
    +  } {omp.composite}
       return
     }
    ```
    """
    wanted, is_marked = _should_be_composite(op), COMPOSITE in op.attributes
    if wanted and not is_marked:
        fixes = [Fix.safe(f"Add `{COMPOSITE}`", change) for change in [with_attribute(op, COMPOSITE)] if change]
        message = f"this {quoted(op.name)} is a part of a composite construct, so it needs `{{{COMPOSITE}}}`"
        held = [inner for inner in op.regions[0].ops if is_loop_wrapper(inner)]
        yield Finding(op.place, message, [(inner.place, "the next part") for inner in held[:1]], fixes)
    elif wanted is False and is_marked:
        # This is a guess, since the real mistake may be that the other part is missing.
        fixes = [Fix.guess(f"Remove `{COMPOSITE}`", change) for change in [without_attribute(op, COMPOSITE)] if change]
        yield Finding(
            op.attribute_place(COMPOSITE),
            f"this {quoted(op.name)} is not part of a composite construct",
            fixes=fixes,
        )


@op_rule("wrong-parent", "omp.loop_nest")
def unwrapped_loop(op: Op, context: CheckContext) -> Iterator[Finding]:
    if has_reliable_parent(op) and not is_loop_wrapper(op.parent):
        yield Finding(
            op.place,
            f"`omp.loop_nest` belongs directly in a loop wrapper such as `omp.wsloop`, not in {parent_title(op)}",
        )


@op_rule("loop-nest", "omp.loop_nest")
def loop_nest(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The counters, bounds, steps, `collapse` and `tiles` of an `omp.loop_nest` do not describe the same loops.

    ```diff
     func.func @f(%n: i32) {
       omp.wsloop {
    -    omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) collapse(2) {
    +    omp.loop_nest (%i, %j) : i32 = (%n, %n) to (%n, %n) step (%n, %n) collapse(2) {
           omp.yield
         }
       }
       return
     }
    ```
    """
    if not op.regions or not has_readable_arguments(op.regions[0]):
        return
    counters, lower = op.regions[0].arguments, op.group("loop_lower_bounds")
    nouns = {"loop_lower_bounds": "lower bound", "loop_upper_bounds": "upper bound", "loop_steps": "step"}
    uneven = next((group for group in nouns if len(op.group(group)) != len(counters)), None)
    if uneven:
        message = (
            f"the loop has {counted(len(counters), 'counter')} but {counted(len(op.group(uneven)), nouns[uneven])}"
        )
        yield Finding(op.clause_place(uneven), message)
    elif not counters:
        yield Finding(op.place, "`omp.loop_nest` needs at least one loop")
    for counter, bound in zip(counters, lower, strict=False):
        if counter.type and bound.stated_type and context.types.differ(counter.type, bound.stated_type):
            yield Finding(
                counter.place, f"this counter is {quoted(counter.type)}, but its bounds are {quoted(bound.stated_type)}"
            )
    depths = {
        "collapse_num_loops": integer_of(op, "collapse_num_loops") or 0,
        "tile_sizes": len(op.items("tile_sizes")),
    }
    for name, depth in depths.items():
        if depth > len(counters) and op.definition and name in op.definition.attributes and not uneven:
            yield Finding(op.clause_place(name), f"this covers {depth} loops, but the nest has {len(counters)}")
