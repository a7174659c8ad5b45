"""Quick fixes and previews."""

from lsprotocol import types as lsp

from support.client import URI, connected, on_line, replace
from support.samples import OFFLOAD, OFFLOAD_DIFF, OFFLOAD_MARKED, PASS, PRIVATE, UNDEFINED

SHOWS_DOCUMENTS = {"window": {"showDocument": {"support": True}}}
TOP = on_line(0, 0, 0)


async def preview(editor):
    actions = await editor.actions(TOP, only=["refactor"])
    [action] = [action for action in actions if action.title == f"Preview {PASS}"]
    assert action.edit is None
    return await editor.execute(action.command.command, action.command.arguments)


def messages(editor):
    return [(message.type, message.message) for message in editor.client.messages]


async def test_the_quick_fix_mends_an_unresolved_symbol():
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


async def test_a_preview_is_shown_as_a_diff_that_lasts_until_exit(tmp_path):
    async with connected(SHOWS_DOCUMENTS, environment={"TMPDIR": str(tmp_path)}) as editor:
        editor.open(OFFLOAD)
        result = await preview(editor)
        assert result == {"passes": [PASS], "backend": "bundled", "diff": OFFLOAD_DIFF, "text": OFFLOAD_MARKED}
        [file] = tmp_path.rglob("*.diff")
        assert (file.name, file.read_text()) == (f"a.mlir.{PASS}.diff", OFFLOAD_DIFF)
        assert [shown.uri for shown in editor.client.shown_documents] == [file.as_uri()]
        assert messages(editor) == []

        assert await preview(editor) == result, "the document has changed"
    assert list(tmp_path.iterdir()) == []


async def test_a_client_that_cannot_show_documents_is_told_where_the_preview_is(tmp_path):
    async with connected(environment={"TMPDIR": str(tmp_path)}) as editor:
        editor.open(OFFLOAD)
        await preview(editor)
        [file] = tmp_path.rglob("*.diff")
        assert messages(editor) == [(lsp.MessageType.Info, f"The preview is in {file}")]
        assert editor.client.shown_documents == []


async def test_a_module_with_errors_is_not_previewed():
    async with connected(SHOWS_DOCUMENTS) as editor:
        editor.open(OFFLOAD + UNDEFINED)
        assert await preview(editor) is None
        reason = f"{PASS} needs a module without errors. Line 10: `%x` is not defined"
        assert messages(editor) == [(lsp.MessageType.Warning, reason)]
        assert editor.client.shown_documents == []


async def test_a_pass_that_changes_nothing_is_not_offered():
    async with connected(SHOWS_DOCUMENTS) as editor:
        editor.open(OFFLOAD_MARKED)
        assert f"Preview {PASS}" not in [action.title for action in await editor.actions(TOP)]
        result = await editor.execute("omp-acc-lsp.preview", [{"uri": URI, "passes": [PASS]}])
        assert result["diff"] == ""
        assert messages(editor) == [(lsp.MessageType.Info, f"{PASS} changes nothing here.")]
