"""The parallelism of a loop or a routine."""

from __future__ import annotations

from collections.abc import Iterator

from omp_acc_grammar.behaviours import Verifies
from omp_acc_lsp.dialects.acc import device_types as tagged
from omp_acc_lsp.dialects.acc.device_types import device_types
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.rewrite.editing import with_attribute
from omp_acc_lsp.rules.acc.device_types import for_device, parsed_bare_device_types
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding, Fix
from omp_acc_lsp.rules.rule import op_rule
from omp_acc_lsp.text.phrases import quoted_list

_MODES = ("auto_", "independent", "seq")
_LEVELS = (tagged.GANG, tagged.WORKER, tagged.VECTOR)


@op_rule("loop-mode", "acc.loop")
def loop_mode(op: Op, context: CheckContext) -> Iterator[Finding]:
    """An `acc.loop` needs exactly one of `auto_`, `independent` and `seq`, and `seq` excludes any parallelism.

    Since LLVM 21 it needs one for the device type `none`. The fixes add one.

    ```diff
     func.func @f(%n: i32) {
       acc.loop control(%i : i32) = (%n : i32) to (%n : i32) step (%n : i32) {
         acc.yield
    -  }
    +  } attributes {independent = [#acc.device_type<none>]}
       return
     }
    ```
    """
    modes: dict[str, str] = {}
    for mode in _MODES:
        for device in device_types(op, mode):
            if device in modes:
                message = f"the loop is already `{modes[device]}`{for_device(device)}"
                yield Finding(op.attribute_place(mode), message, [(op.attribute_place(modes[device]), "here")])
            modes.setdefault(device, mode)
    if "none" not in modes and context.registry.holds(Verifies.LOOP_NEEDS_PARALLELISM_MODE):
        addable = [mode for mode in ("independent", "seq", "auto_") if mode not in op.attributes]
        changes = {mode: with_attribute(op, f"{mode} = [#acc.device_type<none>]") for mode in addable}
        fixes = [Fix.guess(f"Make it `{mode}`", change) for mode, change in changes.items() if change]
        yield Finding(op.place, f"`acc.loop` needs {quoted_list(_MODES)} for the device type `none`", fixes=fixes)
    for device in dict.fromkeys(device_types(op, "seq")):
        for level in _LEVELS:
            if device in (*parsed_bare_device_types(op, level), *device_types(op, level.devices)):
                place = op.clause_place(level.group if op.group(level.group) else level.bare[0])
                yield Finding(
                    place,
                    f"a loop that is `seq` cannot have `{level.keyword}`{for_device(device)}",
                    [(op.attribute_place("seq"), "it is `seq`")],
                )


@op_rule("routine-level", "acc.routine")
def routine_level(op: Op, context: CheckContext) -> Iterator[Finding]:
    """A routine has more than one of `gang`, `worker`, `vector` and `seq` for a device type.

    One without a device type holds for all, so it excludes any that has one.

    ```diff
     func.func private @work()
    -acc.routine @work_routine func(@work) vector seq
    +acc.routine @work_routine func(@work) seq
    ```
    """
    lists = {"gang": ("gang", "gangDimDeviceType"), "worker": ("worker",), "vector": ("vector",), "seq": ("seq",)}
    given = {
        (device, level): name for level, names in lists.items() for name in names for device in device_types(op, name)
    }
    earlier: list[tuple[str, str]] = []
    for (device, level), name in given.items():
        if clash := next((other for other in earlier if device == other[0] or "none" in (device, other[0])), None):
            yield Finding(op.clause_place(name), f"the routine is already `{clash[1]}`{for_device(clash[0])}")
            return
        earlier.append((device, level))
