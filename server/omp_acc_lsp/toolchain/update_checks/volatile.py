"""Finds the parts of an output that depend on the machine, the compiler's build, or the test's path and layout.

The last kind takes too many forms to list: flang passes line numbers to its runtime as ordinary constants. So the test
is run a second time, under another name and with its lines moved, and whatever differs is left out.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from omp_acc_lsp.lit.split_file import parts_of
from omp_acc_lsp.text.differences import changes_between, with_unchanged
from omp_acc_lsp.text.spans import Edit, Span, apply_edits, common_ends
from omp_acc_lsp.toolchain.update_checks.output import Output

_SHIFT = "\n" * 1111
_SPLIT_MARKER = re.compile(r"^// -----[ \t]*\r?\n", re.MULTILINE)
_WORD = re.compile(r"[\w./+-]+|\S")
_NUMBERED = re.compile(r"%[\w$.-]+|_QQcl\w+|[0-9]+")
_KNOWN = re.compile(
    r'"(/[^"]*)"|_QQcl[24]?[.X]([0-9a-f]{32})\b|__omp_offloading_([0-9a-f]+_[0-9a-f]+)_|\b([0-9a-f]{32,})\b'
    r'|(?:target|tune)[_-]cpu"? ?= ?"([^"]*)"|target_features = #llvm.target_features<([^>]*)>'
    r'|"([^"]*(?:flang|clang|LLVM) version[^"]*)"|\bdirectory[:=] ?"([^"]*)"|DIFile\(filename: "([^"]*)"'
    r'|#llvm.di_file<("[^"]*" in "[^"]*")>|!\{i32 0, (i32 -?[0-9]+, i32 -?[0-9]+), !"'
)
_MODULE_ATTRIBUTES = re.compile(
    r"(?:attributes |\}\) )\{(.*?)(?:omp\.requires = #omp<[^>]*>(.*))?\}(?: \{| : \(\) -> \(\))"
)


def moved(text: str, name: str) -> tuple[str, str]:
    """Returns a test that differs only in its line numbers and its name."""
    starts = {0, *(part.span.start for part in parts_of(text)), *map(re.Match.end, _SPLIT_MARKER.finditer(text))}
    return apply_edits(text, (Edit(Span(start, start), _SHIFT) for start in starts)), f"moved_{name[-80:]}"


def volatile_spans(output: Output, other: Output) -> dict[int, list[Span]]:
    """Returns the spans on each line in order, none of which touch. `other` is the output of the moved test."""
    found = {number: list(_known(output, number)) for number in range(len(output.lines))}
    for number, other_number in _counterparts(output, other):
        line, code = output.lines[number], other.lines[other_number].code
        if line.code != code:
            names = [mention.span for mention in line.mentions]
            differing = (span.shifted(line.span.start) for span in _differences(line.code, code))
            found[number] += (span for span in differing if not any(_is_within(span, name) for name in names))
    return {number: _joined(spans) for number, spans in found.items() if spans}


def _known(output: Output, number: int) -> Iterator[Span]:
    line = output.lines[number]
    for match in (_MODULE_ATTRIBUTES if line.is_module else _KNOWN).finditer(line.code):
        groups = (group for group, text in enumerate(match.groups(), 1) if text)
        yield from (Span(*match.span(group)).shifted(line.span.start) for group in groups)


def _counterparts(output: Output, other: Output) -> Iterator[tuple[int, int]]:
    """Pairs the lines of two outputs. They may differ in number, if only one output shares a constant."""
    if len(output.lines) == len(other.lines):
        yield from enumerate(range(len(other.lines)))
        return
    old, new = ([_NUMBERED.sub("", line.code) for line in one.lines] for one in (output, other))
    for unchanged, change in with_unchanged(changes_between(old, new), old, new):
        yield from zip(*unchanged, strict=True)
        yield from zip(*change, strict=False)


def _differences(code: str, other: str) -> Iterator[Span]:
    words, others = list(_WORD.finditer(code)), _WORD.findall(other)
    if len(words) != len(others):
        head, tail = common_ends([word[0] for word in words], others)
        yield from [Span(words[head].start(), words[-tail - 1].end())] if head + tail < len(words) else []
        return
    for word, changed in zip(words, others, strict=True):
        if word[0] == changed:
            continue
        if word[0].startswith("__omp_offloading_"):
            yield from (Span(*line.span(1)).shifted(word.start()) for line in re.finditer("_l([0-9]+)", word[0]))
        else:
            yield Span(word.start() + len("_QQcl") * word[0].startswith("_QQcl"), word.end())


def _is_within(span: Span, name: Span) -> bool:
    return name.start <= span.start and span.end <= name.end


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and span.start <= joined[-1].end:
            joined[-1] = Span(joined[-1].start, max(joined[-1].end, span.end))
        else:
            joined.append(span)
    return joined
