"""Picks the parts of a large text that a hover or a definition needs, so that neither waits for the whole analysis.

They are the op at the cursor, the modules around it, the declarations and aliases that it refers to, and the users of
the symbol at the cursor. A feature that reads more must be given `Analysis.snapshot`.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from omp_acc_lsp.analysis.top_level import IrregularError, TopLevel
from omp_acc_lsp.ir import symbols
from omp_acc_lsp.syntax import tokens as t
from omp_acc_lsp.text.lines import line_around
from omp_acc_lsp.text.spans import Span

_ALIASES = re.compile(rf"[!#]{t.SUFFIX}(?!<)")
_NAMES = re.compile(rf"{_ALIASES.pattern}|{t.SYMBOL_NAME}|(?<=_name = ){t.QUOTED}")
_ESCAPED_SYMBOL = re.compile(r'@"[^"\n]*\\')
_MAX_USERS = 120  # a hover counts up to 100 uses
_MAX_SEARCHES = 40
_MAX_SHARE = 0.5  # of the text; with more, it is better to wait for all of it


def excerpt_at(top: TopLevel, offset: int) -> list[Span]:
    """Returns the parts in text order. It raises `IrregularError` if the request needs the whole text."""
    text, own = top.text, top.at(max(offset - 1, 0))
    on_line = list(_NAMES.finditer(text, *line_around(text, offset)))
    at_cursor = [_key(name[0]) for name in on_line if name.start() <= offset <= name.end()]
    in_aliases = _with_aliases(top, (piece for key in at_cursor if key[0] != "@" for piece in _declaring(top, key)))
    subjects = {key[1:] for key in at_cursor if key[0] == "@"}.union(*(_symbols_in(top, one) for one in in_aliases))

    pieces = {own, top.at(offset), *(piece for name in on_line for piece in _declaring(top, _key(name[0])))}
    pieces.update(piece for name in subjects for piece in _declaring(top, f"@{name}"))
    pieces = _with_aliases(top, pieces)
    # The directive of a construct is told by its privatizers and recipes, and that of a function by its routine.
    named = {name for piece in pieces for name in _symbols_in(top, piece)}
    declarations = (piece for name in named for piece in _declaring(top, f"@{name}"))
    pieces.update(piece for piece in declarations if top.op_name(piece).startswith(("omp.", "acc.")))
    pieces.update(piece for name in subjects for piece in _users(top, name))
    spans = [top.span(piece) for piece in sorted(_with_aliases(top, pieces.union(top.frame), skips_locations=True))]
    if sum(end - start for start, end in spans) > _MAX_SHARE * len(text):
        raise IrregularError
    return spans


def _key(token: str) -> str:
    return token if token[0] in "!#" else f"@{t.unquoted(token.removeprefix('@'))}"


def _declaring(top: TopLevel, key: str) -> Iterable[int]:
    return top.declaring.get(key, ())


def _symbols_in(top: TopLevel, piece: int) -> set[str]:
    return symbols.symbols_in(top.text[slice(*top.span(piece))])


def _with_aliases(top: TopLevel, pieces: Iterable[int], *, skips_locations: bool = False) -> set[int]:
    """Adds the aliases that the pieces use, also through other aliases."""
    found = set(pending := list(pieces))
    while pending:
        for name in set(_ALIASES.findall(top.text, *top.span(pending.pop()))):
            if not (skips_locations and name.startswith("#loc")):
                pending += (new := set(_declaring(top, name)) - found)
                found |= new
    return found


def _users(top: TopLevel, name: str) -> Iterator[int]:
    """Yields the pieces that mention a symbol. For a function, it adds those that decide whether it is device code."""
    if not name or _ESCAPED_SYMBOL.search(top.text):
        raise IrregularError
    is_function = any(_is_function(top, piece) for piece in _declaring(top, f"@{name}"))
    device_code = _some_device_code(top) if is_function else []
    yield from device_code
    names = [name]
    for each in names:
        for piece in islice(top.containing(each), None if device_code else _MAX_USERS):
            if top.op_name(piece)[0] in "!#" or len(names) > _MAX_SEARCHES:
                raise IrregularError
            yield piece
            if device_code and (caller := top.declared_name(piece)) and caller not in names:
                names.append(caller)


def _is_function(top: TopLevel, piece: int) -> bool:
    return top.op_name(piece) in symbols.FUNCTION.declared_by


def _some_device_code(top: TopLevel) -> list[int]:
    marked = (piece for piece in top.containing("omp.declare_target") if _is_function(top, piece))
    return [*islice(top.containing("omp.target"), 1), *islice(marked, 1)]
