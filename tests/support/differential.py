"""Compares our errors with the real verifier's. For a long run of mutants, from `tests/`:

python -m support.differential RELEASE COUNT [SEED]
"""

import re
import sys
from dataclasses import dataclass, field
from itertools import groupby

from support import llvm
from support.fixtures import chunks, fixture_chunks
from support.generators.mutants import Mutator
from support.marks import findings

_BATCH = 40
_IN_SCOPE = re.compile(r"\b(?:omp|acc)\.|SSA value|redefinition|defined outside|prior uses|dominate")


def refusals(texts, release):
    """Returns for each text whether LLVM rejects it or crashes. Starting the tool is slow, so they go in batches."""
    if len(texts) == 1:
        return [llvm.verify(texts[0], release=release).outcome != "accepts"]
    if len(texts) > _BATCH or len(set(map(llvm.uses_fir, texts))) > 1:
        runs = (
            list(run) for _, run in groupby(enumerate(texts), lambda pair: (pair[0] // _BATCH, llvm.uses_fir(pair[1])))
        )
        return [one for run in runs for one in refusals([text for _, text in run], release)]
    result = llvm.verify("\n// -----\n".join(texts), "--split-input-file", release=release)
    printed = chunks(result.output)
    if result.outcome == "crashes" or len(printed) != len(texts):
        half = len(texts) // 2
        return refusals(texts[:half], release) + refusals(texts[half:], release)
    return [not part.strip() for part in printed]


@dataclass
class Tally:
    accepted: int = 0
    refused: int = 0
    false_errors: list = field(default_factory=list)
    misses: list = field(default_factory=list)

    @property
    def caught(self):
        return 1 - len(self.misses) / self.refused if self.refused else 1

    def __str__(self):
        return (
            f"false errors {len(self.false_errors)}/{self.accepted}, "
            f"caught {self.refused - len(self.misses)}/{self.refused} ({self.caught:.1%})"
        )


def compare(labelled, release, *, every_dialect=False):
    """`labelled` has a label for each text. Without `every_dialect`, only misses in omp and acc count."""
    tally = Tally()
    # Only 22 comes with flang.
    labelled = {text: label for text, label in labelled.items() if release == 22 or not llvm.uses_fir(text)}
    for (text, label), is_refused in zip(labelled.items(), refusals(list(labelled), release), strict=True):
        errors = [diagnostic for diagnostic in findings(text, release) if diagnostic.severity == "error"]
        if not is_refused:
            tally.accepted += 1
            tally.false_errors += [(label, errors[0].message, text)] if errors else []
        elif errors:
            tally.refused += 1
        elif is_in_scope(result := llvm.verify(text, release=release), text) or every_dialect:
            tally.refused += 1
            tally.misses.append((label, first_error(result), text))
    return tally


def is_in_scope(result, text):
    """Returns whether LLVM crashes, or objects to a name or to an omp or acc op."""
    line = "".join(text.split("\n")[result.line - 1 : result.line])
    return result.outcome == "crashes" or _IN_SCOPE.search(f"{first_error(result)} {line}") is not None


def first_error(result):
    found = re.search(r"error: (.*)", result.stderr)
    return found[1] if found and result.outcome == "rejects" else result.outcome


def valid_modules(release):
    """Returns the fixtures that `release` accepts, in custom and in generic form."""
    candidates = list(dict.fromkeys(fixture_chunks() + fixture_chunks(release)))
    custom = [
        text for text, is_refused in zip(candidates, refusals(candidates, release), strict=True) if not is_refused
    ]
    generic = llvm.printed(
        "\n// -----\n".join(custom), "--split-input-file", "--mlir-print-op-generic", release=release
    )
    return custom * 2 + chunks(generic)


def on_mutants(release, count, seed):
    return compare(Mutator(valid_modules(release), seed).mutants(count), release)


def report(title, tally):
    for kind, cases in (("false error", tally.false_errors), ("missed", tally.misses)):
        for label, message, _ in cases:
            print(f"{kind}: {message[:130]}\n    {label[:230]}")
    print(f"{title}: {tally}")


if __name__ == "__main__":
    release, count, seed = (*map(int, sys.argv[1:]), 0)[:3]
    report(f"LLVM {release}", on_mutants(release, count, seed))
