"""Turns a parse failure into a message that says what was expected, and suggests the nearest keyword."""

from __future__ import annotations

from collections.abc import Sequence

from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.layout import Failure, Tokens
from omp_acc_lsp.syntax.tree import REGION_TOKEN, Node, ParseError
from omp_acc_lsp.text.phrases import did_you_mean, listed, nearest, quoted
from omp_acc_lsp.text.spans import Related

_MAX_KEYWORDS = 20
_KEYWORD_EXAMPLES = 4


def parse_error_of(failure: Failure, node: Node, text: str) -> ParseError:
    span = node.span_of(text, failure.tokens)
    name = node.span_of(text, Tokens(node.layout.name_token, node.layout.name_token + 1))
    related = (Related(name, f"in this {quoted(node.name)}"),) if "\n" in text[name.end : span.start] else ()
    if failure.message:
        return ParseError(span, failure.message, related)
    index = failure.tokens.first
    found = node.tokens[index] if index < len(node.tokens) else None
    if found and (misplaced := _misplaced_clause(found, index, node)):
        return ParseError(span, misplaced, related)
    message, suggestion = expectation(failure.expected, "{" if found is REGION_TOKEN else found)
    return ParseError(span, message, related, suggestion)


def expectation(expected: Sequence[str], found: str | None) -> tuple[str, str | None]:
    """Returns a message, and the expected keyword that `found` may be a typo for."""
    wanted = _alternatives(expected)
    if found is None:
        return f"expected {wanted} after this", None
    suggestion = nearest(found, filter(t.is_word, expected)) if t.is_word(found) else None
    return f"expected {wanted}, found {quoted(found)}{did_you_mean(suggestion)}", suggestion


def _alternatives(expected: Sequence[str]) -> str:
    """Lists what may come next. Of many keywords, such as all the calling conventions, only the first are named."""
    keywords = list(filter(t.is_word, expected))
    omitted = keywords[_KEYWORD_EXAMPLES:] if len(keywords) > _MAX_KEYWORDS else []
    named = [kind if " " in kind or kind[0] == "`" else quoted(kind) for kind in expected if kind not in omitted]
    return listed([*named, f"one of {len(omitted)} other keywords"] if omitted else named)


def _misplaced_clause(keyword: str, index: int, node: Node) -> str | None:
    """Explains why a clause that the op does have is not allowed at this position."""
    definition, clauses = node.layout.definition, node.layout.clauses
    if definition is None or keyword not in definition.clauses:
        return None
    earlier = [clause for clause in clauses if clause.tokens.stop <= index and clause.keyword in definition.clauses]
    if not earlier or all(clause.tokens.first != index for clause in clauses):
        return None
    if any(clause.keyword == keyword for clause in earlier):
        return f"{quoted(node.name)} has the clause {quoted(keyword)} twice"
    previous = earlier[-1]
    follows_clause = previous.tokens.stop == index or node.tokens[index - 1] is REGION_TOKEN
    return f"{quoted(keyword)} must come before {quoted(previous.keyword)}" if follows_clause else None
