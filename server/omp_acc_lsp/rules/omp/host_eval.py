"""The rules of `host_eval`, which passes values that the host computes into an `omp.target`."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_lsp.dialects.omp.clauses import arguments_of
from omp_acc_lsp.dialects.omp.kernel import TEAM_SIZES, Kernel, kernel_of, states_kernel_type
from omp_acc_lsp.dialects.omp.renamed import operands_of
from omp_acc_lsp.ir.core import Op, Use
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import quoted


@op_rule("host-eval-use", "omp.target")
def host_eval_use(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A `host_eval` argument is used for something other than launching the kernel.

    It may be `num_teams` or `thread_limit` of `omp.teams`; `num_threads` of the `omp.parallel` of an SPMD kernel, or
    since LLVM 23 of any; or a bound or step of the loop that a kernel's teams share out. The device never has
    its value.

    ```diff
     func.func @f(%n: i32) {
       omp.target host_eval(%n -> %teams : i32) {
    -    %more = llvm.add %teams, %teams : i32
    -    omp.teams num_teams(to %more : i32) {
    +    omp.teams num_teams(to %teams : i32) {
           omp.terminator
         }
         omp.terminator
       }
       return
     }
    ```
    """
    arguments = arguments_of(op, "host_eval_vars")
    kernel = kernel_of(op) if arguments else None
    for argument in arguments:
        users = {use.op: use for use in reversed(context.unit.uses_of(argument))}
        for use in users.values():
            if not use.op.is_erroneous and (reason := why_illegal(use, kernel)):
                related = [(argument.place, "defined by `host_eval` here")]
                yield Finding(use.place, f"{quoted(argument.name)} is evaluated on the host, so {reason}", related)


def why_illegal(use: Use, kernel: Kernel | None) -> str | None:
    user = use.op

    def is_in(*groups: str) -> bool:
        return not user.is_readable or any(other.value is use.value for other in operands_of(user, *groups))

    if user.name == "omp.teams":
        return None if is_in(*TEAM_SIZES) else "`omp.teams` can use it only for `num_teams` or `thread_limit`"
    if user.name == "omp.parallel":
        if not is_in("num_threads"):
            return "`omp.parallel` can use it only for `num_threads`"
        if states_kernel_type(user):
            return None
        if kernel and not (kernel.is_spmd and kernel.loop and user in kernel.loop.ancestors()):
            return "it can be `num_threads` only in an SPMD kernel: one parallel loop, with no construct beside it"
        return None
    if user.name == "omp.loop_nest":
        if kernel and not (kernel.needs_trip_count and kernel.loop is user):
            if states_kernel_type(user):
                return "it can bound only the loop of an SPMD kernel, or of a combined `target teams distribute`"
            return "it can bound only the loop that the kernel's teams share out, with no other construct beside it"
        return None
    return f"{quoted(user.name)} cannot use it on the device; pass the value in through `map_entries` as well"
