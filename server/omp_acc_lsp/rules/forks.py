"""A second line of edits from an analysis, which starts with all the work that it has done."""

from __future__ import annotations

from copy import copy

from omp_acc_lsp.rules.analysis import Analysis


def forked(analysis: Analysis) -> Analysis:
    """Either can then be edited, on a thread of its own, and the other does not notice.

    They share segments, units and verdicts, which never change once they are made.
    """
    _ = analysis.diagnostics
    fork = copy(analysis)
    fork._snapshots = dict(analysis._snapshots)
    fork._verifier = copy(analysis._verifier)  # which replaces its verdicts, and never edits them
    return fork
