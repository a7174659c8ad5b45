"""The limits on how much input is parsed. `docs/limits.md` lists them."""

from __future__ import annotations

from itertools import islice

from omp_acc_grammar.definitions import OPEN_DIALECTS
from omp_acc_grammar.registry import Registry
from omp_acc_lsp.syntax.tokens import TOKEN
from omp_acc_lsp.syntax.tree import ParseError
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Span, Unchanged

MAX_CHARACTERS = 200_000_000
MAX_LINES = 3_000_000
MAX_TOKENS_ON_LINE = 300_000
MAX_NESTED_REGIONS = 128
MAX_SYNTAX_ERRORS = 5_000  # in one chunk; a text with more is hardly MLIR

# These are the ways in which editors decode the magic number of bytecode.
_BYTECODE_STARTS = ("ML\ufffdR", "ML\xefR", "ML\udcefR", "ML?R")
BYTECODE = "this is MLIR bytecode; `mlir-opt` prints it as text"


def is_unknown_op(name: str, registry: Registry) -> bool:
    """Returns whether the name is missing from a dialect whose table is certain to be complete."""
    dialect = name.partition(".")[0]
    return name not in registry.table.ops and dialect in registry.exact_dialects and dialect not in OPEN_DIALECTS


def past_limit(span: Span, message: str) -> ParseError:
    return ParseError(span, message, code="limit-exceeded")


def refusal(buffer: Buffer, known_good: Unchanged) -> ParseError | None:
    """Returns the reason why the text is not parsed at all, if there is one."""
    length, first = buffer.length, Span(0, 1)
    if buffer.slice(0, len(_BYTECODE_STARTS[0])).startswith(_BYTECODE_STARTS):
        return ParseError(Span(0, len(_BYTECODE_STARTS[0])), BYTECODE)
    if length > MAX_CHARACTERS:
        return past_limit(first, f"the file has more than {MAX_CHARACTERS:,} characters, so it is not checked")
    if length > MAX_LINES and buffer.line_count > MAX_LINES:
        return past_limit(first, f"the file has more than {MAX_LINES:,} lines, so it is not checked")
    # A line with that many tokens is longer than this step.
    offsets = [*range(known_good.head, length - known_good.tail, MAX_TOKENS_ON_LINE), length - known_good.tail]
    for line in sorted(set(map(buffer.line_of, offsets))) if length > MAX_TOKENS_ON_LINE else ():
        start, end = buffer.line_span(line)
        if end - start > MAX_TOKENS_ON_LINE and any(
            islice(TOKEN.finditer(buffer.line(line)), MAX_TOKENS_ON_LINE, None)
        ):
            message = f"this line has more than {MAX_TOKENS_ON_LINE:,} tokens, so the file is not checked"
            return past_limit(Span(start, start + 1), message)
    return None
