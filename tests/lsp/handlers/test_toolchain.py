"""`RUN` lines and checks on save, through the protocol."""

import asyncio
from pathlib import Path

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from support import client
from support.client import DOCUMENT, URI, connected, on_line, replace
from support.fake_tools import HANG, fake_tool, hanging, notes_of, real_folder, until
from support.tools import PRODUCT

NAME = "omp-acc-lsp"
RUN_TEST = f"{NAME}.runTest"
LIT = "// RUN: mlir-opt %s \\\n// RUN:   | FileCheck %s\n// RUN: cat %s\n// CHECK: @a\nomp.critical.declare @a\n"
# We have no table of the index dialect, so only the tool finds the first error.
BOTH_ERRORS = "func.func @f() {\n  index.nothing\n}\n// -----\nomp.nothing\n"


def configure(editor, **section):
    editor.client.workspace_did_change_configuration(lsp.DidChangeConfigurationParams(settings={NAME: section}))


def save(editor):
    document = lsp.TextDocumentIdentifier(uri=client.URI)
    editor.client.text_document_did_save(lsp.DidSaveTextDocumentParams(text_document=document))


async def run_lenses(editor):
    lenses = await editor.client.text_document_code_lens_async(lsp.CodeLensParams(text_document=DOCUMENT))
    return [lens for lens in lenses if lens.command and lens.command.command == RUN_TEST]


def sources(diagnostics):
    return [diagnostic.source for diagnostic in diagnostics]


def pushed(editor, *expected):
    return until(lambda: sources(editor.client.diagnostics.get(URI, [])) == list(expected))


async def test_a_lens_runs_its_line_on_the_text_as_it_is_now():
    async with connected({"window": {"showDocument": {"support": True}}}, environment={"PATH": ""}) as editor:
        editor.open(LIT)
        assert await run_lenses(editor) == []
        configure(editor, toolchain={"path": str(real_folder())})
        first, second, _ = lenses = await run_lenses(editor)
        assert [(lens.range.start.line, lens.command.title) for lens in lenses] == [
            (0, "Run"),
            (2, "Run"),
            (0, "Run all 2"),
        ]
        assert (await editor.execute(RUN_TEST, first.command.arguments))["verdict"] == "passed"
        assert (await editor.execute(RUN_TEST, second.command.arguments))["verdict"] == "refused"
        editor.change(replace(on_line(4, 22, 23), "b"))
        assert (await editor.execute(RUN_TEST, first.command.arguments))["verdict"] == "failed"
        assert editor.client.messages[-1].message.startswith("Failed: FileCheck failed at line 4")
        report = Path(to_fs_path(editor.client.shown_documents[-1].uri))
        assert "omp.critical.declare @b" in report.read_text()
        with pytest.raises(JsonRpcException, match="`line` must be a number"):
            await editor.execute(RUN_TEST, [{"uri": URI, "line": "1"}])
        configure(editor, toolchain={"path": str(real_folder())}, codeLens={"runLines": False})
        assert await run_lenses(editor) == []
    await until(lambda: not report.parent.exists())


async def test_a_message_makes_no_link_of_the_users_text():
    async with connected(command=[*PRODUCT, "--toolchain", real_folder()]) as editor:
        editor.open("// RUN: '[here](command:a)' %s\n")
        await editor.execute(RUN_TEST, [{"uri": URI, "line": 0}])
        assert "[here] (command:a)" in editor.client.messages[-1].message


async def test_the_tools_diagnostics_are_pushed_on_save_and_go_when_stale():
    async with connected(command=[*PRODUCT, "--toolchain", real_folder()]) as editor:
        configure(editor, toolchain={"checkOnSave": True})
        editor.open(BOTH_ERRORS)
        for outdate in (lambda: editor.change(replace(on_line(0, 0, 0), "\n")), lambda: configure(editor)):
            save(editor)
            await pushed(editor, NAME, "mlir-opt")
            outdate()
            await pushed(editor, NAME)


async def test_a_client_that_pulls_is_told_to_pull_again():
    able = {"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": True}}}
    async with connected(able) as editor:
        asked = asyncio.Event()
        editor.client.protocol.fm.features[lsp.WORKSPACE_DIAGNOSTIC_REFRESH] = lambda *_: asked.set()
        configure(editor, toolchain={"checkOnSave": True, "path": str(real_folder())})
        editor.open(BOTH_ERRORS)
        save(editor)
        await asked.wait()
        assert sources(await editor.pulled()) == [NAME, "mlir-opt"]
        editor.change(replace(on_line(0, 0, 0), "\n"))
        assert sources(await editor.pulled()) == [NAME]
        assert not editor.client.diagnostics


async def test_a_client_that_cannot_be_told_gets_the_tools_pushed():
    async with connected({"textDocument": {"diagnostic": {}}}) as editor:
        configure(editor, toolchain={"checkOnSave": True, "path": str(real_folder())})
        editor.open(BOTH_ERRORS)
        save(editor)
        await pushed(editor, "mlir-opt")
        assert sources(await editor.pulled()) == [NAME]
        editor.close()
        await pushed(editor)


async def test_nothing_runs_unasked_and_no_settings_file_names_a_program(tmp_path, monkeypatch):
    monkeypatch.setattr(client, "URI", (tmp_path / "a.mlir").as_uri())
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".omp-acc-lsp.toml").write_text(f'[toolchain]\npath = "{tmp_path}"\ncheckOnSave = true\n')
    foreign = fake_tool(tmp_path, "mlir-opt", "Path(NOTES).touch()")
    own = fake_tool(tmp_path / "own", "mlir-opt", "print(sys.argv[1:], file=open(NOTES, 'a'))")
    async with connected(environment={"PATH": f".:{own.parent}"}) as editor:
        editor.open("// RUN: mlir-opt %s\nomp.critical.declare @a\n")
        save(editor)
        configure(editor, toolchain={"path": "."})
        assert (await editor.execute(RUN_TEST, [{"uri": client.URI}]))["verdict"] == "passed"
        assert (notes_of(own).read_text(), notes_of(foreign).exists()) == ("['a.mlir']\n", False)
        first, second, _ = (told.message for told in editor.client.messages)
        assert ("not `toolchain`" in first, "must be the absolute path" in second) == (True, True)


async def test_an_edit_ends_a_check_and_a_missing_tool_is_mentioned(tmp_path):
    tool = fake_tool(tmp_path, "mlir-opt", HANG)
    async with connected(environment={"PATH": str(tmp_path)}) as editor:
        configure(editor, toolchain={"checkOnSave": True})
        editor.open("omp.critical.declare @a\n")
        save(editor)
        is_gone = await hanging(tool)
        editor.change(replace(on_line(0, 0, 0), "%0 = fir.alloca i32\n"))
        await until(is_gone)
        save(editor)
        await until(lambda: editor.client.messages)
        assert editor.client.messages[0].message == "Not checked on save: `fir-opt` was not found on PATH"


@pytest.mark.parametrize("ending", ["shutdown", "signal", "end of input"])
async def test_no_tool_outlives_the_server(tmp_path, ending):
    tool = fake_tool(tmp_path, "mlir-opt", HANG)
    async with connected(environment={"PATH": str(tmp_path)}) as editor:
        configure(editor, toolchain={"checkOnSave": True})
        editor.open("omp.critical.declare @a\n")
        save(editor)
        is_gone = await hanging(tool)
        if ending != "shutdown":
            editor.process.terminate() if ending == "signal" else editor.process.stdin.close()
            await editor.process.wait()
    await until(is_gone)


async def test_a_wrong_toolchain_path_is_told_what_is_wrong_with_it(tmp_path):
    (tmp_path / "file").touch()
    async with connected() as editor:
        editor.open("")
        for name in ("missing", "file", ""):
            configure(editor, toolchain={"path": str(tmp_path / name)})
            await editor.outline()
        missing, file = (told.message for told in editor.client.messages)
        assert ("which does not exist" in missing, "which is not a folder" in file) == (True, True)
