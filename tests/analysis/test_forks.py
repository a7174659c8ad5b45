from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.text.spans import Edit, Span
from support.samples import OFFLOAD, REDEFINED, UNDEFINED


def test_a_fork_shares_the_work_done_and_no_edits():
    analysis = Analysis(OFFLOAD)
    fork, snapshot = analysis.fork(), analysis.snapshot
    assert fork.snapshot is snapshot

    fork.edit(Edit(Span(0, 0), UNDEFINED))
    assert fork.diagnostics == Analysis(UNDEFINED + OFFLOAD).diagnostics
    assert analysis.snapshot is snapshot

    analysis.edit(Edit(Span(0, 0), REDEFINED))
    assert analysis.diagnostics == Analysis(REDEFINED + OFFLOAD).diagnostics
    assert fork.snapshot.text == UNDEFINED + OFFLOAD
