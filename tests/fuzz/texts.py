"""Modules that have been cut short, mistyped and spliced."""

import re
from functools import cache

from omp_acc_lsp.text.spans import Edit, Span, apply_edits
from support.fixtures import chunks, corpus_files, fixture_files
from support.generators.mutants import TOKEN, Mutator
from support.tools import ROOT

_LONGEST = 30_000
_WHOLE_LINE = r"(?m)^ +[^/{}\n]*(?:\{[^{}\n]*\}[^{}\n]*)*\n"
_SNIPPETS = [
    *'{}()<>[]":,=%@^#!\\?*-|. x0\n\r\t\f\x00\ufeff\u2028é😀²٣',
    *["\r\n", "//", "\n// -----\n", "module {\n", "module @m {\n", "\n}\n", "{}", "()", "<>", "[]", '""', '@""', "::@"],
    *["^bb1:\n", "^bb0(%a: i32):\n", "%a:2 = ", "%a:0 = ", "#1", "-1", "0x", "1e999", "9" * 30, "9" * 5000, " -> "],
    *["{-#", "#-}", " attributes {a}", ' loc("a":1:1)', " loc(#a)", "\n#a = [#a]\n", "\n!a = !a\n", "!a", "#a"],
    *["omp.terminator\n", "\nomp.parallel {\n", '\n"a.b"() ({\n', "}) : () -> ()\n", "<{", "}>", '{sym_name = "a"}'],
    *["\n// expected-error @below {{}}\n", "// omp-acc-lsp: ignore ", "\n// RUN: mlir-opt %s\n", "@_QMaFbEc", "`"],
    *["\n// #pragma acc parallel loop copy(%0[0:%1])\n", "\n// !$acc data copy(a(1:n)) &\n"],
]


@cache
def modules():
    """Returns the fixtures, the examples, and whatever is in the folder of `OMP_ACC_LSP_CORPUS`."""
    files = [file for release in (20, 21, 22, 23) for file in fixture_files(release)]
    files += [*sorted((ROOT / "examples").rglob("*.mlir")), *corpus_files()]
    return [chunk for file in files for chunk in chunks(file.read_text(errors="replace")) if len(chunk) < _LONGEST]


@cache
def _mutator():
    return Mutator([module for module in modules() if re.search(r"(?m)^\s*(?:omp|acc)\.", module)], 0)


def offset_in(text, random):
    """Returns a random offset, mostly at an edge of a token, where cursors and typos are."""
    offset = random.randint(0, len(text))
    token = TOKEN.search(text, offset)
    return random.choice([offset, *token.span(), token.start() + 1]) if token else offset


def edit_of(text, random):
    def token_in(source):
        found = TOKEN.search(source, random.randint(0, len(source)))
        return Span(*found.span()) if found else Span(0, 0)

    def lines_in(source):
        start = source.rfind("\n", 0, random.randint(0, len(source))) + 1
        return Span(start, source.find("\n", start + random.choice([0, 0, 100, 400])) + 1 or len(source))

    other, here = random.choice([text, random.choice(modules())]), offset_in(text, random)
    if random.random() < 0.3:
        lines = lines_in(text)
        span = random.choice([lines, Span(lines.start, lines.start)])
        return Edit(span, random.choice(["", other[slice(*lines_in(other))]]))
    span = random.choice([Span(here, here), token_in(text), Span(here, min(here + random.randint(1, 20), len(text)))])
    return Edit(span, random.choice(["", random.choice(_SNIPPETS), other[slice(*token_in(other))]]))


def likely_edit_of(text, random):
    """Returns an edit that keeps the braces, as most do: it changes a name, or adds, replaces or removes a line."""
    pattern = random.choice([r"%[\w$]+", r"%[\w$]+", r"@[\w$]+", r"\^\w+", r"\b[if]\d+\b", _WHOLE_LINE, _WHOLE_LINE])
    matches = list(re.finditer(pattern, text))
    if not matches:
        return edit_of(text, random)
    index = random.randrange(len(matches))
    span, other = Span(*matches[index].span()), random.choice(matches[max(index - 10, 0) : index + 10])[0]
    if pattern != _WHOLE_LINE:
        return Edit(span, random.choice([other, other, f"{other}0"]))
    return random.choice([Edit(span, ""), Edit(span, other), Edit(Span(span.start, span.start), other)])


def damaged(text, random):
    for _ in range(random.choice([1, 1, 2, 4, 12])):
        text = apply_edits(text, [edit_of(text, random)])
    if random.random() < 0.15:
        text = text[: offset_in(text, random)]
    return text.replace("\n", random.choice(["\r\n", "\r", " "])) if random.random() < 0.1 else text


def mistyped(random):
    """Makes one mutation on an omp or acc line, which often leaves the module valid and unusual."""
    _mutator().random.seed(random.random())
    [text] = _mutator().mutants(1)
    return text


def valid_text(random):
    return random.choice(modules())


def any_text(random):
    return damaged(random.choice([random.choice(modules()), mistyped(random)]), random)


def nearly_valid_text(random):
    text = random.choice(modules())
    return random.choice([mistyped(random), mistyped(random), apply_edits(text, [edit_of(text, random)])])
