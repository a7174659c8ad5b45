"""Pathological inputs, at sizes that would expose deep recursion or quadratic time."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from benchmarks.inputs import Input
from benchmarks.measuring import Effort


def _function(body: str) -> str:
    return f"func.func @f(%x: i32) {{\n{body}\nreturn\n}}\n"


def _attribute(value: str) -> str:
    return _function(f"omp.barrier {{a = {value}}}")


def _nesting(effort: Effort) -> Iterator[Input]:
    n = effort.scaled(10_000)
    yield Input(f"{n:,} nested regions", _function("omp.parallel {\n" * n + "omp.terminator\n}\n" * n))
    yield Input(f"{n:,} nested modules", "module {\n" * n + "}\n" * n)
    yield Input(f"{n:,} unclosed functions", "func.func @f() {\n" * n)
    n = effort.scaled(100_000)
    yield Input(f"{n:,} nested parentheses", _function("omp.flush" + "(" * n + ")" * n))
    yield Input(f"{n:,} nested arrays", _attribute("[" * n + "]" * n))
    yield Input(f"{n:,} nested types", _function("omp.flush(%x : " + "tuple<" * n + "i32" + ">" * n + ")"))
    yield Input(f"{n:,} unclosed types", _function("omp.flush(%x : " + "tuple<" * n))
    yield Input(f"{n:,} unclosed braces", "{" * n)


def _aliases_and_counts(effort: Effort) -> Iterator[Input]:
    cycles = "#a = #b\n#b = [#a, #a]\n!a = tuple<!b>\n!b = tuple<!a, !a>\n"
    yield Input("Alias cycles", cycles + _function("omp.flush(%x : !a) {a = #a}"))
    doubling = "!t0 = i32\n" + "".join(f"!t{n + 1} = tuple<!t{n}, !t{n}>\n" for n in range(64))
    yield Input("64 aliases that each double", doubling + _function("omp.flush(%x : !t64)"))
    n = effort.scaled(10_000)
    chain = "!t0 = i64\n" + "".join(f"!t{index + 1} = !t{index}\n" for index in range(n))
    yield Input(f"A chain of {n:,} aliases", chain + _function(f"omp.flush(%x : !t{n})"))
    counts = (99_999, 2**31, 2**64, "9" * 5_000)
    results = "".join(f'%r{index}:{count} = "a.b"() : () -> ()\n' for index, count in enumerate(counts))
    yield Input("Absurd result counts", _function(results + f"omp.flush(%r0#{'9' * 5_000} : i32)"))


def _long_lines(effort: Effort) -> Iterator[Input]:
    n = effort.scaled(500_000)
    yield Input(f'{n:,} times `"\\`', _attribute('"\\' * n))
    yield Input("A line of junk", "".join(Random(0).choices('ab1 %@#!^$;:,=-."(){}<>[]', k=effort.scaled(10 << 20))))
    yield Input("A line of words", "a b $ ; " * effort.scaled(10 << 17))
    yield Input("A valid line of numbers", _attribute("[" + "1234567, " * effort.scaled(117_000) + "0]"))
    yield Input("A valid line of spaces", _function(" " * effort.scaled(1 << 20) + "omp.barrier"))
    n = effort.scaled(30_000)
    yield Input(f"{n:,} valid ops on a line", _function("omp.barrier " * n))


def many_errors(effort: Effort) -> Iterator[Input]:
    n = effort.scaled(50_000)
    yield Input(f"{n:,} misspelt ops", _function("omp.barier\n" * n))
    yield Input(f"{n:,} unknown ops at the top", "omp.oops\n" * n)
    distinct = [f"omp.oops{index}\n" for index in range(n)]
    yield Input(f"{n:,} distinct unknown ops at the top", "".join(distinct))
    yield Input(f"{n:,} distinct unknown ops in a function", _function("".join(distinct)))
    functions = (f"func.func @f{index}() {{\n{op}return\n}}\n" for index, op in enumerate(distinct))
    yield Input(f"{n:,} functions with an unknown op", "".join(functions))
    yield Input(f"{n:,} undefined values", _function("".join(f"omp.flush(%v{index} : i32)\n" for index in range(n))))
    yield Input(f"{n:,} stray braces", "}\n" * n)
    n = effort.scaled(5_000)
    declarations = "".join(f"llvm.func @_QMmodulePfunction{index}()\n" for index in range(n))
    calls = "".join(f"llvm.call @_QMmodulePfnuction{index}() : () -> ()\n" for index in range(n))
    yield Input(f"{n:,} misspelt callees", declarations + _function(calls))


def _bytecode(effort: Effort) -> Iterator[Input]:
    # As an editor decodes it: the magic number, the producer, and bytes of any kind.
    bytecode = b"ML\xefR\rMLIR22.1.8\x00" + Random(0).randbytes(effort.scaled(1 << 20))
    yield Input("Bytecode", bytecode.decode(errors="replace"))


def bad_inputs(effort: Effort) -> Iterator[Input]:
    for group in (_nesting, _aliases_and_counts, _long_lines, many_errors, _bytecode):
        yield from group(effort)
