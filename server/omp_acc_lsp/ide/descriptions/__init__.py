"""Gives a sentence or two about each op, clause and enum case."""

from __future__ import annotations

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from omp_acc_grammar.definitions import Definition
from omp_acc_lsp.ide.markdown import escaped
from omp_acc_lsp.text.phrases import shortened

_MAX_SUMMARY_LENGTH = 600


@cache
def _texts(dialect: str) -> dict[str, Any]:
    files = {file.stem: file for file in Path(__file__).parent.glob("*.toml")}
    return tomllib.loads(files[dialect].read_text(encoding="utf-8")) if dialect in files else {}


def describe_op(op: Definition | None) -> str:
    """Returns our own text, or else the op's summary in the user's ODS files."""
    if op is None:
        return ""
    return str(_texts(op.name.partition(".")[0]).get("ops", {}).get(op.name) or _from_ods(op.summary))


def example_of(op: Definition) -> str:
    """Returns a typical use of a host op whose syntax alone does not show one, and otherwise the empty string."""
    return str(_texts(op.name.partition(".")[0]).get("examples", {}).get(op.name, ""))


def describe_clause(op: Definition | None, keyword: str) -> str:
    """Returns our own text, or else the clause's summary in the user's ODS files. For a new op, that comes first."""
    if op is None:
        return ""
    texts, summary = _texts(op.name.partition(".")[0]), _from_ods(op.clause_summaries.get(keyword, ""))
    own = texts.get("clauses_of", {}).get(op.name, {}).get(keyword) or texts.get("clauses", {}).get(keyword, "")
    return str(own or summary if op.name in texts.get("ops", {}) else summary or own)


def _from_ods(summary: str) -> str:
    return escaped(shortened(summary, _MAX_SUMMARY_LENGTH))


def describe_case(enum: str, case: str) -> str:
    """Describes a case of `enum`, which is the name of a dialect's attribute, such as `omp.schedulekind`."""
    return str(_texts(enum.partition(".")[0]).get("cases", {}).get(enum, {}).get(case, ""))
