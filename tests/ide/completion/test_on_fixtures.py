"""Completion all over the fixtures, whole and broken."""

import random
import re

import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_lsp.ide.completion import complete
from omp_acc_lsp.ide.signature import signature
from omp_acc_lsp.ir.snapshot import Snapshot
from support.fixtures import fixture_chunks

pytestmark = pytest.mark.slow

# Uses of names, and keywords of omp and acc ops. Definitions are the user's to name.
_WRITTEN = re.compile(
    r"^ *(?:%\S+ = )?(?P<op>(?:omp|acc)\.[\w.]+)(?![\w.]| =)"
    r"|(?<=[(\[ ])(?P<word>[a-z_A-Z]+)(?=[(,)])|(?<=[(\[{])(?P<name>[%@]\w+)(?=[ ,)])",
    re.MULTILINE,
)


@pytest.mark.parametrize("release", [20, 21, 22, 23])
def test_what_the_fixtures_have_is_offered(release):
    missing, seen = [], set()
    for text in fixture_chunks(release):
        snapshot = Snapshot(text, bundled(release))
        for match in _WRITTEN.finditer(text):
            word, start = match[match.lastgroup], match.start(match.lastgroup)
            op, line = snapshot.op_at(start), text[text.rfind("\n", 0, start) + 1 : start]
            key = op and (op.name, op.parent and op.parent.name, re.sub(r"[%@]\w+", "%", line[-12:] + word))
            if (
                op is None
                or op.dialect not in ("omp", "acc")
                or re.search(r"//|\^|!llvm.struct|array<", line)
                or key in seen
            ):
                continue
            seen.add(key)
            is_defined_here = any(word == value.name for region in op.regions for value in region.arguments)
            found = {completion.label for completion in complete(snapshot, start + 1).items}
            missing += [f"{line}‸{word}"] if word not in found and not is_defined_here else []
    assert missing == []


def test_broken_and_truncated_files():
    chance = random.Random(1)
    for whole in chance.sample(fixture_chunks(), 40):
        for _ in range(6):
            cut = chance.randrange(len(whole))
            junk = "".join(chance.choices([*'%@^#!"(){}[]<>:,= \n\\é', "\r\n", "omp.", "loc("], k=chance.randrange(4)))
            text = whole[:cut] + junk + chance.choice(["", whole[cut:], whole[cut + 9 :]])
            snapshot = Snapshot(text, bundled(chance.choice([20, 21, 22])))
            for offset in (cut, cut + len(junk), len(text), chance.randrange(len(text) + 1)):
                span = complete(snapshot, offset).span
                assert span.start <= offset <= span.end
                assert "\n" not in text[slice(*span)]
                signature(snapshot, offset)
