"""Settings, lit tests and bulk fixes, as an editor meets them."""

import pytest
from lsprotocol import types as lsp

from support import client
from support.client import PULLS, connected, on_line, replace
from support.samples import UNDEFINED
from support.tools import PRODUCT

WATCHES = {
    "workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}, "diagnostics": {"refreshSupport": True}}
}
SINCE_21 = "%loop = omp.new_cli\n"
LOOP = "omp.wsloop {\nomp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {\nomp.yield\n}\nomp.terminator\n}\n"


@pytest.fixture
def settings(tmp_path, monkeypatch):
    """Returns the path of the settings file for the editor's document."""
    uri = (tmp_path / "é 1" / "a.mlir").as_uri()
    monkeypatch.setattr(client, "URI", uri)
    monkeypatch.setattr(client, "DOCUMENT", lsp.TextDocumentIdentifier(uri=uri))
    (tmp_path / "é 1").mkdir()
    return tmp_path / "é 1" / ".omp-acc-lsp.toml"


def save(editor):
    editor.client.text_document_did_save(lsp.DidSaveTextDocumentParams(text_document=client.DOCUMENT))


def apply(editor, action):
    [edit] = action.edit.changes[client.URI]
    editor.change(replace(edit.range, edit.new_text))
    return edit.new_text


async def severities(editor):
    return [lsp.DiagnosticSeverity(diagnostic.severity).name for diagnostic in await editor.pulled()]


async def test_settings_are_read_on_open_and_on_save(settings):
    settings.write_text("llvm = 20")
    async with connected() as editor:
        editor.open(SINCE_21)
        assert len((await editor.pushed()).diagnostics) == 1
        settings.unlink()
        save(editor)
        assert list((await editor.pushed()).diagnostics) == []


async def test_a_client_that_watches_and_pulls_is_asked_to_pull_again(settings):
    async with connected(PULLS | WATCHES) as editor:
        registered = []
        editor.client.feature(lsp.CLIENT_REGISTER_CAPABILITY)(lambda params: registered.extend(params.registrations))
        editor.open(UNDEFINED)
        assert await severities(editor) == ["Error"]
        assert [each.register_options for each in registered] == [
            {"watchers": [{"globPattern": f"**/{settings.name}"}]}
        ]

        settings.write_text('rules.undefined-value = "warning"')
        event = lsp.FileEvent(uri=settings.as_uri(), type=lsp.FileChangeType.Created)
        editor.client.workspace_did_change_watched_files(lsp.DidChangeWatchedFilesParams(changes=[event]))
        assert await severities(editor) == ["Warning"]
        assert editor.client.diagnostic_refresh_count == 1


async def test_wrong_settings_are_told_once(settings):
    settings.write_text("lvm = 20")
    async with connected(PULLS) as editor:
        editor.open(UNDEFINED)
        save(editor)
        assert await severities(editor) == ["Error"]
        [told] = editor.client.messages
        assert "did you mean `llvm`?" in told.message


async def test_the_flag_beats_the_settings(settings):
    settings.write_text("llvm = 22")
    async with connected(PULLS, command=[*PRODUCT, "--llvm", "20"]) as editor:
        editor.open(SINCE_21)
        assert await severities(editor) == ["Error"]


async def test_an_error_can_be_expected():
    async with connected(PULLS) as editor:
        editor.open(UNDEFINED.replace("\n", "\r\n"))
        assert await editor.actions(on_line(1, 9, 9), only=["source.fixAll"]) == []
        *_, action = await editor.actions(on_line(1, 9, 9), only=["quickfix"])
        assert apply(editor, action) == "  // expected-error @below {{}}\r\n"
        assert await severities(editor) == ["Hint"]
        assert await editor.actions(on_line(2, 9, 9), only=["quickfix"]) == []


async def test_all_safe_fixes_are_one_edit():
    async with connected(PULLS) as editor:
        editor.open(f"func.func @f(%n: i32) {{\n{LOOP * 2}return\n}}\n".replace("\n", "\r\n"))
        [action] = await editor.actions(on_line(0, 0, 0), only=["source"])
        assert (action.kind, await severities(editor)) == ("source.fixAll", ["Error"] * 2)
        apply(editor, action)
        assert await editor.pulled() == []


async def test_of_too_many_diagnostics_the_errors_are_kept():
    async with connected(PULLS) as editor:
        editor.open("// omp-acc-lsp: ignore\n" * 2100 + UNDEFINED)
        assert await severities(editor) == ["Warning"] * 1998 + ["Information", "Error"]


async def test_an_unused_declaration_is_faded():
    async with connected(PULLS) as editor:
        editor.open("omp.private {type = private} @idle : i32\nfunc.func @f() { return }\n")
        [hint] = await editor.pulled()
        assert (hint.code, list(hint.tags)) == ("unused-declaration", [lsp.DiagnosticTag.Unnecessary])
