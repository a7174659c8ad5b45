"""Writes the tool's result with as much of the user's text as still says the same."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.preview.merging.matching import Origins
from omp_acc_lsp.preview.merging.naming import Aliases, Names, name_of
from omp_acc_lsp.preview.merging.statements import LABEL, MODULE, Body, Named, Statement, Tree
from omp_acc_lsp.text.lines import indentation_at, line_start
from omp_acc_lsp.text.spans import Edit, Span

_REST_OF_LINE = re.compile(r"[ \t]*(?://[^\r\n]*)?(?=\r?\n|\Z)|")
_THROUGH_BLANK_LINE = re.compile(r"(?s:.*)\n[ \t]*(?=\r?\n)")
_HEADER = re.compile(r"(?:[ \t]*(?://.*)?\r?\n)*")
_BARE_MODULE = "module {}"


def under_header(written: str, result: str, line_end: str) -> str:
    """Returns the tool's own print, below the comments that the user's text starts with, such as its RUN lines."""
    return _matched(_HEADER, written, 0) + result.rstrip("\n").replace("\n", line_end)


def merged(written: str, printed: str, result: str, read: Callable[[str], Snapshot], line_end: str) -> str:
    """Merges a tool's changes into `written`. `printed` is its print of that, and `result` the one after the passes."""
    original, before, after = Tree(read(f"{line_end}{written}")), Tree(read(printed)), Tree(read(result))
    if not (original.top.statements and _is_one_module(before.top) and _is_one_module(after.top)):
        return under_header(written, result, line_end)
    old, new = before.top, after.top
    if not _is_one_module(original.top):  # the tool has put a module around it
        if new.statements[0].shape == _BARE_MODULE:
            old, new = old.statements[0].bodies[0], new.statements[0].bodies[0]
        else:
            original = Tree(read(_in_module(original, line_end)))
    return _Writer(original, after, Origins(original.top, old, new), new, line_end).text().lstrip("\r\n")


def _is_one_module(top: Body) -> bool:
    return [statement.name for statement in top.statements] == [MODULE]


def _in_module(tree: Tree, line_end: str) -> str:
    start, end = _header_end(tree), tree.top.statements[-1].span.end
    end += len(_matched(_REST_OF_LINE, tree.text, end))
    return f"{tree.text[:start]}{line_end}module {{{tree.text[start:end]}{line_end}}}{tree.text[end:]}"


def _matched(pattern: re.Pattern[str], text: str, start: int) -> str:
    match = pattern.match(text, start)
    return match[0] if match else ""


def _without_last_line(text: str) -> str:
    return text[: line_start(text, len(text))].removesuffix("\n").removesuffix("\r")


def _header_end(tree: Tree) -> int:
    """Finds the end of the header. Comments above the first op belong to the op if a gap or an alias sets them off."""
    above = _without_last_line(tree.text[: tree.top.statements[0].span.start])
    ends = [end + len(_matched(_REST_OF_LINE, above, end)) for end in tree.alias_ends.values() if end <= len(above)]
    blank = _matched(_THROUGH_BLANK_LINE, tree.text[: len(above) + 2], 0)
    return min(max([*ends, len(blank)]) or len(above), len(above))


class _Writer:
    def __init__(self, original: Tree, result: Tree, origins: Origins, top: Body, line_end: str) -> None:
        self._original, self._result, self._origins, self._top, self._line_end = (
            original,
            result,
            origins,
            top,
            line_end,
        )
        self._header_end = _header_end(original)
        self._names = Names(origins, top)
        self._aliases = Aliases(original, result, self._header_end)
        self._used = {target for outer in top.statements for each in outer.walk() for _, target in each.references}
        self._printed_name_of = {old: new for new, old in origins.printing.old_name_of.items()}

    def text(self) -> str:
        below = self._original.top._replace(span=Span(self._header_end, len(self._original.text)))
        body = self._body(self._top, below, "", keeps_form=True)
        aliases = "".join(self._line_end + line for line in self._aliases.definitions)
        return self._original.text[: self._header_end] + aliases + body

    def _rest_of_line(self, offset: int) -> str:
        return _matched(_REST_OF_LINE, self._original.text, offset)

    def _new_lines(self, statements: Sequence[Statement], indent: str) -> Iterator[str]:
        for statement in statements:
            moved = self._origins.written(statement) if statement in self._origins.moved else None
            own_indent = indent[:-2] if statement.name == LABEL else indent
            comment = self._rest_of_line(moved.span.end) if moved else ""
            yield f"{self._line_end}{own_indent}{self._statement(statement, moved, own_indent)}{comment}"

    def _body(self, body: Body, original: Body | None, outer_indent: str, *, keeps_form: bool) -> str:
        """Comments on lines of their own always stay. One at the end of a line goes where its op goes.

        What only one form prints, such as an entry block's label, is left as it is if the op `keeps_form`.
        """
        if original is None:
            return "".join([*self._new_lines(body.statements, f"{outer_indent}  "), self._line_end, outer_indent])
        text, origins = self._original.text, self._origins
        first_op = next((each for each in original.statements if each.name != LABEL), None)
        indent = indentation_at(self._original.text, first_op.span.start) if first_op else f"{outer_indent}  "

        # The statements that stay in their place, each with the new ones that come before it.
        staying: dict[Statement, tuple[Statement, list[Statement]]] = {}
        new: list[Statement] = []
        for statement in body.statements:
            printed = origins.passes.old_of.get(statement)
            if written := printed and origins.printing.old_of.get(printed):
                staying[written], new = (statement, new), []
            elif not (printed and keeps_form):
                new.append(statement)

        pieces = [self._rest_of_line(original.span.start)]
        position, needs_line_break = original.span.start + len(pieces[0]), False
        for written in original.statements:
            gap, comment = text[position : written.span.start], self._rest_of_line(written.span.end)
            position = written.span.end + len(comment)
            if written in staying:
                statement, added = staying[written]
                pieces += self._new_lines(added, indent)
                needs_line_break = needs_line_break or bool(added)
                own = self._statement(statement, written, indentation_at(self._original.text, written.span.start))
            elif keeps_form and written not in origins.printing.new_of:
                if written is original.statements[-1]:  # a terminator that the tool leaves out
                    pieces += self._new_lines(new, indent)
                    needs_line_break, new = needs_line_break or bool(new), []
                own = text[slice(*written.span)]
            else:
                pieces.append(_without_last_line(gap))
                needs_line_break = True
                continue
            # What went before may now end in a comment.
            pieces += [self._line_end + indent if needs_line_break and "\n" not in gap else gap, own, comment]
            needs_line_break = False
        pieces += self._new_lines(new, indent)
        gap = text[position : original.span.end]
        needs_line = (needs_line_break or new) and "\n" not in gap and original.span.end < len(text)
        return "".join([*pieces, self._line_end + outer_indent if needs_line else gap])

    def _statement(self, statement: Statement, written: Statement | None, indent: str) -> str:
        printed = self._origins.printed(statement)
        is_paired = written and printed and len(written.bodies) == len(printed.bodies) == len(statement.bodies)
        renames = self._renames(statement, printed, written) if written and printed else None
        if written and renames is not None and (is_paired or not statement.bodies):
            pairs = zip(statement.bodies, written.bodies, strict=False)
            edits = [
                Edit(original.span, self._body(body, original, indent, keeps_form=True)) for body, original in pairs
            ]
            own = _edited(self._original.text, Span(written.name_start, written.span.end), renames + edits, str)
            return self._results(statement, written) + own

        edits = [Edit(span, str(self._names[target])) for span, target in statement.references]
        for index, body in enumerate(statement.bodies):
            original = written.bodies[index] if written and is_paired else None
            keeps_form = bool(written and written.is_generic == statement.is_generic and written.name == statement.name)
            edits.append(Edit(body.span, self._body(body, original, indent, keeps_form=keeps_form)))

        def adapted(piece: str) -> str:
            return re.sub(r"\n *", f"{self._line_end}{indent}  ", self._aliases.renamed(piece))

        own = _edited(self._result.text, Span(statement.name_start, statement.span.end), edits, adapted)
        location = self._original.text[written.location_start : written.span.end] if written else ""
        return self._results(statement, written) + own + location

    def _renames(self, statement: Statement, printed: Statement, written: Statement) -> list[Edit] | None:
        """Returns the edits that make the user's text say `statement`, or None if more than names has changed."""
        if statement.shape != printed.shape or len(statement.references) != len(printed.references):
            return None
        becomes: dict[Named | None, Named] = {}
        for (_, old), (_, new) in zip(printed.references, statement.references, strict=True):
            if becomes.setdefault(old, new) is not new:
                return None
        edits = []
        for span, target in written.references:
            if (now := becomes.get(self._printed_name_of.get(target))) is None:
                return None
            if self._names[now] != name_of(target):
                edits.append(Edit(span, str(self._names[now])))
        return edits

    def _results(self, statement: Statement, written: Statement | None) -> str:
        if statement.name == LABEL:
            return ""
        names = [self._names[result] for result in statement.defines]
        if written:
            are_unnamed = not written.defines and self._used.isdisjoint(statement.defines)
            if are_unnamed or names == [*map(name_of, written.defines)]:
                return self._original.text[written.span.start : written.name_start]
        groups = [f"{text}:{size}" if size > 1 else text for text, size, number in names if not number]
        return f"{', '.join(groups)} = " if groups else ""


def _edited(text: str, span: Span, edits: list[Edit], adapted: Callable[[str], str]) -> str:
    """Returns that part of the text with the edits made. What lies between them goes through `adapted`."""
    pieces, position = [], span.start
    for (start, end), replacement in sorted(edits):
        pieces += [adapted(text[position:start]), replacement]
        position = end
    return "".join([*pieces, adapted(text[position : span.end])])
