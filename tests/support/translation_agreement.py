"""Compares our warnings with `mlir-translate`, on damaged modules that the verifier accepts. From `tests/`:

OMP_ACC_LSP_CORPUS=FOLDER python -m support.translation_agreement COUNT SEED
"""

import random
import re
import sys
from collections import Counter
from typing import NamedTuple

from support import llvm
from support.differential import refusals
from support.fixtures import chunks, corpus_files
from support.marks import findings

_BATCH = 40
_LONGEST_MODULE = 30_000
_NUMBER_TYPE = r"(?<![\w%@.])(?:i1|i8|i16|i32|i64|f32|f64)\b"
_NUMBER_TYPES = ("i1", "i8", "i16", "i32", "i64", "i128", "f16", "f32", "f64", "f80", "index")
_OP_NAME = r"(?<![\w!#.@%\"])(?:omp|llvm)\.[a-z_.]+"
_MARKER = "end_of_module"


class Mutant(NamedTuple):
    label: str
    original: str
    text: str


def translation_errors(texts, release=22):
    """Returns for each text why it cannot be translated, or an empty string. A crash costs one more run."""
    errors = []
    while batch := texts[len(errors) : len(errors) + _BATCH]:
        # The marker is a syntax error, so its message separates those of the modules.
        joined = "".join(f"{text}\n// -----\n{_MARKER}\n// -----\n" for text in batch)
        result = llvm.run("mlir-translate", joined, "--mlir-to-llvmir", "--split-input-file", release=release)
        *whole, _ = re.split(rf".*'{_MARKER}'.*\n{_MARKER}\n\^\n", result.stderr)
        errors += ["" if " warning: " in part.partition("\n")[0] and " error: " not in part else part for part in whole]
        errors += ["crashes"] * (len(whole) < len(batch))
    return errors


def with_typo(line, text, rng):
    """Returns the line with one typo."""

    def change(pattern, new):
        match = rng.choice([*re.finditer(pattern, line)] or [None])
        return line[: match.start()] + new(match[0]) + line[match.end() :] if match else line

    def without_a_letter(name):
        at = rng.randrange(name.index(".") + 1, len(name))
        return name[:at] + name[at + 1 :]

    def another(pattern):
        return pattern, lambda _: rng.choice(re.findall(pattern, text))

    typos = [
        *map(another, (r"%[\w#]+", _OP_NAME, r"@[\w.]+")),
        (_OP_NAME, without_a_letter),
        (_NUMBER_TYPE, lambda _: rng.choice(_NUMBER_TYPES)),
        (r"[(),:]|->| to ", lambda _: " "),
        (r", %[\w#]+", lambda _: ""),
        (r"^.+", lambda whole: "" if whole.count("{") == whole.count("}") else whole),
    ]
    return change(*rng.choice(typos))


def mutant(text, rng):
    """Makes a typo on a line with an omp op or, one time in five, changes a number type throughout the module."""
    if rng.randrange(5) == 0:
        old, new = rng.choice(re.findall(_NUMBER_TYPE, text) or ["i32"]), rng.choice(_NUMBER_TYPES)
        return Mutant(f"{old} to {new}", text, re.sub(_NUMBER_TYPE, lambda m: new if m[0] == old else m[0], text))
    lines = text.split("\n")
    row = rng.choice([row for row, line in enumerate(lines) if "omp." in line])
    before, lines[row] = lines[row], with_typo(lines[row], text, rng)
    return Mutant(f"{before.strip()}\n    to {lines[row].strip()}", text, "\n".join(lines))


def translatable(texts):
    texts = [re.sub(r"(?m)^\s*//.*\n", "", text) for text in texts]
    texts = [text for text in texts if "omp." in text and len(text) < _LONGEST_MODULE and not llvm.uses_fir(text)]
    return [text for text, error in zip(texts, translation_errors(texts), strict=True) if not error]


def verified_mutants(modules, count, rng):
    """Returns those of `count` mutants that the verifier accepts, each with the error of its translation."""
    made = {
        one.text: one for one in (mutant(rng.choice(modules), rng) for _ in range(count)) if one.text != one.original
    }
    kept = [one for one, is_refused in zip(made.values(), refusals(list(made), 22), strict=True) if not is_refused]
    return list(zip(kept, translation_errors([one.text for one in kept]), strict=True))


def new_codes(one):
    """Returns the codes that we report more often than in the original."""
    before, after = (Counter(d.code for d in findings(text, 22) if d.severity != "hint") for text in one[1:])
    return sorted(after - before)


def search(texts, count, seed):
    """Returns the mutants that verify but are not translated, each with the error and with our new codes."""
    results = verified_mutants(translatable(texts), count, random.Random(seed))
    return [(one, error, new_codes(one)) for one, error in results if error]


if __name__ == "__main__":
    corpus = [chunk for file in corpus_files() for chunk in chunks(file.read_text(encoding="utf-8"))]
    failures = search(corpus, *map(int, sys.argv[1:]))
    for one, error, codes in failures:
        if not codes:
            print(f"missed: {error.splitlines()[0][:130]}\n    {one.label[:400]}")
    for kind, is_typo in (("typos", True), ("changed types", False)):
        found = [bool(codes) for one, _, codes in failures if ("\n" in one.label) == is_typo]
        print(f"{kind}: something new about {sum(found)} of {len(found)}")
