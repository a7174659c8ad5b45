"""Lists what LLVM's releases do differently in C++, and the releases in which each behaviour was seen.

A difference that ODS shows, such as a new clause, does not belong here: `Registry.has` reads it from the tables.
"""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple, Self


class Behaviour(Enum):
    """Something that only some releases do. A member is declared with the releases in which it was seen."""

    seen_in: tuple[int, ...]

    def __new__(cls, *seen_in: int) -> Self:
        member = object.__new__(cls)
        member._value_ = len(cls.__members__)  # members with equal values would be aliases of each other
        member.seen_in = seen_in
        return member


class Verifies(Behaviour):
    """What the parser, the printer and the verifier do. A release that is not listed follows the nearest that is."""

    # Maps
    DEVICE_ADDRESSES_ARE_MAPS = 21, 22, 23  # `use_device_addr` and its kin take only an `omp.map.info`
    NON_MAP_OPERAND_IS_NOT_FATAL = (20,)  # the verifier reports the result of another op, and then succeeds
    MAP_USER_CHECKS_FOR_MAP_TYPE = (20,)  # later, `omp.map.info` itself requires it
    HOLD_AND_RETURN_MAP_TYPES = 21, 22, 23  # `map_clauses` knows `ompx_hold` and `return_param`
    UPDATE_ONLY_ATTACHES = (23,)  # `omp.target_update` takes a map with `attach` and no direction

    # Privatizers
    PRIVATIZER_ARGUMENTS_SHARE_A_TYPE = 21, 22, 23
    SIMD_CHECKS_PRIVATIZERS = 21, 22, 23  # each must exist, and none may be `firstprivate`
    MOST_CONSTRUCTS_CHECK_PRIVATIZERS = (23,)  # all but `omp.single` and `omp.sections` do as `omp.parallel` does

    # OpenMP constructs
    COMBINED_MARKERS = (23,)  # `omp.combined` has a meaning, and is checked
    ATOMIC_ORDERS_FOLLOW_VERSION = (23,)  # a module for OpenMP 5.1 or later may use more memory orders

    # Syntax
    ABSENT_OPERAND_MAY_HAVE_TYPE = (23,)  # the parser reads `priority( : i32)` as if there were no clause

    # Cancellation
    CANCEL_NEEDS_DIRECT_PARENT = (20,)  # not even an `scf.if` may be between the op and its construct
    CANCEL_DIRECTLY_IN_SECTIONS = (20,)  # it need not be inside an `omp.section`
    CANCEL_TASKGROUP_IS_CHECKED = 21, 22, 23
    CANCELLATION_POINT_NEEDS_TASK = (21,)  # for `taskgroup`, an `omp.taskloop` will not do

    # OpenACC data
    DECLARE_NEEDS_MARKED_VARIABLE = (20,)  # the op that makes the variable repeats the clause in `acc.declare`
    DELETE_FROM_NO_CREATE = 21, 22, 23  # an `acc.delete` may have the data clause `acc_no_create`
    VAR_TYPE_IS_NOT_THE_POINTER = 21, 22, 23
    UNRANKED_MEMREF_VARIABLES = 22, 23
    PRIVATE_OPERANDS_ARE_DATA_OPS = 22, 23  # they come from `acc.private`, `acc.firstprivate` or `acc.reduction`
    USE_DEVICE_IS_UNIQUE = (23,)  # an `acc.host_data` has each variable once
    GETDEVICEPTR_NEEDS_NO_VAR_TYPE = (23,)  # not even for an `!llvm.ptr`

    # OpenACC constructs
    BARE_ASYNC_KEYWORD = 21, 22, 23  # `async` without an operand is a clause, and not only an attribute
    LOOP_NEEDS_PARALLELISM_MODE = 21, 22, 23  # one of `independent`, `seq` and `auto_`
    LOOP_BOUND_COUNTS_MATCH = 21, 22, 23
    CONTAINER_LOOP_HOLDS_LOOPS = 21, 22, 23  # an `acc.loop` without `control` holds as many loops as it collapses
    YIELD_MATCHES_RESULTS = 22, 23


class Translates(Behaviour):
    """What `mlir-translate` and the passes before it do. Nothing here holds for a release that is not listed."""

    # The IR is wrong in any release, so the lints always report it. Their messages name these releases.
    STOPS_AT_MISSING_SYMBOL = 20, 21, 22
    FAILS_ON_BYREF_VALUES = 20, 21, 22
    CRASHES_ON_MAPPER_WITHOUT_ARGUMENT = 21, 22
    CRASHES_ON_MAPPER_ENTRY = 21, 22  # if it is not an `omp.map.info`
    CRASHES_ON_LOOP_RESULT = 20, 21, 22
    FAILS_ON_STRAY_TERMINATOR = 20, 21, 22  # at the end of a function
    STOPS_AT_SURPLUS_ARGUMENT = 20, 21, 22
    IGNORES_ARGUMENT_TYPES = 20, 21, 22
    CRASHES_ON_MAP_INDEX = 20, 21, 22
    ORDERS_MEMBERS_BY_PATH = 20, 21, 22
    DROPS_MAPPER_OF_PARTIAL_MAP = 21, 22
    DROPS_HOST_FUNCTIONS = 20, 21, 22  # from a device module
    TEAM_SIZES_ON_HOST = 20, 21, 22  # the launch has only the sizes that are `host_eval` arguments
    HOST_EVAL_IS_KERNEL_PARAMETER = 20, 21, 22  # in a device module
    FIR_CONVERSION_NEEDS_SYMBOLS = (22,)
    IMPLICIT_ROUTINE_NEEDS_FUNCTION = 22, 23
    HOST_FALLBACK_NEEDS_BLOCK = 22, 23
    NEEDS_ADDRESS_OF_GLOBAL = 20, 21, 22  # as the operand of `omp.threadprivate`
    FAILS_ON_SURPLUS_BOUNDS = 20, 21, 22
    CRASHES_ON_MAP_AS_ADDRESS = 20, 21, 22
    CRASHES_ON_INDEX_TYPE = 20, 21, 22
    NEEDS_DEVICE_FLAGS = 20, 21, 22  # the target triple alone does not make a device module
    FAILS_ON_REVERSED_CAST = 20, 21, 22
    FAILS_ON_LINEAR_AGGREGATE = (22,)

    # A later release may learn to handle these, so in one that is not listed the lints report them as infos.
    FAILS_ON_OPERAND_WIDTH = 20, 21, 22
    FAILS_ON_THREAD_COUNT_WIDTH = 21, 22  # in a device module
    FAILS_ON_DEVICE_NUMBER_WIDTH = (22,)  # of `omp.target_allocmem` and `omp.target_freemem`
    FAILS_ON_TILE_SIZE_TYPE = (22,)
    FAILS_ON_ATOMIC_TYPE = 20, 21, 22
    FAILS_ON_UPDATE_OPERANDS = 20, 21, 22  # the one op of an atomic update must use the old value, and only once
    NEEDS_BOTH_BOUNDS = 20, 21, 22
    KERNEL_NEEDS_SUBPROGRAM = 21, 22
    TILING_NEEDS_CONTROL = (22,)  # one induction variable for each tile size
    TILING_NEEDS_NARROW_SIZE = (22,)  # no wider than its induction variable

    # The IR may be right, so the lints report these only in these releases.
    TRIP_COUNT_ON_HOST = 21, 22  # it crashes unless the bounds of a kernel's loop are `host_eval` arguments
    SPMD_KERNELS = 21, 22  # every thread of such a kernel runs the ops around its loop
    NO_CONSTRUCTS_THAT_FLANG_LOWERS = 20, 21, 22  # `omp.loop`, `omp.workshare` and `omp.workdistribute`
    NO_REDUCTION_MODIFIERS = 20, 21, 22
    NEEDS_CONSTANT_TASKLOOP_STEP = (22,)
    ATOMIC_READ_CONVERTS = (20,)  # to the type of an `llvm.alloca` that is its destination
    NO_COLLAPSED_TASKLOOP = 20, 21, 22
    NO_PRIVATE_ON_DEFERRED_TARGET = (21,)
    NO_FIRSTPRIVATE_ON_TARGET = (20,)

    # The bundled passes write what LLVM 22 would, except where one of these holds.
    OMP_OFFLOADING_SECTION = (20,)  # offload entries go to `omp_offloading_entries`, not `llvm_offload_entries`
    DEVICE_GLOBALS_ARE_ORDINARY_MAPS = 20, 21  # a global that the device has a copy of gets no special treatment
    RECORDS_ARE_MAPPED_WHOLE = 20, 21  # and not as the gaps between the members that have maps of their own
    MAPPERS_IGNORE_THEIR_USER = 20, 21  # neither the construct nor a record's own map flags affect a mapper


class TranslationGap(NamedTuple):
    """A clause, or a whole op, that verifies but that `mlir-translate` has not implemented."""

    seen_in: tuple[int, ...]
    ops: str  # names without `omp.`, separated by spaces
    keyword: str = ""  # empty for the whole op
    field: str = ""  # the clause's operand group or attribute


TRANSLATION_GAPS = (
    TranslationGap((22,), "allocate_dir"),
    TranslationGap((20, 21), "taskloop"),
    TranslationGap((20,), "distribute cancel cancellation_point"),
    TranslationGap((20, 21, 22), "parallel teams sections single wsloop distribute", "allocate", "allocate_vars"),
    TranslationGap((20, 21, 22), "task taskgroup taskloop target", "allocate", "allocate_vars"),
    TranslationGap((20, 21, 22), "teams sections single", "private", "private_vars"),
    TranslationGap((20, 21, 22), "task taskloop target", "in_reduction", "in_reduction_vars"),
    TranslationGap((20, 21, 22), "taskgroup", "task_reduction", "task_reduction_vars"),
    TranslationGap((20, 21, 22), "taskloop", "reduction", "reduction_vars"),
    TranslationGap((20,), "teams simd", "reduction", "reduction_vars"),
    TranslationGap((20, 21, 22), "taskwait target_enter_data target_exit_data target_update", "depend", "depend_vars"),
    TranslationGap((20, 21, 22), "taskwait", "nowait", "nowait"),
    TranslationGap((20, 21, 22), "wsloop distribute", "order", "order"),
    TranslationGap((20, 21, 22), "ordered.region", "par_level_simd", "par_level_simd"),
    TranslationGap((20, 21, 22), "target", "ompx_bare", "bare"),
    TranslationGap((20, 21), "target", "device", "device"),
    TranslationGap((20, 21), "target", "is_device_ptr", "is_device_ptr_vars"),
    TranslationGap((20, 21), "wsloop simd", "linear", "linear_vars"),
    TranslationGap((20, 21), "distribute", "dist_schedule_chunk_size", "dist_schedule_chunk_size"),
    TranslationGap((20,), "simd", "nontemporal", "nontemporal_vars"),
)


def behaviours_of(release: int) -> frozenset[Behaviour]:
    """Returns the verifier behaviours of the nearest listed release, and the translation behaviours of this one."""
    listed = {number for behaviour in Verifies for number in behaviour.seen_in}
    nearest = min(listed, key=lambda number: abs(number - release))
    return frozenset(
        [behaviour for behaviour in Verifies if nearest in behaviour.seen_in]
        + [behaviour for behaviour in Translates if release in behaviour.seen_in]
    )


def translation_gaps_of(release: int) -> dict[str, list[TranslationGap]]:
    """Returns the gaps that were seen in this very release, by the name of the op."""
    gaps: dict[str, list[TranslationGap]] = {}
    for gap in TRANSLATION_GAPS:
        for name in gap.ops.split() if release in gap.seen_in else ():
            gaps.setdefault(f"omp.{name}", []).append(gap)
    return gaps
