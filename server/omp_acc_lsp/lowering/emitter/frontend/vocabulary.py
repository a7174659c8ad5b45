"""Lists the directives, and the clauses that each may have."""

from __future__ import annotations

COMPUTE = ("parallel", "serial", "kernels")
MODES = ("seq", "independent", "auto")
LEVELS = ("gang", "worker", "vector")
SIZES = ("num_gangs", "num_workers", "vector_length")
SHARING = ("private", "firstprivate", "reduction")
# On these, `device_type` is an attribute of the op and tags nothing.
DEVICE_CONTROL = ("init", "shutdown", "set")

_DATA = ("copy", "copyin", "copyout", "create", "no_create", "present", "deviceptr", "attach")
_QUEUED = ("async", "wait", "if")
_ON_LOOP = (*MODES, *LEVELS, "collapse", "tile")
_ON_COMPUTE = (*_DATA, *_QUEUED, "default", "device_type", "self")

# A directive needs at least one of these.
NEEDED = {
    "data": (*_DATA, "default"),
    "host_data": ("use_device",),
    "enter data": ("copyin", "create", "attach"),
    "exit data": ("copyout", "delete", "detach"),
    "update": ("host", "self", "device"),
    "set": ("default_async", "device_num", "device_type"),
}
CLAUSES: dict[str, tuple[str, ...]] = {
    "parallel": (*_ON_COMPUTE, *SIZES, *SHARING),
    "serial": (*_ON_COMPUTE, *SHARING),
    "kernels": (*_ON_COMPUTE, *SIZES),
    "loop": (*_ON_LOOP, "device_type", "private", "reduction"),
    "data": (*NEEDED["data"], *_QUEUED, "device_type"),
    "host_data": ("use_device", "if", "if_present"),
    "enter data": (*NEEDED["enter data"], *_QUEUED),
    "exit data": (*NEEDED["exit data"], *_QUEUED, "finalize"),
    "update": (*NEEDED["update"], *_QUEUED, "device_type", "if_present"),
    "init": ("device_type", "device_num", "if"),
    "shutdown": ("device_type", "device_num", "if"),
    "set": (*NEEDED["set"], "if"),
    "wait": ("async", "if"),
}
CLAUSES |= {f"{name} loop": (*CLAUSES[name], *CLAUSES["loop"]) for name in COMPUTE}
# The other directives, each with the clauses that only it has.
NOT_EMITTED = {
    "atomic": ("read", "write", "update", "capture"),
    "cache": (),
    "declare": ("device_resident", "link"),
    "routine": ("bind", "nohost"),
    "end": (),
}

AFTER_DEVICE_TYPE = ("async", "wait", *SIZES, *_ON_LOOP)
_LISTS = (*_DATA, *SHARING, "use_device", "delete", "detach", "host", "device")
ALIASES = {
    "dtype": "device_type",
    **{f"{prefix}{keyword}": keyword for prefix in ("p", "present_or_") for keyword in _DATA[:4]},
}
DEVICE_TYPES = {
    "*": "star",
    **{name: name for name in ("default", "host", "multicore", "nvidia", "radeon")},
    "acc_device_nvidia": "nvidia",
}
# The operators of both languages, each with the dialect's name for it.
REDUCTIONS = {
    "+": "add",
    "*": "mul",
    "max": "max",
    "min": "min",
    "&": "iand",
    "|": "ior",
    "^": "xor",
    "&&": "land",
    "||": "lor",
    "iand": "iand",
    "ior": "ior",
    "ieor": "xor",
    ".and.": "land",
    ".or.": "lor",
    ".eqv.": "eqv",
    ".neqv.": "neqv",
}
LOGICAL_REDUCTIONS = ("land", "lor", "eqv", "neqv")


def lists_variables(keyword: str, directive: str) -> bool:
    return keyword in _LISTS or (keyword, directive) == ("self", "update")
