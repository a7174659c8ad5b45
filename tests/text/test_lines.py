import pytest

from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.lines import indentation_at, line_around, line_before, line_break_at


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r"])
def test_a_line_is_the_same_as_in_a_buffer(line_break):
    lines = ["", "a\fb", " \tc d", "", "  "]
    text = line_break.join(lines)
    for number, line in enumerate(lines):
        span = Buffer(text).line_span(number)
        for column in range(len(line) + 1):
            assert line_around(text, span.start + column) == span
            assert line_before(text, span.start + column) == line[:column]
            assert indentation_at(text, span.start + column) == line[: len(line) - len(line.lstrip())]


@pytest.mark.parametrize(
    ("text", "offset", "expected"),
    [("a", 0, "\n"), ("a\r\nb\n", 0, "\r\n"), ("a\r\nb\n", 3, "\n"), ("a\nb\r\nc", 5, "\r\n"), ("a\rb", 3, "\r")],
)
def test_inserted_text_gets_the_line_break_of_its_line_or_of_the_one_before(text, offset, expected):
    assert line_break_at(text, offset) == expected
