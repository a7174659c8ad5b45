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
_WRITER = re.compile(r"-opt |translate|tco|bbc|flang|clang|\b(?:sed|llc|opt)\b")
_MLIR_FLAG = re.compile(r"--?emit-(?:fir|hlfir|mlir|cir|final-mlir)")


class Mention(NamedTuple):
    span: Span
    text: str
    is_whole: bool  # the pattern shows where the word ends, so it cannot match the start of a longer one
    op: str = ""  # for a clause, the op before it
    has_parentheses: bool = False
    is_argument: bool = False  # it is the first word in the parentheses of a clause
    is_continued: bool = False  # its op is in an earlier directive, so it may be anywhere in that op


def plain_text(pattern: str, *, is_literal: bool) -> str:
    """Returns the pattern with `ANYTHING` in the place of all that is not text."""
    pieces = parse_pattern(pattern, is_literal=is_literal).pieces
    text = "".join(one.text if isinstance(one, Text) else ANYTHING * (one.span.end - one.span.start) for one in pieces)
    return text.ljust(len(pattern), ANYTHING)


@lru_cache(100_000)
def mentions_in(pattern: str, is_literal: bool, continued_op: str = "") -> tuple[Mention, ...]:
    """Finds the ops and clauses in a pattern. `continued_op` is the op whose line a `SAME` continues."""
    if not continued_op and "omp." not in pattern and "acc." not in pattern:
        return ()
    text = plain_text(pattern, is_literal=is_literal)
    ops = list(islice(_OP.finditer(text), _MOST_OPS))
    clauses = _clauses(f" {text}", continued_op, 0, (ops[0].start() if ops else len(text)) + 1) if continued_op else ()
    found = [one._replace(span=one.span.shifted(-1), is_continued=True) for one in clauses]
    for op, following in zip(ops, [*ops[1:], None], strict=False):
        found.append(_mention(op))
        found += _clauses(text, op[0], op.end(), following.start() if following else len(text))
    return tuple(found)


def last_op(pattern: str, is_literal: bool) -> str:
    return next((one.text for one in reversed(mentions_in(pattern, is_literal)) if not one.op), "")


def _mention(word: re.Match[str], op: str = "") -> Mention:
    after = word.string[word.end() : word.end() + 1]
    return Mention(Span(*word.span()), word[0], after not in ("", ANYTHING), op, after == "(")


def _clauses(text: str, op: str, start: int, end: int) -> Iterator[Mention]:
    """Yields the words outside brackets, and their keywords, up to the op's types, attributes or region."""
    depth = 0
    for token in _TOKEN.finditer(text, start, end):
        if token[0] in "([<{":
            if token[0] == "{" and not depth:
                return
            depth += 1
        elif token[0] in ")]>}":
            depth -= 1
        elif not depth and token[0] in (":", "->", "=", '"'):
            return
        elif not depth:
            yield _mention(token, op)
            if argument := _ARGUMENT.match(text, token.end() + 1) if text.startswith("(", token.end()) else None:
                yield _mention(argument, op)._replace(is_argument=True)
        if depth < 0:
            return


def prints_mlir(run: FileCheckRun, commands: str) -> bool:
    """Returns whether FileCheck reads MLIR, and not LLVM IR, whose labels look like ops, or anything unknown.

    `commands` are all those of the test, one of which has written the input if it does not come through a pipe.
    """
    upstream = [one for one in map(unwrapped, run.upstream) if one[0] not in ("tee", "cat")]
    if not upstream:
        writers = [one for one in re.split(r"[\n|&;]", commands) if _WRITER.search(one)]
        return bool(writers) and all("-opt " in one or _MLIR_FLAG.search(one) for one in writers)
    program, arguments, is_negated = upstream[-1]
    return not is_negated and bool(_PRINTS_MLIR.fullmatch(program) or any(map(_MLIR_FLAG.fullmatch, arguments)))
