import pytest

from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.lines import indentation_at, line_around, line_before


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
