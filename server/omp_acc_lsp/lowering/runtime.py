"""Lists the functions of LLVM's OpenMP runtimes that lowered code may call, and the constants that they take."""

from __future__ import annotations

from enum import IntEnum, IntFlag
from typing import NamedTuple

from omp_acc_lsp.lowering.abi import Extensions

PTR = "!llvm.ptr"
I32 = "i32"
I64 = "i64"


class Function(NamedTuple):
    symbol: str  # with its `@`
    parameters: tuple[str, ...]
    result: str | None = None
    is_variadic: bool = False  # any number of pointers may follow
    unsigned: tuple[int, ...] = ()  # the positions of the `i32` parameters that C declares unsigned

    @property
    def parameter_list(self) -> str:
        return ", ".join([*self.parameters, *["..."] * self.is_variadic])

    def declaration(self, extensions: Extensions) -> str:
        """Returns its `llvm.func`. Calls need not repeat the extensions, since LLVM takes them from here."""
        parameters = [
            _extended(type_, extensions.unsigned_parameter if index in self.unsigned else extensions.signed_parameter)
            for index, type_ in enumerate(self.parameters)
        ]
        head = f"llvm.func {self.symbol}({', '.join([*parameters, *['...'] * self.is_variadic])})"
        if self.result is None:
            return head
        result = _extended(self.result, extensions.signed_result)
        return f"{head} -> {result}" if result == self.result else f"{head} -> ({result})"


def _extended(type_: str, attribute: str) -> str:
    return f"{type_} {{{attribute}}}" if attribute and type_ == I32 else type_


# ---- libomp

# Most of its functions start with an `ident_t`, which describes the call site, and the caller's global thread number.
_SITE = (PTR, I32)
# How many dependences and where they are; then the same for a second list, which stays empty.
_DEPENDENCES = (I32, PTR, I32, PTR)

GLOBAL_THREAD_NUM = Function("@__kmpc_global_thread_num", (PTR,), I32)

FORK_CALL = Function("@__kmpc_fork_call", (PTR, I32, PTR), is_variadic=True)
PUSH_NUM_THREADS = Function("@__kmpc_push_num_threads", (*_SITE, I32))
PUSH_PROC_BIND = Function("@__kmpc_push_proc_bind", (*_SITE, I32))
SERIALIZED_PARALLEL = Function("@__kmpc_serialized_parallel", _SITE)
END_SERIALIZED_PARALLEL = Function("@__kmpc_end_serialized_parallel", _SITE)

FORK_TEAMS = Function("@__kmpc_fork_teams", (PTR, I32, PTR), is_variadic=True)
PUSH_NUM_TEAMS = Function("@__kmpc_push_num_teams_51", (*_SITE, I32, I32, I32))  # at least, at most, thread limit
BOUND_NUM_THREADS = Function("@__kmpc_bound_num_threads", (PTR,), I32)
GET_TEAM_NUM = Function("@omp_get_team_num", (), I32)
GET_NUM_TEAMS = Function("@omp_get_num_teams", (), I32)

# The schedule; where to put is-last, the first and last iteration and the stride; the increment and the chunk size.
FOR_STATIC_INIT = Function("@__kmpc_for_static_init_8", (*_SITE, I32, PTR, PTR, PTR, PTR, I64, I64))
FOR_STATIC_FINI = Function("@__kmpc_for_static_fini", _SITE)
DISPATCH_INIT = Function("@__kmpc_dispatch_init_8", (*_SITE, I32, I64, I64, I64, I64))
DISPATCH_NEXT = Function("@__kmpc_dispatch_next_8", (*_SITE, PTR, PTR, PTR, PTR), I32)
DISPATCH_FINI = Function("@__kmpc_dispatch_fini_8", _SITE)
ORDERED = Function("@__kmpc_ordered", _SITE)
END_ORDERED = Function("@__kmpc_end_ordered", _SITE)
DOACROSS_INIT = Function("@__kmpc_doacross_init", (*_SITE, I32, PTR))
DOACROSS_WAIT = Function("@__kmpc_doacross_wait", (*_SITE, PTR))
DOACROSS_POST = Function("@__kmpc_doacross_post", (*_SITE, PTR))
DOACROSS_FINI = Function("@__kmpc_doacross_fini", _SITE)

# How many variables, the size of their list, the list, the function that combines two lists, and a lock.
REDUCE_NOWAIT = Function("@__kmpc_reduce_nowait", (*_SITE, I32, I64, PTR, PTR, PTR), I32)
END_REDUCE_NOWAIT = Function("@__kmpc_end_reduce_nowait", (*_SITE, PTR))

BARRIER = Function("@__kmpc_barrier", _SITE)
FLUSH = Function("@__kmpc_flush", (PTR,))
CRITICAL = Function("@__kmpc_critical", (*_SITE, PTR))
CRITICAL_WITH_HINT = Function("@__kmpc_critical_with_hint", (*_SITE, PTR, I32), unsigned=(3,))
END_CRITICAL = Function("@__kmpc_end_critical", (*_SITE, PTR))
MASTER = Function("@__kmpc_master", _SITE, I32)
END_MASTER = Function("@__kmpc_end_master", _SITE)
MASKED = Function("@__kmpc_masked", (*_SITE, I32), I32)
END_MASKED = Function("@__kmpc_end_masked", _SITE)
SINGLE = Function("@__kmpc_single", _SITE, I32)
END_SINGLE = Function("@__kmpc_end_single", _SITE)
COPYPRIVATE = Function("@__kmpc_copyprivate", (*_SITE, I64, PTR, PTR, I32))  # a size, the data, its copier, did-it
THREADPRIVATE_CACHED = Function("@__kmpc_threadprivate_cached", (*_SITE, PTR, I64, PTR), PTR)

# The flags, the size of the task with its own data, the size of a second block, and the entry; then the device.
TASK_ALLOC = Function("@__kmpc_omp_task_alloc", (*_SITE, I32, I64, I64, PTR), PTR)
TARGET_TASK_ALLOC = Function("@__kmpc_omp_target_task_alloc", (*TASK_ALLOC.parameters, I64), PTR)
TASK = Function("@__kmpc_omp_task", (*_SITE, PTR), I32)
TASK_WITH_DEPS = Function("@__kmpc_omp_task_with_deps", (*_SITE, PTR, *_DEPENDENCES), I32)
WAIT_DEPS = Function("@__kmpc_omp_wait_deps", (*_SITE, *_DEPENDENCES))
TASK_BEGIN_IF0 = Function("@__kmpc_omp_task_begin_if0", (*_SITE, PTR))
TASK_COMPLETE_IF0 = Function("@__kmpc_omp_task_complete_if0", (*_SITE, PTR))
TASK_ALLOW_COMPLETION_EVENT = Function("@__kmpc_task_allow_completion_event", (*_SITE, PTR), PTR)
TASKWAIT = Function("@__kmpc_omp_taskwait", _SITE, I32)
TASKYIELD = Function("@__kmpc_omp_taskyield", (*_SITE, I32), I32)
TASKGROUP = Function("@__kmpc_taskgroup", _SITE)
END_TASKGROUP = Function("@__kmpc_end_taskgroup", _SITE)

# The thread, how many variables, and a `kmp_taskred_input_t` for each. The modifier's also says if it shares work.
TASKRED_INIT = Function("@__kmpc_taskred_init", (I32, I32, PTR), PTR)
TASKRED_MODIFIER_INIT = Function("@__kmpc_taskred_modifier_init", (*_SITE, I32, I32, PTR), PTR)
TASKRED_MODIFIER_FINI = Function("@__kmpc_task_reduction_modifier_fini", (*_SITE, I32))
# The thread, the taskgroup or null for the current one, and the variable or any thread's copy of it.
TASKRED_GET_DATA = Function("@__kmpc_task_reduction_get_th_data", (I32, PTR, PTR), PTR)

# Each returns 1 if the caller must leave the construct. All but the barrier take a `Cancellation`.
CANCEL = Function("@__kmpc_cancel", (*_SITE, I32), I32)
CANCELLATION_POINT = Function("@__kmpc_cancellationpoint", (*_SITE, I32), I32)
CANCEL_BARRIER = Function("@__kmpc_cancel_barrier", _SITE, I32)

ALIGNED_ALLOC = Function("@__kmpc_aligned_alloc", (I32, I64, I64, PTR), PTR)  # thread, alignment, size, allocator
FREE = Function("@__kmpc_free", (I32, PTR, PTR))

# ---- libatomic, for what no instruction can access at once. Each starts with a size and an address.

ATOMIC_LOAD = Function("@__atomic_load", (I64, PTR, PTR, I32))
ATOMIC_STORE = Function("@__atomic_store", (I64, PTR, PTR, I32))
ATOMIC_COMPARE_EXCHANGE = Function("@__atomic_compare_exchange", (I64, PTR, PTR, PTR, I32, I32), "i1")

# ---- libomptarget

# The `ident_t`, the device, the numbers of teams and of threads, the region's id, and the kernel's arguments.
TARGET_KERNEL = Function("@__tgt_target_kernel", (PTR, I64, I32, I32, PTR, PTR), I32)

# The `ident_t`, the device, how many maps, and their bases, first bytes, sizes, types, names and mappers.
_MAPS = (PTR, I64, I32, PTR, PTR, PTR, PTR, PTR, PTR)
TARGET_DATA_BEGIN = Function("@__tgt_target_data_begin_mapper", _MAPS)
TARGET_DATA_END = Function("@__tgt_target_data_end_mapper", _MAPS)
TARGET_DATA_UPDATE = Function("@__tgt_target_data_update_mapper", _MAPS)
TARGET_DATA_BEGIN_NOWAIT = Function("@__tgt_target_data_begin_nowait_mapper", (*_MAPS, *_DEPENDENCES))
TARGET_DATA_END_NOWAIT = Function("@__tgt_target_data_end_nowait_mapper", (*_MAPS, *_DEPENDENCES))
TARGET_DATA_UPDATE_NOWAIT = Function("@__tgt_target_data_update_nowait_mapper", (*_MAPS, *_DEPENDENCES))

# The handle, the base, the first byte, the size in bytes, the map type and the name.
MAPPER_PARAMETERS = (PTR, PTR, PTR, I64, I64, PTR)

MAPPER_NUM_COMPONENTS = Function("@__tgt_mapper_num_components", (PTR,), I64)
PUSH_MAPPER_COMPONENT = Function("@__tgt_push_mapper_component", MAPPER_PARAMETERS)


def flag_names(flags: IntFlag, separator: str = " | ") -> str:
    return separator.join(str(flag.name).lower() for flag in flags)


class Ident(IntFlag):
    """The flags of an `ident_t`."""

    KMPC = 0x2
    ATOMIC_REDUCE = 0x10
    EXPLICIT_BARRIER = 0x20
    IMPLICIT_BARRIER = 0x40


class Cancellation(IntEnum):
    PARALLEL = 1
    LOOP = 2
    SECTIONS = 3
    TASKGROUP = 4


class TaskFlag(IntFlag):
    TIED = 0x1
    FINAL = 0x2
    DESTRUCTOR = 0x8
    PRIORITY = 0x20
    DETACHABLE = 0x40


MEMBER_OF_SHIFT = 48  # from this bit up, a map type holds the number of the entry's parent, from 1
