import re

from hypothesis import given
from hypothesis import strategies as st

from omp_acc_lsp.lit.script import Script
from omp_acc_lsp.syntax.parser.chunks import Code
from omp_acc_lsp.text.buffer import Buffer
from omp_acc_lsp.text.spans import Edit, Span, Unchanged, apply_edits, trimmed

SEPARATORS = Script().separators
TEXTS = st.lists(st.sampled_from(["a", "b", "\n", "\r", " ", "\ufeff", "// -----", "\n// -----\n"]), max_size=12).map(
    "".join
)


@st.composite
def edits(draw, text):
    return Edit(Span(*sorted(draw(st.integers(0, len(text))) for _ in "12")), draw(TEXTS))


def seen(buffer):
    lines = [buffer.line_span(line) for line in range(buffer.line_count + 1)]
    return lines, [buffer.line_and_column(offset) for offset in range(len(buffer.text) + 1)], buffer.has("ab")


@given(TEXTS, st.data())
def test_an_edited_buffer_is_as_a_new_one(monkeypatch, text, data):
    monkeypatch.setattr("omp_acc_lsp.text.buffer._BLOCK_LENGTH", 2)
    buffer = Buffer(text)
    for _ in range(6):
        assert seen(buffer) == seen(Buffer(buffer.text))
        assert list(buffer.lines_with("b")) == [n for n in range(buffer.line_count) if "b" in buffer.line(n)]
        assert list(map(buffer.line, range(buffer.line_count))) == re.split(r"\r\n?|\n", buffer.text)
        edit = data.draw(edits(text))
        buffer, text = buffer.edited(edit), apply_edits(text, [edit])
        span = data.draw(edits(text)).span
        assert (buffer.slice(*span), buffer.total(len, span)) == (text[slice(*span)], span.end - span.start)
        assert (buffer.length, buffer.text) == (len(text), text)


@given(TEXTS, st.data())
def test_edited_code_is_as_new_code(text, data):
    code = Code(text, SEPARATORS)
    for _ in range(4):
        edit = data.draw(edits(text))
        unchanged, text = Unchanged(len(text), len(text)).after(edit, len(text)), apply_edits(text, [edit])
        code = Code(text, SEPARATORS, code, unchanged)
        assert (code.text, code.chunk_spans) == (Code(text, SEPARATORS).text, Code(text, SEPARATORS).chunk_spans)


@given(TEXTS, st.data())
def test_a_trimmed_edit_does_the_same_and_no_more(text, data):
    edit = data.draw(edits(text))
    least = trimmed(edit, text)
    assert apply_edits(text, [least]) == apply_edits(text, [edit])
    old = text[slice(*least.span)]
    assert not (old and least.text) or (old[0] != least.text[0] and old[-1] != least.text[-1])
