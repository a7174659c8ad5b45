"""Quick fixes."""

from lsprotocol import types as lsp

from support.client import URI, at, connected, on_line, replace
from support.samples import PRIVATE


async def test_the_quick_fix_corrects_an_unresolved_symbol():
    async with connected() as editor:
        editor.open(PRIVATE.replace("(@counter", "(@countr"))
        assert await editor.actions(on_line(4, 0, 0), only=["quickfix"]) == []

        action, *_ = await editor.actions(on_line(2, 25, 25), only=["quickfix"])
        assert (action.title, action.kind, action.is_preferred) == ("Change to `@counter`", "quickfix", False)
        assert [diagnostic.code for diagnostic in action.diagnostics] == ["unresolved-symbol"]
        [edit] = action.edit.changes[URI]
        assert edit == lsp.TextEdit(range=on_line(2, 23, 30), new_text="@counter")

        editor.change(replace(edit.range, edit.new_text))
        assert await editor.pulled() == []


async def test_a_long_selection_gets_the_fixes_of_its_first_diagnostics():
    async with connected() as editor:
        editor.open("omp.barier\n" * 150)
        found = await editor.actions(lsp.Range(start=at(10, 0), end=at(150, 0)), only=["quickfix"])
        assert {action.diagnostics[0].range.start.line for action in found} == set(range(10, 110))
