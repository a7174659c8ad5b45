"""The settings file. Users keep it in their repositories, so what is valid now must stay valid.

It comes with whatever repository is opened, so it must never name a program.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.analysis.document import RELEASE_CHOICES
from omp_acc_lsp.analysis.reporting.catalog import all_codes
from omp_acc_lsp.rules.findings import Severity
from omp_acc_lsp.text.phrases import did_you_mean, nearest, printable, quoted, quoted_list

FILE_NAME = ".omp-acc-lsp.toml"
# This choice of release runs the `llvm-tblgen` of the user's tree, so only a flag or the editor can make it.
TOOLCHAIN = "toolchain"

_KEYS = ("llvm", "rules")
_LEVELS: dict[str, Severity | None] = {**{severity.value: severity for severity in Severity}, "off": None}


@dataclass(frozen=True)
class Settings:
    release: str | Registry = "auto"  # one of `RELEASE_CHOICES`, or the tables of the user's tree
    severities: Mapping[str, Severity | None] = field(default_factory=dict)  # by code; None turns a rule off

    def with_release(self, flag: str | Registry | None) -> Settings:
        return replace(self, release=flag) if flag else self


class SettingsError(Exception):
    """The settings file cannot be used. The message is one line that starts with the file's path."""


def settings_file(folder: Path) -> Path | None:
    """Returns the nearest settings file in `folder` or above it."""
    start = Path(os.path.abspath(folder))  # noqa: PTH100 - `resolve` would leave the tree that the user sees
    # Unlike `Path.is_file`, this never raises.
    candidates = (above / FILE_NAME for above in (start, *start.parents))
    return next(filter(os.path.isfile, candidates), None)


def settings_for(folder: Path) -> Settings:
    """Reads the nearest settings file, or raises `SettingsError`."""
    file = settings_file(folder)
    if file is None:
        return Settings()
    import tomllib  # here, so that `check` starts sooner where there is no such file

    try:
        return _settings_in(tomllib.loads(file.read_bytes().decode("utf-8-sig")))
    except OSError as error:
        reason = error.strerror or str(error)
    except (ValueError, RecursionError) as error:  # this includes a file that is not UTF-8 or not TOML
        reason = str(error)
    raise SettingsError(printable(f"{file}: {reason}"))


def _settings_in(table: dict[str, Any]) -> Settings:
    for key in table:
        _one_of(_KEYS, key, "a key")
    if table.get("llvm") == TOOLCHAIN:
        raise ValueError("`llvm` cannot be `toolchain` here, since that runs a program; use --llvm instead")
    rules = table.get("rules", {})
    if not isinstance(rules, dict):
        raise ValueError('`rules` must be a table, with lines such as `unresolved-symbol = "error"`')
    codes = all_codes()
    for code in rules:
        if code not in codes:
            raise ValueError(f"there is no rule named {quoted(code)}{did_you_mean(nearest(code, codes))}")
    return Settings(
        _one_of(RELEASE_CHOICES, table.get("llvm", "auto"), "`llvm`"),
        {code: _LEVELS[_one_of(_LEVELS, level, quoted(f"rules.{code}"))] for code, level in rules.items()},
    )


def _one_of(choices: Collection[str], value: object, subject: str) -> str:
    if (word := str(value)) in choices:
        return word
    meant = None if word.isdigit() else nearest(word, choices)
    raise ValueError(f"{subject} must be {quoted_list(choices)}, not {quoted(word)}{did_you_mean(meant)}")
