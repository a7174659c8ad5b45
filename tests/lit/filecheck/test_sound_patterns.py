"""A pattern that matches a line of a valid module is never reported, however much of it is left to wildcards."""

import os
import random
import re

import pytest

from support.marks import reported
from support.tools import ROOT

LINES = int(os.environ.get("FILECHECK_CASES", 100))


def pattern_for(line, rng):
    line = re.sub(r"%[\w#]+", rng.choice(["%{{.*}}", "%[[V]]", "[[V]]"]), line.replace("[[", "{{..}}"))
    parts = re.findall(r"%?\{\{.*?\}\}|%?\[\[V\]\]|[\w.]+|.", line)
    for _ in range(rng.randint(0, 2)):
        start = rng.randrange(len(parts))
        parts[start : start + rng.randint(1, 12)] = ["{{.*}}"]
    return "".join(parts[: rng.randint(1, 2 * len(parts))]).replace("{{{", "{{.}}{{")


@pytest.mark.parametrize("release", ["20", "21", "22", "23"])
def test_patterns_made_from_the_fixtures(release):
    texts = (file.read_text() for file in sorted((ROOT / f"tests/fixtures/llvm-{release}").glob("*.mlir")))
    lines = [line.strip() for text in texts for line in re.findall(r"(?m)^[^/\n]*\b(?:omp|acc)\.[^/\n]*$", text)]
    rng = random.Random(16)
    checks = [f"// CHECK{rng.choice(['', '-NOT'])}: {pattern_for(line, rng)}" for line in rng.choices(lines, k=LINES)]
    text = "\n".join(["// RUN: mlir-opt %s | FileCheck %s -DV=1", *checks])
    found = [(text[one.span.start :].partition("\n")[0], one.message) for one in reported(text, release)]
    assert found == []
