"""Fixes can be applied, and a pass either refuses a module or leaves one without errors."""

from contextlib import suppress

from fuzz.analyses import any_release, check_spans
from fuzz.texts import offset_in
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.analysis.reporting.expectations import expect
from omp_acc_lsp.analysis.reporting.fixing import edits_of, fix_all
from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.ide.conversion import conversion_at
from omp_acc_lsp.lowering.catalog import all_passes
from omp_acc_lsp.lowering.pipeline import RefusedError, lowered
from omp_acc_lsp.rules.findings import Severity
from omp_acc_lsp.text.spans import apply_edits
from support.dumps import all_ops, everything


def errors_in(text, release):
    return [each.message for each in Analysis(text, release).diagnostics if each.severity is Severity.ERROR]


def check_actions(text, random):
    analysis = Analysis(text, any_release(random))
    for diagnostic in analysis.diagnostics:
        for fix in (*diagnostic.fixes, expect(diagnostic, analysis)):
            check_spans(edits := edits_of(fix, analysis.buffer), text)
            assert apply_edits(text, edits) != text, f"a fix for {diagnostic.code} changes nothing"
    before = everything(analysis)
    if fixed := fix_all(analysis, Settings()):
        assert apply_edits(text, [fixed.edit]) == fixed.analysis.buffer.text
        assert everything(analysis) == before, "fixing all has changed the analysis that it was given"
    release = analysis.release.number
    if not errors_in(text, release):
        assert not fixed or not (found := errors_in(fixed.analysis.buffer.text, release)), f"fixes leave {found}"
        for offset in (offset_in(text, random) for _ in range(4)):
            if conversion := conversion_at(analysis.snapshot, offset):
                found = errors_in(apply_edits(text, conversion.edits), release)
                assert not found, f"{conversion.title} leaves {found}"


def check_passes(text, random):
    analysis = Analysis(text, any_release(random))
    # For a release without a table, some errors are withheld, so a pass may get to see them.
    snapshot, release = analysis.snapshot, analysis.release.number
    before = everything(analysis)
    for pass_ in all_passes().values():
        # Editors ask this of broken text too.
        for op in all_ops(snapshot):
            pass_.affects(op, snapshot.locate(op).module)
        with suppress(RefusedError):
            result = lowered(analysis.fork(), [pass_])
            check_spans(result.notes, text)
            found = result.text != text and not errors_in(text, release) and errors_in(result.text, release)
            assert not found, f"{pass_.name} leaves {found}"
    assert everything(analysis) == before, "a pass on a fork has changed the original"
