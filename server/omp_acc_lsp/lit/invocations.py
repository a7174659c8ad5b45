"""Finds the commands of a test that parse its MLIR, and what their flags say."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from omp_acc_lsp.lit import split_file
from omp_acc_lsp.lit.directives import RunLine
from omp_acc_lsp.lit.shell import Command, Pipeline, ShellError, pipelines_of

_VERSION = r"(?:-[0-9]+)?"
_OPTIMIZER = re.compile(rf"(?:mlir|fir)-opt{_VERSION}")
# These are built on MLIR's drivers, and so split and verify only if a flag says so.
_MLIR_TOOL = re.compile(rf"(?:[\w-]+-(?:opt|translate)|mlir-(?:cpu-)?runner|tco){_VERSION}")
# These hand the text on, perhaps changed.
_FILTER = re.compile(rf"cat|cp|sed|grep|head|tail|tr|awk|tee|{split_file.PROGRAM}{_VERSION}")
_UTILITY = re.compile(rf"FileCheck{_VERSION}|rm|mkdir|cd|touch|echo|diff|cmp|count|wc|export|true")
_WRAPPER = re.compile(r"not|!|--crash|env|\w+=.*")
_PATH_SUBSTITUTION = re.compile(r"%[/:]?[stSTp](?![A-Za-z_])")
_SOURCE = re.compile(r"%[/:]?s(?![A-Za-z_])")
_FLAG = re.compile(r"--?(\w[\w-]*)(?:=(.*))?")
# Any other flag may be a pass.
_PASSIVE_FLAG = re.compile(
    r"verify-[\w-]+|split-input-file|allow-unregistered-dialect|mlir-print-[\w-]+|mlir-disable-threading|o"
)


class Invocation(NamedTuple):
    """One run of a tool in a test. The default values describe a run about which nothing is known."""

    program: str = ""
    flags: Mapping[str, str] = {}
    files: tuple[str, ...] = ()  # the words of its pipeline so far, any of which may name what it reads
    is_understood: bool = False  # no wrapper or substitution can hide a flag
    is_filtered: bool = False  # it reads what a program such as `sed` has made of the text
    may_fail: bool = False  # it comes after `not` or before `||`

    @property
    def split_marker(self) -> str | None:
        marker = self.flags.get("split-input-file")
        return "// -----" if marker == "" else marker

    @property
    def verifies_diagnostics(self) -> bool:
        return "verify-diagnostics" in self.flags

    @property
    def tolerates_errors(self) -> bool:
        return self.may_fail or self.flags.get("verify-diagnostics") == "only-expected"

    @property
    def runs_verifier(self) -> bool:
        return self.is_understood and not any("disable-verifier" in flag for flag in self.flags)

    @property
    def runs_no_pass(self) -> bool:
        is_optimizer = self.is_understood and _OPTIMIZER.fullmatch(self.program)
        return bool(is_optimizer) and all(map(_PASSIVE_FLAG.fullmatch, self.flags))

    @property
    def parses_mlir(self) -> bool:
        imports = any(flag.startswith(("import-", "deserialize-")) for flag in self.flags)
        return bool(_MLIR_TOOL.fullmatch(self.program)) and not imports

    @property
    def reads_source(self) -> bool:
        return any(map(_SOURCE.search, self.files))

    def reads_part(self, name: str) -> bool:
        return any(f"/{file}".endswith(f"/{name}") for file in self.files)


def invocations_in(run_lines: Sequence[RunLine]) -> tuple[tuple[Invocation, ...], bool]:
    """Returns the runs of tools, and whether `split-file` cuts the test into parts."""
    found: list[Invocation] = []
    copiers: set[str] = set()  # the filters that have written the text, or some of it, to other files
    for pipeline in _pipelines(run_lines):
        if pipeline is None:
            found.append(Invocation())
            continue
        files: list[str] = []
        filters: set[str] = set()
        for command in pipeline.commands:
            program, arguments, is_negated = unwrapped(command)
            if _UTILITY.fullmatch(program):
                break
            files += [*arguments, *(file for operator, file in command.redirections if operator == "<")]
            if _FILTER.fullmatch(program):
                filters.add(re.sub(rf"{_VERSION}$", "", program))
                continue
            is_understood = bool(_MLIR_TOOL.fullmatch(program)) and not any(map(may_hide_flags, arguments))
            reads_source = any(map(_SOURCE.search, files))
            if reads_source or copiers or not is_understood:
                flags = {flag[1]: flag[2] or "" for flag in map(_FLAG.fullmatch, arguments) if flag}
                is_filtered = bool((filters if reads_source else filters | copiers) - {"cat", split_file.PROGRAM})
                may_fail = is_negated or pipeline.followed_by == "||"
                found.append(Invocation(program, flags, tuple(files), is_understood, is_filtered, may_fail))
            # What comes later in the pipeline reads this tool's output, which has none of the comments.
            break
        else:
            copiers |= filters if any(map(_SOURCE.search, files)) else set()
    return tuple(found), split_file.PROGRAM in copiers


def _pipelines(run_lines: Sequence[RunLine]) -> Iterator[Pipeline | None]:
    """Yields None for a line that cannot be read."""
    for run_line in run_lines:
        try:
            yield from pipelines_of(run_line.command)
        except ShellError:
            yield None


def unwrapped(command: Command) -> tuple[str, list[str], bool]:
    """Returns the program behind any `env`, `not` and `!`, its arguments, and whether it is to fail."""
    words, is_negated = command.words, False
    while len(words) > 1 and _WRAPPER.fullmatch(words[0]):
        is_negated ^= words[0] in ("not", "!")
        words = words[1:]
    return re.split(r"[/%]", words[0])[-1], words[1:], is_negated


def may_hide_flags(word: str) -> bool:
    return word.startswith(("%", "@", "$")) and not _PATH_SUBSTITUTION.match(word)
