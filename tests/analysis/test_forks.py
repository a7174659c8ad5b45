import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ir.snapshot import SupersededError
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


@pytest.mark.parametrize(
    "read",
    [
        lambda snapshot, op: snapshot.chunks,
        lambda snapshot, op: snapshot.segments,
        lambda snapshot, op: snapshot.op_at(0),
        lambda snapshot, op: snapshot.span_of(op.place),
        lambda snapshot, op: snapshot.locate(op),
    ],
)
def test_a_superseded_snapshot_raises_when_read(read):
    analysis = Analysis(OFFLOAD)
    snapshot = analysis.snapshot
    op = snapshot.op_at(OFFLOAD.index("omp."))
    analysis.edit(Edit(Span(0, 0), UNDEFINED))
    read(snapshot, op)  # nothing is parsed until the next snapshot is asked for
    assert analysis.snapshot is not snapshot
    with pytest.raises(SupersededError):
        read(snapshot, op)


def test_a_trial_supersedes_nothing_and_ends_when_its_origin_goes_on():
    analysis = Analysis(OFFLOAD)
    snapshot, trial = analysis.snapshot, analysis.trial()
    trial.edit(Edit(Span(0, 0), UNDEFINED))
    tried = trial.snapshot
    assert tried.segments[-1] is snapshot.segments[-1]

    analysis.edit(Edit(Span(0, 0), REDEFINED))
    assert analysis.snapshot.chunks
    with pytest.raises(SupersededError):
        tried.op_at(0)


def test_a_snapshot_that_was_forked_stays_readable():
    analysis = Analysis(OFFLOAD)
    snapshot = analysis.fork().snapshot
    analysis.edit(Edit(Span(0, 0), UNDEFINED))
    assert analysis.snapshot is not snapshot
    assert snapshot.op_at(OFFLOAD.index("omp.")).name.startswith("omp.")
