"""acc constructs that contradict themselves."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Translates
from omp_acc_lsp.dialects.acc import device_types
from omp_acc_lsp.dialects.acc.constructs import COMPUTE_CONSTRUCTS, DATA_REGIONS
from omp_acc_lsp.dialects.acc.data_ops import is_data_op
from omp_acc_lsp.dialects.terminators import ending_of
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.rewrite.editing import indented, insert_inside
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Fix, Severity
from omp_acc_lsp.rules.rule import having, op_rule
from omp_acc_lsp.rules.seen_on import seen_on
from omp_acc_lsp.text.phrases import quoted

_ONCE_FOR_A_DEVICE = (device_types.ASYNC, device_types.NUM_GANGS, device_types.NUM_WORKERS, device_types.VECTOR_LENGTH)


@op_rule(
    "clause-twice-for-device",
    having(*(clause.group for clause in _ONCE_FOR_A_DEVICE)),
    severity=Severity.WARNING,
    is_local=True,
)
def clause_twice_for_device(op: Op, context: CheckContext) -> Iterator[Finding]:
    """One device type has two values of `async`, `num_gangs`, `num_workers` or `vector_length`.

    ```diff
     func.func @f(%first: i32, %second: i32) {
    -  acc.serial async(%first : i32, %second : i32) {
    +  acc.serial async(%first : i32, %second : i32 [#acc.device_type<nvidia>]) {
         acc.yield
       }
       return
     }
    ```
    """
    for clause in _ONCE_FOR_A_DEVICE:
        # A lone value can clash only with a bare clause.
        values = len(op.fields.groups.get(clause.group, ()))
        if values == 0 or (values == 1 and op.attributes.keys().isdisjoint(clause.bare)):
            continue
        # On a construct, LLVM refuses a bare `async` beside one with a value.
        seen = set(device_types.bare_device_types(op, clause) if is_data_op(op) else ())
        for device, uses in device_types.operands_by_device_type(op, clause):
            if device in seen and uses:
                which = "without a device type" if device == "none" else f"for {device}"
                yield Finding(uses[0].place, f"this is a second `{clause.keyword}` {which}; only one of them is used")
            seen.add(device)


@op_rule("combined-mismatch", "acc.loop", *COMPUTE_CONSTRUCTS, severity=Severity.WARNING)
def combined_mismatch(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The two halves of a combined construct, a compute op and its `acc.loop`, disagree about `combined`.

    It is an info if one half only lacks the mark.

    ```diff
     func.func @f(%n: index) {
       acc.serial combined(loop) {
    -    acc.loop combined(kernels) control(%i : index) = (%n : index) to (%n : index) step (%n : index) {
    +    acc.loop combined(serial) control(%i : index) = (%n : index) to (%n : index) step (%n : index) {
           acc.yield
         } attributes {seq = [#acc.device_type<none>]}
         acc.yield
       }
       return
     }
    ```
    """
    mark = op.attributes.get("combined")
    if mark is None:
        return
    if op.name != "acc.loop":
        if not any(map(_is_combined_loop, op.walk())) and not any(inner.is_erroneous for inner in op.walk()):
            message = "no `acc.loop` inside is marked `combined`, so passes find only half of the combined construct"
            yield Finding(op.clause_place("combined"), message, severity=Severity.INFO)
        return
    claimed = f"acc.{mark.text.removesuffix('_loop')}"
    compute = next((outer for outer in op.ancestors() if outer.name in COMPUTE_CONSTRUCTS or outer.is_erroneous), None)
    if claimed not in COMPUTE_CONSTRUCTS or (compute and not compute.is_readable):
        return
    if compute and compute.name == claimed:
        if "combined" not in compute.attributes:
            message = f"the {quoted(claimed)} around it lacks `combined(loop)`, so passes take the two for separate"
            yield Finding(op.clause_place("combined"), message, [(compute.place, "the other half")], (), Severity.INFO)
        return
    where = quoted(compute.name) if compute else "no compute construct"
    message = f"this loop claims to be half of an {quoted(claimed)}, but is in {where}; passes may believe either"
    yield Finding(op.clause_place("combined"), message, [(compute.place, "the construct")] if compute else [])


def _is_combined_loop(op: Op) -> bool:
    return op.name == "acc.loop" and ("combined" in op.attributes or not op.is_readable)


@op_rule("empty-construct", *COMPUTE_CONSTRUCTS, *DATA_REGIONS, severity=Severity.WARNING)
def empty_construct(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The region of a compute or data construct has no block, not even a terminator.

    ```diff
     func.func @f() {
       acc.parallel {
    +    acc.yield
       }
       return
     }
    ```
    """
    for region in op.regions:
        if not region.blocks and region.node.is_whole:
            brace, terminator = region.place, ending_of(op.name).name
            change = insert_inside(brace, brace, indented(brace, [terminator], 1))
            inliner = seen_on(Translates.HOST_FALLBACK_NEEDS_BLOCK, "--acc-specialize-for-host")
            message = f"the region has no block; {inliner} crashes when it inlines such a region"
            yield Finding(op.place, message, fixes=[Fix.unsafe(f"Add {quoted(terminator)}", change)])
