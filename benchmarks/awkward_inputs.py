"""Valid modules, with the edits that an incremental analysis finds hardest."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.client import Change
from benchmarks.inputs import Input, openmp
from benchmarks.measuring import Effort, insertions, misspellings, places

_EDITS = 3
_PRIVATIZER = """\
  omp.private {type = firstprivate} @counter : i32 copy {
  ^bb0(%arg0: !fir.ref<i32>, %arg1: !fir.ref<i32>):
    %0 = fir.load %arg0 : !fir.ref<i32>
    hlfir.assign %0 to %arg1 : i32, !fir.ref<i32>
    omp.yield(%arg1 : !fir.ref<i32>)
  }
"""
_CONSTRUCT = """\
    %v{n} = fir.alloca i32 {{bindc_name = "v{n}", uniq_name = "_QFlongEv{n}"}}
    %d{n}:2 = hlfir.declare %v{n} {{uniq_name = "_QFlongEv{n}"}} : (!fir.ref<i32>) -> (!fir.ref<i32>, !fir.ref<i32>)
    omp.parallel private(@counter %d{n}#0 -> %arg1 : !fir.ref<i32>) {{
      %0 = fir.load %arg1 : !fir.ref<i32>
      %c{n}_i32 = arith.constant {n} : i32
      %1 = arith.addi %0, %c{n}_i32 : i32
      hlfir.assign %1 to %arg1 : i32, !fir.ref<i32>
      func.call @_QPconsume(%arg1) : (!fir.ref<i32>) -> ()
      omp.terminator
    }}
"""
_DESCRIPTOR = """\
  fir.global linkonce_odr @_QMkernelsE.dt.t{n} constant target : {type} {{
    %0 = fir.undefined {type}
    %c{n}_i64 = arith.constant {n} : i64
    %1 = fir.insert_value %0, %c{n}_i64, [0 : index] : ({type}, i64) -> {type}
    %2 = fir.insert_value %1, %c{n}_i64, [0 : index] : ({type}, i64) -> {type}
    fir.has_value %2 : {type}
  }}
"""


class Case(NamedTuple):
    input: Input
    edit: str
    changes: list[Change]  # each is made and undone
    breaks: bool = True


def _module(*ops: str) -> str:
    return f"module {{\n{_PRIVATIZER}  func.func private @_QPconsume(!fir.ref<i32>)\n{''.join(ops)}}}\n"


def _function(name: str, constructs: range) -> str:
    body = "".join(_CONSTRUCT.format(n=number) for number in constructs)
    return f"  func.func @_QP{name}() {{\n{body}    return\n  }}\n"


def long_function(lines: int) -> Input:
    return Input("One function", _module(_function("long", range(max(1, lines // _CONSTRUCT.count("\n"))))))


def shared_privatizer(users: int) -> Input:
    functions = (_function(f"user{number}", range(number, number + 1)) for number in range(users))
    return Input(f"A privatizer with {users:,} users", _module(*functions))


def descriptors(size: int) -> Input:
    """Globals like those that describe flang's derived types. Their longest lines have the type twice, in 20 KB."""
    member = (
        "!fir.box<!fir.ptr<!fir.array<?x!fir.type<_QMkernelsTvalue{genre:i8,padding:!fir.array<7xi8>,value:i64}>>>>"
    )
    members = ",".join(f"component{number}:{member}" for number in range(84))

    def descriptor(number: int) -> str:
        return _DESCRIPTOR.format(n=number, type=f"!fir.type<_QMkernelsTt{number}{{size:i64,{members}}}>")

    globals_ = map(descriptor, range(max(1, size // len(descriptor(0)))))
    return Input("Descriptors in 20 KB lines", _module(_function("user", range(1)), *globals_))


def unclosed_brace(effort: Effort) -> Case:
    function = long_function(effort.scaled(20_000))
    return Case(function, "Open a brace", insertions(function.text, r"omp\.parallel .*", " {", _EDITS))


def renamed_privatizer(effort: Effort) -> Case:
    shared = shared_privatizer(effort.scaled(1_000))
    return Case(shared, "Rename it", insertions(shared.text, r"omp\.private .*@", "x", _EDITS))


def cases(effort: Effort) -> Iterator[Case]:
    function = long_function(effort.scaled(20_000))
    yield Case(function, "Misspell a privatizer", misspellings(function.text, _EDITS))
    yield unclosed_brace(effort)

    usual = openmp(effort.lines)
    yield Case(usual, "Add a line at the top", [Change(0, 0, inserted="\n")] * _EDITS, breaks=False)
    yield Case(usual, "Open a brace", insertions(usual.text, r"omp\.parallel .*", " {", _EDITS))
    braces = places(usual.text, r"^  (?=\}\n  func\.func)", _EDITS)
    yield Case(usual, "Delete a function's last brace", [Change(*place, removed="}") for place in braces])
    quotes = places(usual.text, r'fir\.alloca .*uniq_name = "\w+', _EDITS)
    yield Case(usual, "Delete a closing quote", [Change(*place, removed='"') for place in quotes])

    shared = shared_privatizer(effort.scaled(1_000))
    yield renamed_privatizer(effort)
    yield Case(shared, "Misspell a value in it", insertions(shared.text, r"omp\.yield\(%arg", "9", _EDITS))

    long_lines = descriptors(effort.scaled(3 << 20))
    yield Case(long_lines, "Misspell a value in one", insertions(long_lines.text, r"insert_value %1", "9", _EDITS))
