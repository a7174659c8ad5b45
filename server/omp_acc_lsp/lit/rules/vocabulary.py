"""Patterns that name an op or a clause which the release never prints."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from omp_acc_grammar import elements
from omp_acc_grammar.definitions import OMP_AND_ACC
from omp_acc_grammar.registry import MAX_REGISTRIES, Registry
from omp_acc_lsp.dialects import releases
from omp_acc_lsp.lit.filecheck.comments import meant_word
from omp_acc_lsp.lit.filecheck.mentions import Mention, mentions_in, prints_mlir
from omp_acc_lsp.lit.rules.op_syntax import releases_of_syntax
from omp_acc_lsp.lit.rules.rule import Fault, LitTest, change_to, lit_rule
from omp_acc_lsp.rules.findings import Applicability, Severity
from omp_acc_lsp.rules.fixes.old_syntax import REMOVED_OPS, RENAMED_OPS
from omp_acc_lsp.text.lines import line_before
from omp_acc_lsp.text.phrases import did_you_mean, listed, nearest, quoted
from omp_acc_lsp.text.spans import Span

# These keys of dictionaries look like ops, and no table has them.
_DISCARDABLE = (
    *("omp.combined", "omp.composite", "omp.declare_target", "omp.host_ir_filepath", "omp.is_gpu"),
    *("omp.is_target_device", "omp.requires", "omp.target_triples", "omp.integer_wrap_around"),
    *("acc.from_default", "acc.loop_loc", "acc.par_dims", "acc.device_types"),
)
_ON_ANY_OP = ("attributes", "loc")
_LONE_CLAUSE = re.compile(r"([a-z]\w{4,})(\(|$)")
_MISSPELT_DIALECT = re.compile(r"(?<!\S)(?!omp\.|acc\.)(?i:(omp|opm|mop|acc|cac|openmp|openacc))(?:\.|::)([\w.]+)")
_OWN_PASS = re.compile(r"\s-[\w-]*(?:omp|acc|openmp|pipeline)")
_NEAR = 0.8
_MOST_REPORTED = 500  # each suggestion compares many names


class _Absence(NamedTuple):
    message: str
    meant: str | None
    is_explained: bool  # it is a typo, or is known from another release
    releases: Mapping[int, Registry] = {}  # the others that have it


_Missing = tuple[Mention, _Absence]


@lru_cache(MAX_REGISTRIES)
def _names(registry: Registry) -> frozenset[str]:
    table = registry.table
    dotted = (name for name in (*table.attributes, *table.types) if name.startswith(OMP_AND_ACC))
    return frozenset((*table.omp_acc_ops, *dotted, *_DISCARDABLE))


@lru_cache(4096)
def _keywords(op: str, registry: Registry) -> frozenset[str] | None:
    """Returns the words that the custom form of an op can have, or None if they are not all known."""
    definition = registry.table.ops.get(op)
    if definition is None or definition.syntax is None or definition.cpp_clauses:
        return None
    parts = list(elements.walk(definition.syntax))
    if any(isinstance(part, elements.Opaque) for part in parts):
        return None
    enums = (registry.table.attributes.get(slot.detail) for slot in definition.attributes.values() if slot.detail)
    cases = (case for enum in enums if enum for case in enum.cases)
    return frozenset((*(part.text for part in parts if isinstance(part, elements.Literal)), *cases, *_ON_ANY_OP))


@lru_cache(MAX_REGISTRIES)
def _all_keywords(registry: Registry) -> frozenset[str]:
    table = registry.table
    return frozenset(
        word for op in table.omp_acc_ops for word in (*(_keywords(op, registry) or ()), *table.ops[op].attributes)
    )


@lru_cache(MAX_REGISTRIES)
def _all_clauses(registry: Registry) -> list[str]:
    return sorted({clause for op in registry.table.omp_acc_ops for clause in registry.table.ops[op].clauses})


def _takes_any_word(op: str, registry: Registry) -> bool:
    return any(isinstance(part, elements.Word) for part in elements.walk(registry.table.ops[op].syntax or ()))


def _can_print(word: Mention, registry: Registry) -> bool:
    known = _keywords(word.op, registry) if word.op else _names(registry)
    if known and word.op and not word.has_parentheses:
        known |= registry.table.ops[word.op].attributes.keys()  # a wildcard may hide the `{` of a dictionary
    return (
        known is None or word.text in known or (not word.is_whole and any(one.startswith(word.text) for one in known))
    )


def _is_of_longer_name(word: Mention, registry: Registry) -> bool:
    """`omp.target` also matches `omp.target_data`, and a `SAME` may start in the middle of a keyword."""
    ops = [op for op in registry.table.omp_acc_ops if word.op and op.startswith(word.op)]
    keywords = (one for op in ops for one in _keywords(op, registry) or () if word.span.start == 0)
    is_ending = any(one.endswith(word.text) for one in keywords)
    return is_ending or any(_can_print(word._replace(op=op), registry) for op in ops)


@lru_cache(100_000)
def _absences(pattern: str, is_literal: bool, continued_op: str, registry: Registry) -> tuple[_Missing, ...]:
    words = mentions_in(pattern, is_literal, continued_op)
    whole_ops = {word.text for word in words if word.is_whole}
    missing = (word for word in words if not _can_print(word, registry))
    missing = (word for word in missing if word.op in whole_ops or not _is_of_longer_name(word, registry))
    if found := tuple((word, absence) for word in missing if (absence := _absence(word, registry))):
        return found
    for op in (word for word in words if not word.op and word.is_whole and _keywords(word.text, registry)):
        if (others := releases_of_syntax(op, pattern, registry, is_literal=is_literal)) is not None:
            whose = f"LLVM {listed([str(number) for number in others], 'and')}" if others else "an LLVM before 20"
            message = f"{registry.name} does not print {quoted(op.text)} like this; it is the syntax of {whose}"
            return ((op, _Absence(message, None, True, others)),)
    return ()


def _absence(word: Mention, registry: Registry) -> _Absence | None:
    others = releases.releases_where(lambda other: _can_print(word, other) and (not word.op or other.has(word.op)))
    elsewhere = f", which is in LLVM {listed([str(number) for number in others], 'and')}" if others else ""
    if word.op:
        meant = None if others else nearest(word.text, sorted(_keywords(word.op, registry) or ()), cutoff=_NEAR)
        is_of_other_op = word.text in _all_keywords(registry) and not word.is_argument
        if word.is_argument and _takes_any_word(word.op, registry):
            return None
        # A `SAME` may be about a type or a dictionary, where any word can stand.
        if word.is_continued and not (word.has_parentheses and not word.is_argument and (meant or others)):
            return None
        # A bare word may also be a type or a value of an attribute.
        if not (word.has_parentheses or others or meant or is_of_other_op):
            return None
        message = f"in {registry.name}, {quoted(word.op)} has no {quoted(word.text)}{elsewhere}"
        return _Absence(message, meant, bool(others or meant or word.has_parentheses), others)
    is_old = word.text in RENAMED_OPS or word.text in REMOVED_OPS
    meant = RENAMED_OPS.get(word.text) or (
        None if others else nearest(word.text, sorted(registry.table.omp_acc_ops), cutoff=0.85)
    )
    message = f"{registry.name} has no op {quoted(word.text)}{elsewhere or ', which is from before LLVM 20' * is_old}"
    return _Absence(message, meant, bool(others or meant or is_old), others)


def _patterns(test: LitTest, *, negative: bool) -> Iterator[tuple[int, str, bool, str]]:
    """Yields each pattern that is only matched against MLIR: its start, then the arguments of `mentions_in`."""
    commands = "\n".join(line.command for line in test.run_lines)
    is_on_mlir: dict[tuple[int, str, bool, str], bool] = {}
    for reading in test.readings:
        is_mlir = "ignore-case" not in reading.options.switches and all(
            prints_mlir(run, commands) and not run.may_fail for run in reading.runs
        )
        patterns = [
            (one.pattern_start, one.pattern.text, one.is_literal, reading.continued_ops.get(one.span, ""))
            for one in reading.directives
            if (one.kind == "NOT") == negative
            and (negative or one.kind == "SAME" or "omp." in one.pattern.text or "acc." in one.pattern.text)
        ]
        for text in reading.options.implicit_nots if negative else ():
            patterns += [
                (span.start, text, False, "") for run in reading.runs if (span := test.written(text, run.run_line))
            ]
        for pattern in patterns:
            is_on_mlir[pattern] = is_mlir and is_on_mlir.get(pattern, True)
    return (pattern for pattern, is_mlir in is_on_mlir.items() if is_mlir)


def _missing_words(test: LitTest, *, negative: bool) -> Iterator[tuple[Span, _Absence]]:
    release = test.release
    if release.unsupported_release or release.is_development:
        return
    for start, pattern, is_literal, continued_op in _patterns(test, negative=negative):
        for word, absence in _absences(pattern, is_literal, continued_op, release.registry):
            if not (test.is_release_guessed and _may_be_newer(word, absence, test)) and (
                absence.releases or not _is_in_code(word, test)
            ):
                yield word.span.shifted(start), absence
        if negative and (lone := _lone_clause(pattern, release.registry) or _other_dialect(pattern, release.registry)):
            word, absence = lone
            if not _is_in_code(word, test):
                yield word.span.shifted(start), absence


@lru_cache(4096)
def _lone_clause(pattern: str, registry: Registry) -> _Missing | None:
    """Without an op, a word may be of any dialect, so only a near miss of a clause counts."""
    if not (match := _LONE_CLAUSE.match(pattern)):
        return None
    word, clauses = match[1], _all_clauses(registry)
    respelt = next((one for one in clauses if one.replace("_", "").lower() == word.replace("_", "").lower()), None)
    meant = respelt or (meant_word(word, clauses) if match[2] else None)
    if not meant or any(word + match[2] in f"{one}(" for one in (*_all_keywords(registry), *registry.table.ops)):
        return None
    absence = _Absence(f"{registry.name} has no clause {quoted(word)}", meant, True)
    return (Mention(Span(0, len(word)), word, bool(match[2])), absence)


def _other_dialect(pattern: str, registry: Registry) -> _Missing | None:
    """Finds an op whose dialect is misspelt, as in `opm.barrier`, `OMP.barrier` and `omp::barrier`."""
    if not (match := _MISSPELT_DIALECT.search(pattern)):
        return None
    meant = f"{'omp' if 'o' in match[1].lower() else 'acc'}.{match[2]}"
    absence = _Absence(f"{registry.name} has no op {quoted(match[0])}", meant, True)
    return (Mention(Span(*match.span()), match[0], True), absence) if meant in registry.table.omp_acc_ops else None


def _may_be_newer(word: Mention, absence: _Absence, test: LitTest) -> bool:
    """The input need not show the release of the compiler or the pass that makes the ops of the output."""
    makes_ops = test.is_fortran or any(_OWN_PASS.search(line.command) for line in test.run_lines)
    is_after_latest = word.text in releases.NEWER_CLAUSES if word.op else releases.NEWER_OP.fullmatch(word.text)
    return bool(is_after_latest) or (makes_ops and releases.latest() in absence.releases.values())


def _is_in_code(word: Mention, test: LitTest) -> bool:
    """What the input has, such as a key in a dictionary, the output may have too."""
    if test.is_fortran or word.op or test.release.registry.has(word.text):
        return False
    test.words_sought_in_code.add(word.text)
    places = re.finditer(rf"{re.escape(word.text)}(?![\w.])", test.text)
    return any("//" not in line_before(test.text, place.start()) for place in places)


@lit_rule("check-cannot-fail", Severity.WARNING)
def check_cannot_fail(test: LitTest) -> Iterator[Fault]:
    """A `CHECK-NOT` or an `--implicit-check-not` names an omp or acc op or clause that the release does not have.

    This happens after a typo, and when an op is renamed. It is reported only where FileCheck reads MLIR, since the
    labels of LLVM IR have similar names.

    ```diff
     // RUN: mlir-opt %s | FileCheck %s
    -// CHECK-NOT: acc.copy_in
    +// CHECK-NOT: acc.copyin
     func.func private @f()
    ```
    """
    for span, (message, meant, *_) in islice(_missing_words(test, negative=True), _MOST_REPORTED):
        fixes = change_to(meant, span, Applicability.UNSAFE)
        yield Fault(span, f"this check cannot fail: {message}{did_you_mean(meant)}", fixes)


@lit_rule("check-cannot-match", Severity.WARNING)
def check_cannot_match(test: LitTest) -> Iterator[Fault]:
    """A directive expects an omp or acc op or clause that is misspelt, or is in the syntax of another release.

    If the release is not set, the latest release's syntax is accepted too in a Fortran test, and in a test of an omp or
    acc pass, whose input need not show the release.

    ```diff
     // RUN: mlir-opt %s | FileCheck %s
     func.func @wait() {
    -  // CHECK: omp.taskwiat
    +  // CHECK: omp.taskwait
       omp.taskwait
       return
     }
    ```
    """
    for span, (message, meant, is_explained, _) in islice(_missing_words(test, negative=False), _MOST_REPORTED):
        if is_explained:
            fixes = change_to(meant, span, Applicability.UNSAFE)
            yield Fault(span, f"this check cannot match: {message}{did_you_mean(meant)}", fixes)
