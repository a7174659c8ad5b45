"""Reorders, merges and removes the clauses of an op that could not be parsed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache

from omp_acc_grammar import elements as el
from omp_acc_grammar.definitions import Definition
from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.rewrite.editing import Change, append, remove_clause
from omp_acc_lsp.rules.findings import Fix, safe_if
from omp_acc_lsp.rules.fixes.token_lists import TokenView
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.formats.layout import Clause, Tokens
from omp_acc_lsp.syntax.formats.shapes import shapes_of
from omp_acc_lsp.syntax.tree import REGION_TOKEN
from omp_acc_lsp.text.phrases import quoted

# A candidate is a list of the op's own tokens, by their indices, and of new ones.
Candidate = Sequence[int | str]


def clause_fixes(op: Op) -> list[Fix]:
    """Returns fixes for an op whose parsing stopped at the keyword of a clause."""
    definition, failure = op.node.layout.definition, op.node.layout.failure
    if definition is None or failure is None or not definition.is_omp_or_acc:
        return []
    clauses = list(_with_regions(op, definition))
    failing = next((clause for clause in clauses if clause.tokens.first == failure.tokens.first), None)
    if failing is None:
        return []
    if earlier := next((c for c in clauses[: clauses.index(failing)] if c.keyword == failing.keyword), None):
        return list(_for_duplicate(op, earlier, failing))
    if failing.keyword in definition.clauses and (reordered := _reorder(op, definition, clauses)):
        return [reordered]
    title = f"Remove {quoted(failing.keyword)}"
    return [Fix.guess(title, change) for change in _drop(op, failing, may_leave_errors=True)]


def _with_regions(op: Op, definition: Definition) -> Iterator[Clause]:
    """Yields the op's clauses. One such as `init` includes the region after it."""
    keywords = {slot.clause for slot in definition.regions.values()}
    for keyword, (first, stop) in op.node.layout.clauses:
        has_region = keyword in keywords and op.node.tokens[stop : stop + 1] == (REGION_TOKEN,)
        yield Clause(keyword, Tokens(first, stop + has_region))


def _stops_at(op: Op, candidate: Candidate) -> int | None:
    """Returns the index of the token at which parsing `candidate` fails, or None if it parses."""
    tokens = [op.node.tokens[item] if isinstance(item, int) else item for item in candidate]
    shape = tuple(t.REGION if token is REGION_TOKEN else t.kind_of(token) for token in tokens)
    failure = shapes_of(op.context.registry).read_op(shape).failure
    return None if failure is None else failure.tokens.first


def _without(op: Op, clause: Clause) -> list[int | str]:
    return [*range(clause.tokens.first), *range(clause.tokens.stop, len(op.node.tokens))]


def _drop(op: Op, clause: Clause, *, may_leave_errors: bool = False) -> Iterator[Change]:
    """Removes the clause if the op then parses. With `may_leave_errors`, parsing may still stop at a later clause."""
    stop, (first, end) = _stops_at(op, _without(op, clause)), clause.tokens
    later = {other.tokens.first - (end - first) for other in op.node.layout.clauses if other.tokens.first >= end}
    if stop is None or (may_leave_errors and stop in later):
        yield remove_clause(TokenView(op).place(first, end))


def _for_duplicate(op: Op, first: Clause, second: Clause) -> Iterator[Fix]:
    name = quoted(first.keyword)
    one, other = (op.node.tokens[slice(*clause.tokens)] for clause in (first, second))
    if one == other and REGION_TOKEN not in one:
        for change in _drop(op, second, may_leave_errors=True):
            yield Fix(f"Remove the repeated {name}", [change], safe_if(_stops_at(op, _without(op, second)) is None))
        return
    if merged := _merge(op, first, second):
        yield Fix.guess(f"Merge the two {name} clauses", *merged)
    for word, clause in (("second", second), ("first", first)):
        yield from (Fix.guess(f"Remove the {word} {name}", change) for change in _drop(op, clause))


def _merge(op: Op, first: Clause, second: Clause) -> list[Change]:
    written = TokenView(op)
    if any(written.tokens[clause.tokens.stop - 1] != ")" for clause in (first, second)):
        return []
    ours, theirs = (written.inside(clause.tokens.first + 1) for clause in (first, second))
    # A clause lists its entries whole, or else all its values and then all their types.
    ways = [[(ours, theirs)], list(zip(written.halves(ours) or (), written.halves(theirs) or (), strict=False))]
    for pairs in filter(None, ways):
        candidate = _without(op, second)
        for kept, moved in reversed(pairs):
            candidate[kept.stop : kept.stop] = [",", *range(*moved)]
        if _stops_at(op, candidate) is None:
            additions = [append(written.place(*kept), f", {written.text(moved)}") for kept, moved in pairs]
            return [*additions, remove_clause(written.place(*second.tokens))]
    return []


def _reorder(op: Op, definition: Definition, clauses: Sequence[Clause]) -> Fix | None:
    ranks = clause_ranks(definition)
    slots = [clause for clause in clauses if clause.keyword in definition.clauses and clause.keyword in ranks]
    moves = list(zip(slots, sorted(slots, key=lambda clause: ranks[clause.keyword]), strict=True))
    candidate: list[int | str] = list(range(len(op.node.tokens)))
    for slot, clause in reversed(moves):
        candidate[slice(*slot.tokens)] = range(*clause.tokens)
    if _stops_at(op, candidate) is not None:
        return None
    written = TokenView(op)
    changes = (Change(written.place(*slot.tokens), written.text(new.tokens)) for slot, new in moves if slot != new)
    return Fix.safe("Put the clauses in order", *changes)


@cache
def clause_ranks(definition: Definition) -> dict[str, int]:
    """Returns each keyword's position in the op's syntax. Keywords that may come in any order share a rank."""
    ranks: dict[str, int] = {}

    def visit(syntax: el.Syntax, shared: int | None) -> None:
        for element in syntax:
            if isinstance(element, el.Literal):
                ranks.setdefault(element.text, len(ranks) if shared is None else shared)
            elif isinstance(element, el.Choice | el.AnyOrder):
                rank = len(ranks) if shared is None and isinstance(element, el.AnyOrder) else shared
                for alternative in element.alternatives:
                    visit(alternative, rank)

    visit(definition.syntax or (), None)
    return ranks
