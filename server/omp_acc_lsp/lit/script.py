"""Works out from a document's `RUN` lines where it is split, and whether an error in it fails the test."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from omp_acc_lsp.lit import split_file
from omp_acc_lsp.lit.directives import DIRECTIVE, RUN, read_directives
from omp_acc_lsp.lit.invocations import Invocation, invocations_in
from omp_acc_lsp.syntax.parser.chunks import DASHES, DEFAULT_SEPARATORS, Code, Separator, Source
from omp_acc_lsp.text.lines import line_end, line_start
from omp_acc_lsp.text.spans import Span

# In fixed form, a letter or a star in the first column starts a comment too.
_FORTRAN_RUN = re.compile(rf"(?:\A\ufeff?|[\r\n])(?:[ \t]*+(?:!++|//)|[Cc*])[ \t]*+{RUN}")


class ErrorPolicy(NamedTuple):
    """What an error in one part of a document means for the test. The defaults are for a file that is no test."""

    counts_expectations: bool = True  # an `expected-error` comment excuses it
    excuse: str = ""  # why the test passes with any error, if it does
    is_fatal: bool = True  # an unexpected error is known to fail the test
    only_verifies: bool = False  # an expectation that neither the parser nor the verifier meets fails the test


class Script(NamedTuple):
    """A summary of the `RUN` lines, if there are any. It holds no positions, so most edits leave it valid."""

    is_test: bool = False
    separators: tuple[Separator, ...] = DEFAULT_SEPARATORS
    invocations: tuple[Invocation, ...] = ()
    always_fails: bool = False
    may_fail: bool = False  # it has an `XFAIL` with any condition
    has_parts: bool = False  # `split-file` cuts it

    @property
    def tolerates_errors(self) -> bool:
        """Whether some part of the document may have an `ErrorPolicy.excuse`."""
        return self.always_fails or any(one.tolerates_errors for one in self.invocations)

    def policy(self, part: str | None = None) -> ErrorPolicy:
        """Returns the policy for the whole file, or for the `split-file` part with that name."""
        if not self.is_test:
            return ErrorPolicy()
        readers = [one for one in self.invocations if part is None or one.reads_part(part)]
        strict = [one for one in readers if not one.tolerates_errors]
        verifying = [one for one in readers if one.verifies_diagnostics]
        is_meant_to_pass = not (self.may_fail or any(one.may_fail for one in verifying))
        return ErrorPolicy(
            counts_expectations=all(one.verifies_diagnostics or not one.is_understood for one in strict),
            excuse="`XFAIL` expects this test to fail" if self.always_fails else "" if strict else _excuse(readers),
            is_fatal=not self.may_fail and any(one.runs_verifier and not one.is_filtered for one in strict),
            only_verifies=bool(verifying) and is_meant_to_pass and all(one.runs_no_pass for one in verifying),
        )


def _excuse(lenient: Sequence[Invocation]) -> str:
    if any(one.may_fail for one in lenient):
        return "this test expects its tool to fail"
    return "this test ignores errors that it does not expect" if lenient else ""


def read_fortran_script(text: str) -> Script:
    """Returns a script by which none of the text is MLIR."""
    script = read_script(text) if is_fortran_test(text) else Script()
    return script._replace(separators=(split_file.PREAMBLE,), has_parts=False)


def is_fortran_test(text: str) -> bool:
    return RUN in text and bool(_FORTRAN_RUN.search(text))


def read_script(text: str) -> Script:
    directives = read_directives(text)
    if not directives.run_lines:
        return Script()
    invocations, uses_split_file = invocations_in(directives.run_lines)
    separators = list(_of_parts(invocations)) if uses_split_file else []
    separators += map(_at_marker, sorted({marker for one in invocations if (marker := one.split_marker)}))
    # Where it is not known how the file is read, it is split as one without `RUN` lines.
    if not invocations or not all(one.is_understood for one in invocations):
        separators.append(DASHES)
    may_fail = bool(directives.xfail_conditions)
    return Script(True, tuple(separators), invocations, directives.always_fails, may_fail, uses_split_file)


def _of_parts(invocations: Sequence[Invocation]) -> Iterator[Separator]:
    parsers = [one for one in invocations if one.parses_mlir]
    if not any(one.reads_source for one in parsers):
        yield split_file.PREAMBLE
    yield split_file.separator(file for one in parsers for file in one.files)


def _at_marker(marker: str) -> Separator:
    """The tools split wherever the marker appears, unless a zero follows, and read the rest of its line as MLIR."""
    return Separator(re.compile(rf"{re.escape(marker)}(?!0)(?:[^\S\n]*+(?://.*|$))?", re.MULTILINE))


def touches_directive(text: str, span: Span) -> bool:
    """Returns whether a line of `span` has a directive. Only an edit to such a line can change a `Script`."""
    return bool(DIRECTIVE.search(text, line_start(text, span.start), line_end(text, span.end)))


def chunks_of(text: str) -> Iterator[Source]:
    code = Code(text, read_script(text).separators)
    return (Source(start, code.text[start:end]) for start, end in code.chunk_spans)
