"""Gives a sentence or two about each op, clause and enum case."""

from __future__ import annotations

import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from omp_acc_grammar.definitions import OMP_AND_ACC


@cache
def _texts(dialect: str) -> dict[str, Any]:
    if dialect not in OMP_AND_ACC:
        return {}
    return tomllib.loads((Path(__file__).parent / f"{dialect}.toml").read_text(encoding="utf-8"))


def describe_op(name: str) -> str:
    return str(_texts(name.partition(".")[0]).get("ops", {}).get(name, ""))


def describe_clause(op_name: str, keyword: str) -> str:
    texts = _texts(op_name.partition(".")[0])
    own = texts.get("clauses_of", {}).get(op_name, {})
    return str(own.get(keyword) or texts.get("clauses", {}).get(keyword, ""))


def describe_case(enum: str, case: str) -> str:
    """Describes a case of `enum`, which is the name of a dialect's attribute, such as `omp.schedulekind`."""
    return str(_texts(enum.partition(".")[0]).get("cases", {}).get(enum, {}).get(case, ""))
