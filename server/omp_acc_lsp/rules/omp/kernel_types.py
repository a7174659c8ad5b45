"""What each `kernel_type` requires of an `omp.target`."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.omp.clauses import arguments_of
from omp_acc_lsp.dialects.omp.constructs import COMBINED
from omp_acc_lsp.dialects.omp.declare_target import is_device_module
from omp_acc_lsp.dialects.omp.kernel import kernel_of, kernel_type
from omp_acc_lsp.dialects.omp.renamed import field_name
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.ir.op_queries import has_field, reliable_children
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.fixes.budget import may_build_fixes
from omp_acc_lsp.rules.fixes.hoisting import hoist_to_host
from omp_acc_lsp.rules.omp.combined import missing_marker
from omp_acc_lsp.rules.rule import having, op_rule
from omp_acc_lsp.text.phrases import quoted_list


@op_rule("kernel-type", having("kernel_type"))
def kernel_contents(op: Op, context: CheckContext) -> Iterator[Finding]:
    """The region of an `omp.target` does not fit the `kernel_type` that it states since LLVM 23.

    - `bare` and `spmd_no_loop` need an `omp.teams` directly inside. For `spmd_no_loop`, it has no `num_teams`.
    - `spmd` and `spmd_no_loop` need a loop, with `omp.combined` or `omp.composite` on each construct on the way to it.
    - On the host, the bounds and steps of that loop come through `host_eval`. So do those of a `generic` kernel that is
      combined with `omp.teams` and `omp.distribute`.

    ```diff
     func.func @f() {
    -  omp.target kernel_type(spmd) {
    +  omp.target kernel_type(generic) {
         omp.terminator
       }
       return
     }
    ```
    """
    stated, kernel, inner_ops = kernel_type(op), kernel_of(op), reliable_children(op)
    if kernel is None or inner_ops is None:
        return
    place = op.attribute_place("kernel_type")
    teams = next((inner for inner in inner_ops if inner.name == "omp.teams"), None)
    if stated in ("bare", "spmd_no_loop") and teams is None:
        yield Finding(place, f"a kernel of type `{stated}` needs an `omp.teams` directly inside")
    elif kernel.is_spmd and kernel.loop is None:
        message = f"a kernel of type `{stated}` needs one loop, and `{COMBINED}` on the constructs that lead to it"
        yield Finding(place, message)
    if stated == "spmd_no_loop" and teams and has_field(teams, sizes := field_name(teams, "num_teams_upper")):
        message = "a kernel of type `spmd_no_loop` cannot have `num_teams`"
        yield Finding(teams.clause_place(sizes), message, [(place, "the kernel's type")])


@op_rule("kernel-type", having("kernel_type"))
def bounds_on_the_host(op: Op, context: CheckContext) -> Iterator[Finding]:
    kernel = kernel_of(op)
    if not kernel or not kernel.loop or not kernel.needs_trip_count or context.query(is_device_module):
        return
    passed = set(arguments_of(op, "host_eval_vars"))
    # `isolated-value` reports a value from outside, and passes it through `host_eval`.
    inside = [use for use in kernel.loop.uses if use.value and use.value.block.isolated_by is op]
    if uses := [use for use in inside if use.value not in passed]:
        names = quoted_list(dict.fromkeys(use.spelling for use in uses), "and")
        yield Finding(
            uses[0].place,
            f"the host counts the iterations of this kernel's loop, so {names} must come through `host_eval`",
            [(op.attribute_place("kernel_type"), "the kernel's type")],
            hoist_to_host(uses, op, context) if may_build_fixes(context) else [],
        )


@op_rule("combined-marker", having("kernel_type"))
def bare_kernel_is_combined(op: Op, context: CheckContext) -> Iterator[Finding]:
    if kernel_type(op) == "bare" and COMBINED not in op.attributes:
        yield missing_marker(op, "a kernel of type `bare`")
