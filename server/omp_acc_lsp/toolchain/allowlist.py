"""Decides whether a command of a `RUN` line may run. A test comes with whatever repository is opened.

LLVM's tools have thousands of flags, among them many that load code or write files. So what is allowed is listed,
and all else is refused.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from omp_acc_lsp.lit import split_file
from omp_acc_lsp.lit.shell import Command, Ending, Redirection
from omp_acc_lsp.syntax.suffixes import is_fortran_file
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.phrases import quoted, quoted_list
from omp_acc_lsp.toolchain import fortran_flags
from omp_acc_lsp.toolchain.catalog import passes_of
from omp_acc_lsp.toolchain.discovery import TOOL_NAMES, Tool, Toolchain, named_by
from omp_acc_lsp.toolchain.errors import ToolError
from omp_acc_lsp.toolchain.transforms import refuse_unsafe_passes

DEV_NULL = "/dev/null"

# A file is relative and has no `..`, so it is in the scratch folder. With `@`, LLVM would read flags from it.
_FILE = re.compile(r"\w[\w.+-]{0,200}(?:/\w[\w.+-]{0,200}){0,8}", re.ASCII)
_FLAG = re.compile(r"--?(?P<name>\w[\w-]*+)(?:=(?P<value>.*))?")
_DEFINITION = re.compile(r"-D[#@$\w%].*=.*")

_MLIR_FLAGS = (
    r"mlir-print-(?:debuginfo|local-scope|op-generic|op-on-diagnostic|assume-verified|skip-regions|unique-ssa-ids"
    r"|value-users|elementsattrs-with-hex-if-larger|ir-(?:after|before)(?:-all|-change|-failure)?|ir-module-scope)"
    r"|mlir-(?:disable-threading|pretty-debuginfo|use-nameloc-as-prefix|elide-[a-z-]+-if-larger|timing(?:-display)?"
    r"|pass-statistics(?:-display)?|disable-diagnostic-notes|diagnostic-verbosity-level)"
)
_DRIVER_FLAGS = (
    rf"{_MLIR_FLAGS}|allow-unregistered-dialect|split-input-file|output-split-marker"
    r"|verify-diagnostics|no-implicit-module"
)
_OPTIMIZER_FLAGS = (
    rf"{_DRIVER_FLAGS}|verify-(?:each|roundtrip)|emit-bytecode(?:-version)?|dump-pass-pipeline"
    r"|mlir-very-unsafe-disable-verifier-on-parsing|strict-fir-volatile-verifier"
)
_ALLOWED_FLAGS = {
    "mlir-opt": _OPTIMIZER_FLAGS,
    "fir-opt": _OPTIMIZER_FLAGS,
    "mlir-translate": rf"{_DRIVER_FLAGS}|mlir-to-(?:llvmir|cpp)|import-llvm|test-(?:to|import)-llvmir",
    "tco": rf"{_MLIR_FLAGS}|emit-fir|emit-final-mlir|target(?:-cpu|-features)?|tune-cpu|enable-aa|test-gen|O[0-3]",
    "FileCheck": (
        r"(?:check|comment)-prefix(?:es)?|implicit-check-not|match-full-lines|strict-whitespace|ignore-case|vv?"
        r"|allow-(?:empty|unused-prefixes|deprecated-dag-overlap)|enable-var-scope|dump-input(?:-context|-filter)?"
    ),
}
_PIPELINE_FLAGS = ("pass-pipeline", "p")
# Their value may be the next word.
_TAKES_VALUE = re.compile(
    r"o|p|pass-pipeline|input-file|(?:check|comment)-prefix(?:es)?|implicit-check-not|dump-input(?:-context|-filter)?"
    r"|target(?:-cpu|-features)?|tune-cpu|mlir-print-ir-(?:after|before)|mlir-[a-z-]+-if-larger"
)


class TestFile(NamedTuple):
    name: str  # in the scratch folder
    buffer: Buffer


class Copy(NamedTuple):
    """A file with a piece of the test."""

    text: str
    first_line: int  # of the test, from 0


@dataclass
class Step:
    """A command that may run."""

    tool: Tool
    expects: Ending
    redirections: list[Redirection]
    arguments: list[str] = field(default_factory=list)
    reads: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)
    parts: dict[str, Copy] = field(default_factory=dict)  # what `split-file` writes, for which no program runs


async def allowed_step(command: Command, toolchain: Toolchain, test: TestFile) -> Step:
    """Checks a command, running at most an optimizer's `--help`. Raises `ToolError`, which names what is refused."""
    expects, (program, *words) = command.without_not()
    if program == split_file.PROGRAM and not command.redirections:
        return _splitting(Step(Tool(program, Path(program)), expects, []), words, test)
    named = named_by(program)
    if named is None:
        allowed = quoted_list([*TOOL_NAMES, split_file.PROGRAM, "not"], "and")
        raise ToolError(f"{quoted(program)} is not run: only {allowed} are")
    name, release = named
    step = Step(replace(toolchain, release=release or toolchain.release).require(name), expects, command.redirections)
    for operator, file in command.redirections:
        if file:
            _note_file(file, step.reads if operator == "<" else step.writes)
    if name in ("flang", "bbc"):
        step.arguments = list(_fortran_arguments(words, step))
    else:
        step.arguments = [await _argument(word, step) for word in _with_values_joined(words)]
    return step


def _fortran_arguments(words: list[str], step: Step) -> Iterator[str]:
    """flang takes no `=` between these flags and their values, so each value is checked along with its flag."""
    is_frontend = step.tool.name == "flang" and words[:1] == ["-fc1"]
    is_driver = step.tool.name == "flang" and not is_frontend
    lowering = rf"{fortran_flags.LOWERING}|--?(?:{_MLIR_FLAGS})(?:=[\w,-]+)?"
    own = fortran_flags.FRONTEND if is_frontend else fortran_flags.DRIVER
    # These say what their next word may be.
    forwarders = {"-mmlir": lowering, "-mllvm": lowering, "-x": r"\w[\w-]*"}
    if is_driver:
        forwarders |= {"-Xflang": fortran_flags.FRONTEND, "-x": fortran_flags.LANGUAGES}
    if step.tool.name == "bbc":
        own, forwarders = f"{fortran_flags.BBC}|{lowering}", {}
    rest, stops_early = iter(words[is_frontend:]), False
    yield from words[:is_frontend]
    for word in rest:
        if use := fortran_flags.FILE_FLAGS.get(word):
            file, among = next(rest, ""), {"writes": step.writes, "reads": step.reads}.get(use, set())
            yield from (word, file if file == "-" else _note_file(file, among))
        elif word in forwarders or re.fullmatch(fortran_flags.VALUE_FLAGS, word):
            if not re.fullmatch(forwarders.get(word, r"\+?\w[\w.=+-]*|-\w+(?:\.\w+)?"), value := next(rest, "")):
                raise _not_harmless(f"{word} {value}", step.tool)
            yield from (word, value)
        elif not word.startswith("-"):
            yield _note_file(word, step.reads)
            if is_driver and not is_fortran_file(word):
                raise ToolError(f"{quoted(word)} is not Fortran, so {step.tool} might start another compiler for it")
        elif word == "-" or re.fullmatch(own, word):
            stops_early |= word in fortran_flags.DRIVER_ACTIONS
            yield word
        else:
            raise _not_harmless(word, step.tool)
    if is_driver and not stops_early:
        actions = quoted_list(fortran_flags.DRIVER_ACTIONS)
        raise ToolError(f"{step.tool} is run only with `-fc1`, {actions}, since it would start further programs")


def _not_harmless(word: str, tool: Tool, known: str = "a flag") -> ToolError:
    return ToolError(f"{quoted(word.partition('=')[0])} is not {known} of {tool} that is known to be harmless")


def _splitting(step: Step, words: list[str], test: TestFile) -> Step:
    """The real tool would write a part wherever its name says, so the parts are written here, with checked names."""
    operands = [word for word in words if word.lstrip("-") not in ("leading-lines", "no-leading-lines")]
    if len(operands) != 2 or operands[0] != test.name:
        raise ToolError(f"only {quoted(f'{split_file.PROGRAM} %s FOLDER')} is understood")
    keeps_lines = any(word.lstrip("-") == "leading-lines" for word in words)
    for name, _, span in split_file.parts_of(test.buffer.text):
        line = test.buffer.line_of(span.start)
        if (file := f"{operands[1]}/{name}") in step.parts:
            raise ToolError(f"two parts are named {quoted(name)}")
        text = test.buffer.text[slice(*span)]
        step.parts[_note_file(file, step.writes)] = Copy("\n" * line + text, 0) if keeps_lines else Copy(text, line)
    if not step.parts:
        raise ToolError("no line such as `//--- a.mlir` starts a part")
    step.arguments = words
    return step


def _with_values_joined(words: list[str]) -> Iterator[str]:
    """Joins each flag to its value, so that neither we nor the tool can take a value for a flag or a file."""
    rest = iter(words)
    for word in rest:
        flag = _FLAG.fullmatch(word)
        if word == "-D":
            yield word + next(rest, "")
        elif flag and flag["value"] is None and _TAKES_VALUE.fullmatch(flag["name"]):
            yield f"{word}={next(rest, '')}"
        else:
            yield word


async def _argument(word: str, step: Step) -> str:
    tool = step.tool
    if word == "-" or (tool.name == "FileCheck" and _DEFINITION.fullmatch(word)):
        return word
    if not word.startswith("-"):
        return _note_file(word, step.reads)
    flag = _FLAG.fullmatch(word)
    name, value = (flag["name"], flag["value"] or "") if flag else ("", "")
    if name == ("input-file" if tool.name == "FileCheck" else "o"):
        file = value if value == "-" else _note_file(value, step.writes if name == "o" else step.reads)
        return f"{word.partition('=')[0]}={file}"
    if re.fullmatch(_ALLOWED_FLAGS[tool.name], name):
        return word
    is_optimizer = tool.name.endswith("-opt")
    if is_optimizer:
        refuse_unsafe_passes(word)
        if name in _PIPELINE_FLAGS or name in await passes_of(tool):
            # Somebody's own pass may write to a file too.
            if "/" in value or "\\" in value:
                raise ToolError(f"{quoted(word)} is not passed on, since it seems to name a file")
            return word
    raise _not_harmless(word, tool, "a pass, nor a flag" if is_optimizer else "a flag")


def _note_file(file: str, among: set[str]) -> str:
    if file == DEV_NULL:
        return os.devnull
    if file.startswith("%"):
        raise ToolError(f"{quoted(file)} is not substituted here, since only its test suite defines it")
    if not _FILE.fullmatch(file):
        raise ToolError(f"{quoted(file)} is not a file in the scratch folder, as `%s` and `%t` are")
    among.add(file)
    return file
