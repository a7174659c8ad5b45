"""Any text is analysed, and after edits the analysis is that of the new text."""

from fuzz.texts import edit_of, likely_edit_of
from omp_acc_lsp.analysis.document import RELEASE_CHOICES, Analysis
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.analysis.reporting.shown import shown
from omp_acc_lsp.text.spans import Span
from support.dumps import everything
from support.generators.edits import undoing

_LONGEST_MESSAGE = 600
_EDITS = 4
_LIKELY_EDITS = 10


def any_release(random):
    return random.choice(["auto", *RELEASE_CHOICES])


def check_spans(found, text):
    """Checks all the spans in a result, however deeply they are nested."""
    pending = [found]
    while pending:
        if isinstance(item := pending.pop(), Span):
            assert 0 <= item.start <= item.end <= len(text), f"{item} is not within {len(text)} characters"
        elif isinstance(item, (tuple, list)):
            pending += item


def _check_diagnostics(analysis):
    found = shown(analysis, Settings())
    check_spans(found, analysis.buffer.text)
    for diagnostic in found:
        for message in (diagnostic.message, *(related.message for related in diagnostic.related)):
            assert 0 < len(message) <= _LONGEST_MESSAGE, f"{diagnostic.code} says {len(message)} characters"
            assert message.isprintable(), f"{diagnostic.code} says {message!r}"


def _lines(buffer):
    spans = [buffer.line_span(line) for line in range(buffer.line_count)]
    return spans, [buffer.line_and_column(span.end) for span in spans]


def check_edits(text, random):
    """Checks that each edit gives the same analysis as a fresh one."""
    release, undo = any_release(random), []
    analysis = Analysis(text, release)
    _check_diagnostics(analysis)
    for _ in range(_LIKELY_EDITS):
        before = analysis.buffer.text
        if undo and random.random() < 0.4:
            edit = undo.pop()
        else:
            undo.append(undoing(edit := random.choice([edit_of, *[likely_edit_of] * 4])(before, random), before))
        analysis.edit(edit)
        if random.random() < 0.85:
            fresh = Analysis(analysis.buffer.text, release)
            differing = set(analysis.diagnostics) ^ set(fresh.diagnostics)
            assert not differing, f"{min(each.code for each in differing)} is stale\n{edit}\n{differing}"
            assert everything(analysis) == everything(fresh), f"not as a fresh analysis\n{edit}"


def check_analysis(text, random):
    release = any_release(random)
    analysis = Analysis(text, release)
    _check_diagnostics(analysis)
    for _ in range(_EDITS):
        before = analysis.buffer.text
        analysis.buffer.line_of(0)  # an index of lines is kept up only once it is made
        analysis.edit(edit := edit_of(before, random))
        _check_diagnostics(analysis)
        if random.random() < 0.3:
            analysis.edit(undoing(edit, before))
    fresh = Analysis(analysis.buffer.text, release)
    assert _lines(analysis.buffer) == _lines(fresh.buffer), "not the lines of a fresh buffer"
    assert everything(analysis) == everything(fresh), "not as a fresh analysis"
