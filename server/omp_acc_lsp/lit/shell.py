"""Cuts the text of a `RUN` line into pipelines, commands and words, as lit's shell does."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from omp_acc_lsp.text.phrases import quoted

Ending = Literal["success", "failure", "crash"]

_TOKEN = re.compile(
    r"""(?P<operator>[12]?>&[12]|&>|[12]?>>?|<(?![<(])|&&|\|\||;|\|(?!&))"""
    r"""|(?P<word>(?:[^\s'"\\|&;<>`$]++|\$(?!\()|'[^']*+'|"(?:[^"\\]|\\.)*+"|\\.)++)"""
    r"""|(?P<other>\|&|<<|<\(|\$\(|\S)"""
)
_QUOTING = re.compile(r"""'([^']*+)'|"((?:[^"\\]|\\.)*+)"|\\(.)""")
_ESCAPE_IN_QUOTES = re.compile(r'\\(["\\$`])')


class ShellError(Exception):
    """A `RUN` line cannot be parsed. The message is one line for the user."""


class Redirection(NamedTuple):
    operator: str
    file: str  # empty for `2>&1` and the like


@dataclass
class Command:
    words: list[str] = field(default_factory=list)
    redirections: list[Redirection] = field(default_factory=list)

    def without_not(self) -> tuple[Ending, list[str]]:
        """Returns how the program must end, which lit's `not` changes, and the words from the program on."""
        match self.words:
            case ["not", "--crash", _, *_]:
                return "crash", self.words[2:]
            case ["not", _, *_]:
                return "failure", self.words[1:]
        return "success", self.words


@dataclass
class Pipeline:
    commands: list[Command] = field(default_factory=lambda: [Command()])
    followed_by: str = ""  # `&&`, `||` or `;`, or nothing at the end of the line


def pipelines_of(line: str) -> list[Pipeline]:
    """Parses a `RUN` line, or raises `ShellError`."""
    pipelines = [Pipeline()]
    tokens = _tokens(line)
    for is_word, text in tokens:
        command = pipelines[-1].commands[-1]
        if is_word:
            command.words.append(text)
        elif text in ("&&", "||", ";"):
            pipelines[-1].followed_by = text
            pipelines.append(Pipeline())
        elif text == "|":
            pipelines[-1].commands.append(Command())
        elif ">&" in text:
            command.redirections.append(Redirection(text, ""))
        else:
            is_word, file = next(tokens, (False, ""))
            if not (is_word and file):
                raise ShellError(f"expected a file after {quoted(text)}")
            command.redirections.append(Redirection(text, file))
    if not all(command.words for pipeline in pipelines for command in pipeline.commands):
        raise ShellError("a command is missing before or after an operator such as `|` or `&&`")
    return pipelines


def _tokens(line: str) -> Iterator[tuple[bool, str]]:
    """Yields each token with whether it is a word."""
    for match in _TOKEN.finditer(line):
        if match["other"] in ("'", '"'):
            raise ShellError(f"a {quoted(match[0])} is not closed")
        if match["other"] == "\\":
            raise ShellError("it ends with `\\`, but no `RUN` line follows")
        if match["other"]:
            raise ShellError(f"{quoted(match[0])} needs a shell, and none is used")
        yield (True, _QUOTING.sub(_unquoted, match[0])) if match["word"] else (False, match[0])


def _unquoted(match: re.Match[str]) -> str:
    return match[1] or match[3] or _ESCAPE_IN_QUOTES.sub(r"\1", match[2] or "")
