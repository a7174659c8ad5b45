"""Finds the runs of FileCheck in a test's `RUN` lines, and reads their flags."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from omp_acc_lsp.lit.directives import RunLine
from omp_acc_lsp.lit.invocations import may_hide_flags, unwrapped
from omp_acc_lsp.lit.shell import Command, ShellError, pipelines_of

DEFAULT_PREFIX = "CHECK"

_PROGRAM = re.compile(r"FileCheck(?:-[0-9]+)?(?:\.exe)?")
_SOURCE = re.compile(r"%/?s")
# Such a command is run as it is, or not at all.
_CONDITIONAL = re.compile(r"^%if [^%]*%\{((?:(?!%[{}]).)*)%\}$")
_FLAG = re.compile(r"--?([\w-]+)(?:=(.*))?", re.DOTALL)
# The value of such a flag may also be the next word.
_VALUE_FLAGS = (
    *("check-prefix", "check-prefixes", "comment-prefixes", "implicit-check-not", "input-file"),
    *("dump-input", "dump-input-context", "dump-input-filter"),
)
_SWITCHES = (
    *("allow-deprecated-dag-overlap", "allow-empty", "allow-unused-prefixes", "color", "enable-var-scope"),
    *("ignore-case", "match-full-lines", "strict-whitespace", "v", "vv"),
)
FLAGS = (*_VALUE_FLAGS, *_SWITCHES)


class Options(NamedTuple):
    """The flags of one run of FileCheck."""

    given_prefixes: tuple[str, ...] = ()
    comment_prefixes: tuple[str, ...] = ("COM", "RUN")
    definitions: tuple[str, ...] = ()  # what follows each `-D`: `NAME=text`, or `#NAME=expression`
    implicit_nots: tuple[str, ...] = ()
    switches: frozenset[str] = frozenset()  # such as `enable-var-scope`
    unknown_flags: tuple[str, ...] = ()  # as they are written

    @property
    def prefixes(self) -> tuple[str, ...]:
        return self.given_prefixes or (DEFAULT_PREFIX,)


class FileCheckRun(NamedTuple):
    run_line: RunLine
    options: Options
    arguments: tuple[str, ...]
    upstream: tuple[Command, ...]  # the commands before it in its pipeline
    reads_test: bool  # it takes its directives from `%s`
    is_understood: bool  # no substitution can hide a flag or a prefix
    may_fail: bool  # it comes after `not` or before `||`
    files: tuple[str, ...] = ()  # the arguments that are not flags


def filecheck_runs(run_lines: Sequence[RunLine]) -> Iterator[FileCheckRun]:
    """Yields the runs in order. A line that needs a real shell is left out."""
    for run_line in run_lines:
        try:
            pipelines = pipelines_of(_CONDITIONAL.sub(r"\1", run_line.command))
        except ShellError:
            continue
        for pipeline in pipelines:
            for index, command in enumerate(pipeline.commands):
                program, arguments, is_negated = unwrapped(command)
                if not _PROGRAM.fullmatch(program):
                    continue
                options, files = read_options(arguments)
                names = (*options.prefixes, *options.comment_prefixes, *options.unknown_flags)
                hides = any(map(may_hide_flags, files)) or any("%" in name or "$" in name for name in names)
                # A test suite may define `%FileCheck` with flags of its own.
                hides |= f"%{program}" in command.words
                yield FileCheckRun(
                    run_line,
                    options,
                    tuple(arguments),
                    tuple(pipeline.commands[:index]),
                    reads_test=any(map(_SOURCE.fullmatch, files)),
                    is_understood=not hides,
                    may_fail=is_negated or pipeline.followed_by == "||",
                    files=tuple(files),
                )


def read_options(arguments: Sequence[str]) -> tuple[Options, list[str]]:
    """Returns the options, and the arguments that are not flags."""
    values: dict[str, list[str]] = {name: [] for name in _VALUE_FLAGS}
    definitions, unknown, files = [], [], []
    switches: set[str] = set()
    words = iter(arguments)
    for word in words:
        flag = _FLAG.fullmatch(word)
        if word.startswith(("-D", "--D")):
            definitions.append(word.partition("D")[2])
        elif flag and flag[1] in _VALUE_FLAGS:
            name = "check-prefixes" if flag[1] == "check-prefix" else flag[1]
            values[name].append(next(words, "") if flag[2] is None else flag[2])
        elif flag and flag[1] in _SWITCHES:
            is_off = (flag[2] or "").lower() in ("false", "0")
            switches = switches - {flag[1]} if is_off else switches | {flag[1]}
        elif word.startswith("-") and word.strip("-"):
            unknown.append(word)
        else:
            files.append(word)
    checks, comments = (
        tuple(prefix for value in values[name] for prefix in value.split(","))
        for name in ("check-prefixes", "comment-prefixes")
    )
    options = Options(
        checks,
        comments or Options().comment_prefixes,
        tuple(definitions),
        tuple(values["implicit-check-not"]),
        frozenset(switches),
        tuple(unknown),
    )
    return options, files
