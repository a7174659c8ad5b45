"""The short cuts for whole lines give what a scan of one token after another gives."""

import re
import string
from random import Random

import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_lsp.syntax.formats.shapes import Shapes
from omp_acc_lsp.syntax.parser import line_tokens
from omp_acc_lsp.syntax.parser.line_tokens import LineTokenizer
from omp_acc_lsp.syntax.parser.plain_shapes import is_surely_plain
from omp_acc_lsp.syntax.parser.segments import parse
from omp_acc_lsp.syntax.tokens import TOKEN, kinds_of
from support.fixtures import fixture_chunks

LONG_TYPE = f"!fir.type<t{{{','.join(f'm{number}:i32' for number in range(150))}}}>"
FIXTURE_LINES = sorted({line.strip() for chunk in fixture_chunks() for line in chunk.split("\n")} - {""})
AWKWARD_LINES = [
    "%1 = a.b 0x1F, 1x1F, -0x2, - 3 : i32",
    "%1:2 = a.b %0 #1, %0#1 arg 3 : (i16, f32) -> (i1, i8)",
    "%1:12 = a.b 1.5e+10, 12",
    "a.b @a1 : : @b, @c : :@d",
    "a.b @a1: : @b",
    'a.b "x : 1" // c : 2',
    'a.b "open : 1',
    "a.b {x = 1 : i32}",
    'a.b loc("a" : 1:2)',
    "a.b !c.d<-e : 1>",
    "a.b #c.d<1 : i32>, dense<1> : tensor<2xi32>",
    'a.b "é1😀", "\udc80" : i64',
    f'%2 = a.b %1, ["m1", {LONG_TYPE}] : ({LONG_TYPE}, i8) -> {LONG_TYPE}',
    f'a.b "!x", {LONG_TYPE}',
]
PIECES = [
    *string.punctuation,
    *"()[],:=\0\f",
    "%a",
    "%a:2",
    "%a:12",
    "#a",
    "!a",
    "@a",
    "^bb1",
    '"a.b"',
    "a.b",
    "omp.barrier",
    "return",
]


def scanned(line):
    tokens = tuple(TOKEN.findall(line))
    return tokens, kinds_of(tokens)


def test_lines_that_differ_only_in_digits_are_split_as_each_is_on_its_own(monkeypatch):
    monkeypatch.setattr(line_tokens, "_templates", {})
    random, tokenizer = Random(1), LineTokenizer()
    for line in FIXTURE_LINES + 20 * AWKWARD_LINES:
        for _ in range(6):
            other = re.sub("[0-9]", lambda digit: random.choice([digit[0], "0", "1", "6"]), line)
            assert tokenizer.split(other) == scanned(other)


def test_most_lines_of_a_long_function_are_not_scanned(monkeypatch):
    monkeypatch.setattr(line_tokens, "_templates", {})
    scan, scans = LineTokenizer._scan, []
    monkeypatch.setattr(LineTokenizer, "_scan", lambda self, line: scans.append(line) or scan(self, line))
    body = "".join(f"  %{number} = llvm.add %{number - 1}, %a : i32\n" for number in range(200, 900))
    [function] = parse(f"llvm.func @f() {{\n{body}}}\n", Shapes(bundled(22)))
    assert function.node.regions[0].blocks[0].ops[-1].tokens[:4] == ("%899", "=", "llvm.add", "%898")
    assert len(scans) < 10


def test_the_scanner_agrees_that_a_line_is_plain(monkeypatch):
    random, lines = Random(2), list(FIXTURE_LINES)
    for line in 3 * FIXTURE_LINES:
        tokens = TOKEN.findall(line)
        at = random.randint(0, len(tokens))
        lines.append(" ".join([*tokens[:at], *random.choices(PIECES, k=random.randint(1, 3)), *tokens[at:]]))
    plain = {shape: line for line in lines if is_surely_plain(shape := scanned(line)[1])}
    assert len(plain) > 300
    shapes = Shapes(bundled(22))
    monkeypatch.setattr("omp_acc_lsp.syntax.formats.shapes.is_surely_plain", lambda _: False)
    for shape, line in plain.items():
        parse(f"\n{line}\nomp.barrier\n", shapes)
        assert shape in shapes.plain_lines, line


@pytest.mark.parametrize(
    "line",
    [
        "omp.barrier omp.barrier",
        "omp.barrier return",
        'omp.barrier "a.b"() : () -> ()',
        "omp.barrier %a = a.b",
        "omp.barrier #a = 1",
        "omp.barrier }",
        "omp.barrier ^bb1:",
        "omp.barrier ^",
        "a.b !c<-1",
        "a.b \0",
        "a.b (%a]",
        "a.b (%a",
        "%a:12 = a.b",
        "%a =",
    ],
)
def test_a_line_that_may_hold_more_or_less_than_one_op_is_left_to_the_scanner(line):
    assert not is_surely_plain(scanned(line)[1])
