"""Finds the syntactic context of the cursor, in a tree that the half-written word may have distorted."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

from omp_acc_grammar import elements as el
from omp_acc_lsp.ide.completion.site import Site
from omp_acc_lsp.ide.completion.words import Token, line_at, partial_tokens, word_at
from omp_acc_lsp.ir.core import Op, Region
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.ir.visibility import InsertionPoint
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.syntax.tree import REGION_TOKEN, Node, RegionNode, Segment
from omp_acc_lsp.text.spans import Span


def site_at(snapshot: Snapshot, offset: int) -> Site | None:
    """Returns the context of the cursor, or None if it is in a comment or a string."""
    line = line_at(snapshot.text, offset)
    span = word_at(snapshot.text, line, offset)
    if span is None:
        return None
    chunk = snapshot.chunk_at(offset)
    site = Site(snapshot, chunk, chunk.modules[0], span, snapshot.text[span.start : offset], line)
    index = bisect_left(
        chunk.segments, span.start, key=lambda one: site.snapshot.start_of(one) + t.skip_trivia(one.text, 0)
    )
    if index == 0:
        return replace(site, gap=InsertionPoint())
    site.segment = segment = chunk.segments[index - 1]
    base = site.snapshot.start_of(segment)
    if segment in chunk.op_segments:
        site.module, root, _ = chunk.op_segments[segment]
        return _entered(site, root, base)
    if _is_first_on_line(site) and span.start >= base + len(segment.text):
        return replace(site, gap=InsertionPoint())
    before, after = Span(line.start, span.start), Span(span.end, line.end)
    return replace(site, before=partial_tokens(snapshot.text, before), after=partial_tokens(snapshot.text, after))


def _is_first_on_line(site: Site) -> bool:
    return site.span.start == site.line.start + len(site.line.indentation)


def _is_indented_under(site: Site, start: int) -> bool:
    return len(site.line.indentation) > len(line_at(site.snapshot.text, start).indentation)


def _entered(site: Site, op: Op, base: int) -> Site:
    """Descends from a top-level op to the last statement that begins before the word."""
    here = site.span.start - base
    if op.segment.kind == "module" and here >= op.node.end:
        return replace(
            site, module=next(module for module in site.module.children if module.op is op), gap=InsertionPoint()
        )
    if op.segment.kind == "end":
        site.module = site.module.parent or site.module
    while region := _region_around(site, op, base):
        passed = bisect_left(region.blocks, here, key=lambda block: block.label.start if block.label else 0)
        if passed == 0:
            return replace(site, gap=InsertionPoint(region))
        block = region.blocks[passed - 1]
        if index := bisect_left(block.ops, here, key=lambda inner: inner.node.start):
            op = block.ops[index - 1]
            continue
        label = block.label
        if label and (here < label.end or (label.layout.failure and not _is_first_on_line(site))):
            before, after = _split(site, label, op.segment, base)
            return replace(site, node=label, before=before, after=after)
        return replace(site, gap=InsertionPoint(region, block))
    return _continued(site, op, base)


def _region_around(site: Site, op: Op, base: int) -> Region | None:
    if op.definition is not None and not op.definition.regions:
        return None  # its braces are meant as a dictionary
    here = site.span.start - base
    for region in op.regions:
        start, end = region.node.span
        is_on_later_line = site.line.start > base + start
        if here <= start or not (op.segment.text.startswith("{", start) or is_on_later_line):
            continue
        is_unclosed = not region.node.is_whole and end == op.node.end
        if here < end or (is_unclosed and (not is_on_later_line or _is_indented_under(site, base + op.node.start))):
            return region
    return None


def _continued(site: Site, op: Op, base: int) -> Site:
    """Returns the context after the start of `op`.

    A word that starts a line may continue it, start the next op, or both.
    """
    before, after = _split(site, op.node, op.segment, base)
    inside, own = replace(site, op=op, node=op.node, before=before, after=after), InsertionPoint.before(op)
    if inside.kinds[-1:] == ["="] and inside.kinds[0] == t.VALUE and len(before) <= op.node.layout.name_token + 1:
        return replace(site, gap=own, names_results=True)
    if region := _region_taken_for_dictionary(inside, op):
        return replace(site, gap=InsertionPoint(region))
    if not _is_first_on_line(site):
        return inside
    is_indented = _is_indented_under(site, base + op.node.start)
    is_unfinished = bool(inside.trace.expected_tokens) and not inside.trace.is_complete
    if is_indented and (is_unfinished or inside.brackets):
        return inside
    has_named_regions = op.definition is not None and len(op.definition.regions) > 1 and op.definition.is_omp_or_acc
    may_continue = is_indented or after or has_named_regions or (is_unfinished and not inside.brackets)
    return replace(inside if may_continue else site, gap=own._replace(passed=own.passed + 1))


def _region_taken_for_dictionary(site: Site, op: Op) -> Region | None:
    """Recognizes a region that holds only the first letters of an op, and so parses as a dictionary with one key."""
    if site.kinds[-1:] != ["{"] or site.next != "}":
        return None
    expected_tokens = {
        expected.kind: expected.element for expected in replace(site, before=site.before[:-1]).trace.expected_tokens
    }
    region = expected_tokens.get(t.REGION)
    if not isinstance(region, el.Region) or (t.DICTIONARY in expected_tokens and not _is_first_on_line(site)):
        return None
    braces = Span(site.before[-1].span.start, site.after[0].span.end).shifted(-site.snapshot.start_of(op.segment))
    return Region(op, RegionNode(braces, []), region.name)


def _split(site: Site, node: Node, segment: Segment, base: int) -> tuple[list[Token], list[Token]]:
    """Returns the tokens before and after the word. A token that contains the word, such as a dictionary, is split."""
    before: list[Token] = []
    after: list[Token] = []
    for token in _tokens(node, segment, base):
        if token.span.end <= site.span.start:
            before.append(token)
        elif token.span.start >= site.span.end:
            after += [token] * (not after or after[-1].span.end <= token.span.start)
        else:
            # A name that is being typed before an arrow has taken its `-`.
            end = token.span.end + site.snapshot.text.startswith("->", token.span.end - 1)
            before += partial_tokens(site.snapshot.text, Span(token.span.start, site.span.start))
            after += partial_tokens(site.snapshot.text, Span(site.span.end, end))
    return before, after


def _tokens(node: Node, segment: Segment, base: int) -> Iterator[Token]:
    regions = iter(node.regions)
    for text, span in zip(node.tokens, node.token_spans(segment.text), strict=True):
        kind = (t.REGION if next(regions).blocks else t.EMPTY_BRACES) if text is REGION_TOKEN else t.kind_of(text)
        yield Token(text, kind, span.shifted(base))
