"""Finds the omp and acc ops that a pattern names, and the clauses after them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from omp_acc_lsp.lit.filecheck.options import FileCheckRun
from omp_acc_lsp.lit.filecheck.patterns import parse_pattern
from omp_acc_lsp.lit.filecheck.pieces import Text
from omp_acc_lsp.lit.invocations import unwrapped
from omp_acc_lsp.text.spans import Span

ANYTHING = "\0"  # stands for each character of a regular expression or a variable

_MOST_OPS = 8  # in one pattern
_OP = re.compile(r"""(?:(?<![\w.#!@%^$"'<-])|(?<=")(?=[\w.]+"\())(?:omp|acc)\.[\w.]*+(?![ \t]*=[^=])""")
_TOKEN = re.compile(r"""(?<=[ \t)])[A-Za-z_]\w*+(?![.<])|->|[(\[<{}>\])]|[:="]""")
_ARGUMENT = re.compile(r"[A-Za-z_]\w*+(?![.<(=])")

_PRINTS_MLIR = re.compile(r"(?:[\w-]+-opt|bbc)(?:-[0-9]+)?")
_MLIR_FLAG = re.compile(r"--?emit-(?:fir|hlfir|mlir|cir|final-mlir)")


class Mention(NamedTuple):
    span: Span
    text: str
    is_whole: bool  # the pattern shows where the word ends, so it cannot match the start of a longer one
    op: str = ""  # for a clause, the op before it
    has_parentheses: bool = False
    is_argument: bool = False  # it is the first word in the parentheses of a clause


def plain_text(pattern: str, *, is_literal: bool) -> str:
    """Returns the pattern with `ANYTHING` in the place of all that is not text."""
    pieces = parse_pattern(pattern, is_literal=is_literal).pieces
    text = "".join(one.text if isinstance(one, Text) else ANYTHING * (one.span.end - one.span.start) for one in pieces)
    return text.ljust(len(pattern), ANYTHING)


@lru_cache(100_000)
def mentions_in(pattern: str, is_literal: bool) -> tuple[Mention, ...]:
    if "omp." not in pattern and "acc." not in pattern:
        return ()
    text = plain_text(pattern, is_literal=is_literal)
    ops = list(islice(_OP.finditer(text), _MOST_OPS))
    found: list[Mention] = []
    for op, following in zip(ops, [*ops[1:], None], strict=False):
        found.append(_mention(op))
        found += _clauses(text, op, following.start() if following else len(text))
    return tuple(found)


def _mention(word: re.Match[str], op: str = "") -> Mention:
    after = word.string[word.end() : word.end() + 1]
    return Mention(Span(*word.span()), word[0], after not in ("", ANYTHING), op, after == "(")


def _clauses(text: str, op: re.Match[str], end: int) -> Iterator[Mention]:
    """Yields the words outside brackets, and their keywords, up to the op's types, attributes or region."""
    depth = 0
    for token in _TOKEN.finditer(text, op.end(), end):
        if token[0] in "([<{":
            if token[0] == "{" and not depth:
                return
            depth += 1
        elif token[0] in ")]>}":
            depth -= 1
        elif not depth and token[0] in (":", "->", "=", '"'):
            return
        elif not depth:
            yield _mention(token, op[0])
            if argument := _ARGUMENT.match(text, token.end() + 1) if text.startswith("(", token.end()) else None:
                yield _mention(argument, op[0])._replace(is_argument=True)
        if depth < 0:
            return


def prints_mlir(run: FileCheckRun, commands: str) -> bool:
    """Returns whether FileCheck reads MLIR, and not LLVM IR, whose labels look like ops, or anything unknown.

    `commands` are all those of the test, one of which has written the input if it does not come through a pipe.
    """
    if not run.upstream:
        return "-opt " in commands and not re.search(r"translate|-emit-(?:llvm|obj)|tco|flang|clang|\bsed\b", commands)
    program, arguments, is_negated = unwrapped(run.upstream[-1])
    return not is_negated and bool(_PRINTS_MLIR.fullmatch(program) or any(map(_MLIR_FLAG.fullmatch, arguments)))
