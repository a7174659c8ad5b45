"""The diagnostics of a section that are not about its IR."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from omp_acc_lsp.analysis.reporting.settings import Settings
from omp_acc_lsp.analysis.reporting.shown import MAX_SHOWN
from omp_acc_lsp.dumps.messages import messages_in, op_of
from omp_acc_lsp.dumps.sections import Section
from omp_acc_lsp.rules.core.dumps import failed_pass, incomplete_section, tool_message
from omp_acc_lsp.rules.findings import Diagnostic

_MAX_LINKED = 20  # messages after one section, since each link searches a whole section


def notices_in(section: Section, following: Section | None, settings: Settings) -> list[Diagnostic]:
    found = ((one, settings.severities.get(one.code, one.severity)) for one in _notices(section, following))
    return [notice._replace(severity=severity) for notice, severity in found if severity]


def _notices(section: Section, following: Section | None) -> Iterator[Diagnostic]:
    if section.header and section.header.has_failed:
        yield from failed_pass(section.header_span, section.header.pass_name)
    if section.is_cut_off:
        yield from incomplete_section(section.header_span)
    # A pass reports before its result is printed. Without that result, the nearest IR is what it was given.
    is_result = following is not None and following.header is not None and not following.header.is_before
    nearest = [following, section] if following and is_result else [section]
    for number, message in enumerate(islice(messages_in(section), MAX_SHOWN)):
        ops = (op_of(message, section, printed) for printed in nearest if number < _MAX_LINKED)
        yield from tool_message(message.span, message.kind, message.text, next(filter(None, ops), message.quoted_op))
