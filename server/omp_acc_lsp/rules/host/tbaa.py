"""The syntax of TBAA tags, which flang puts on nearly every load and store."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from omp_acc_lsp.ir.core import Op
from omp_acc_lsp.rules.context import CheckContext
from omp_acc_lsp.rules.findings import Finding
from omp_acc_lsp.rules.rule import op_rule, written
from omp_acc_lsp.syntax.tokens import QUOTED
from omp_acc_lsp.text.phrases import quoted

_TOKEN = re.compile(
    rf"//.*|(?P<value>{QUOTED}|[-0-9]\w*|true\b|false\b)|(?P<attribute>#[\w.$-]+)|(?P<key>\w+)|(?P<mark>\S)"
)
_ENDS = ", > }"
# What may follow each kind of token.
_FOLLOWERS = {
    kind: followers.split()
    for kind, followers in {
        "<": "key attribute < >",
        "{": "attribute < }",
        ",": "key value attribute <",
        "=": "value attribute < {",
        "key": "=",
        "attribute": f"< {_ENDS}",
        **dict.fromkeys(("value", ">", "}"), _ENDS),
    }.items()
}


@op_rule("malformed-attribute", lambda op: "tbaa" in op.attributes, only_if=written("tbaa"), is_local=True)
def tbaa_syntax(op: Op, context: CheckContext) -> Iterator[Finding]:
    for tag in op.items("tbaa"):
        if tag.type == "llvm.tbaa_tag" and (pair := _impossible_pair(tag.text)):
            message = f"in `#llvm.tbaa_tag`: {quoted(pair[1])} cannot follow {quoted(pair[0])}"
            yield Finding(op.attribute_place("tbaa"), message)


@lru_cache(1024)
def _impossible_pair(body: str) -> tuple[str, str] | None:
    tokens = [(one[0] if one["mark"] else one.lastgroup, one[0]) for one in _TOKEN.finditer(body) if one.lastgroup]
    for (kind, text), (next_kind, next_text) in pairwise(tokens):
        if kind not in _FOLLOWERS or next_kind not in _FOLLOWERS:
            break  # this is syntax that we do not know
        if next_kind not in _FOLLOWERS[kind]:
            return text, next_text
    return None
