"""The table of rewrites between neighbouring releases. A new release adds a `Step`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from omp_acc_grammar.registry import Registry, bundled
from omp_acc_lsp.dialects.omp.renamed import NEWER_NAMES
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.porting import clauses, kernels, task_loops
from omp_acc_lsp.porting.rewriter import Rewriter


class Rewrite(NamedTuple):
    ops: str  # names, separated by spaces
    # This is given an op that the old release reads. It does nothing if the op has no part that has changed.
    apply: Callable[[Op, Rewriter], None]
    # These are the arguments of `Registry.has` for what is new, since a user's tree may have only some of the changes.
    new_part: tuple[str, ...]
    replaces_op: bool = False  # it prints the op anew, so it is needed only if the new release cannot read that


class Step(NamedTuple):
    """What has changed from one release to the next. The segment sizes of the generic form follow from the tables."""

    old_release: int
    rewrites: Sequence[Rewrite]
    renamed_groups: Mapping[str, str]
    renamed_types: Mapping[str, str]


_NEVER_COMPOSITE = (
    "omp.target omp.target_data omp.teams omp.task omp.single omp.master omp.masked omp.sections omp.workshare "
    "omp.workdistribute"
)

STEPS = (
    Step(
        22,
        (
            Rewrite("omp.target", kernels.state_kernel_type, ("omp.target", "kernel_type")),
            Rewrite(_NEVER_COMPOSITE, kernels.drop_composite, ("omp.target", "kernel_type")),
            Rewrite("omp.taskloop", task_loops.split_task_loop, ("omp.taskloop.context",)),
            Rewrite("omp.wsloop omp.simd", clauses.type_linear_steps, ("omp.simd", "linear_modifiers")),
            Rewrite("omp.allocate_dir", clauses.type_allocator, ("omp.allocate_free",)),
            Rewrite("omp.map.info", clauses.split_map_types, ("omp.map.info", "var_ptr_ptr_type")),
            Rewrite("omp.map.info", clauses.rename_map_flags, ("omp.map.info", "var_ptr_ptr_type")),
            Rewrite(
                "acc.kernel_environment",
                clauses.drop_device_types,
                ("acc.kernel_environment", "waitDevnum"),
                replaces_op=True,
            ),
        ),
        renamed_groups=NEWER_NAMES,
        renamed_types={"!llvm.token": "token"},
    ),
)


def newest() -> Registry:
    """Returns the registry of the release that the last step leads to."""
    return bundled(STEPS[-1].old_release + 1)


def steps_to(registry: Registry) -> Iterator[tuple[Step, Registry, Registry]]:
    """Yields the steps that lead to `registry`, oldest first, each with the registries before and after it."""
    steps = [step for step in STEPS if step.old_release < registry.table.release]
    registries = [*(bundled(step.old_release) for step in steps), registry]
    return zip(steps, registries, registries[1:], strict=False)
