"""The results of a run on its CHECK lines, and the action that writes them, through the protocol."""

from pathlib import Path

from lsprotocol import types as lsp
from pygls.uris import to_fs_path

from support.client import URI, at, connected, on_line, replace
from support.fake_tools import real_folder, until
from support.tools import PRODUCT

FUNCTION = "func.func @f(%n: i32) {\n  omp.parallel num_threads(%n : i32) {\n    omp.terminator\n  }\n  return\n}\n"
RUN = "// RUN: mlir-opt %s | FileCheck %s\n"
CHECKS = "// CHECK: @f(%[[N:.*]]: i32)\n// CHECK: omp.parallel num_threads(%[[N]] : i64)\n"
MARKDOWN = {"textDocument": {"hover": {"contentFormat": ["markdown"]}}}


def with_tools(capabilities):
    return connected(capabilities, command=[*PRODUCT, "--toolchain", real_folder()])


def of_run(editor):
    return [one for one in editor.client.diagnostics.get(URI, []) if one.source == "RUN"]


async def test_a_run_leaves_hovers_and_a_diagnostic_until_the_next_edit():
    async with with_tools(MARKDOWN | {"window": {"showDocument": {"support": True}}}) as editor:
        editor.open(RUN + CHECKS + FUNCTION)
        assert await editor.execute("omp-acc-lsp.listRunLines", [{"uri": URI}]) == [{"line": 0, "command": RUN[8:-1]}]
        (failure,) = (await editor.execute("omp-acc-lsp.runTest", [{"uri": URI}]))["failures"]
        assert (failure["line"], failure["nearest"]) == (2, "omp.parallel num_threads(%arg0 : i32) {")
        await until(lambda: of_run(editor))
        assert [(one.range.start, one.message) for one in of_run(editor)] == [(at(2, 3), failure["message"])]
        shown = editor.client.shown_documents[-1]
        report = Path(to_fs_path(shown.uri)).read_text(encoding="utf-8").split("\n")
        assert report[shown.selection.start.line].strip() == failure["nearest"]
        matched = "**Matched** line 2 of the output:\n\n```mlir\nfunc.func @f(%arg0: i32) {\n```\n\n- `N`: `arg0`"
        assert (await editor.hover(at(1, 11))).contents.value.endswith(matched)

        editor.change(replace(on_line(2, 45, 47), "32"))
        await until(lambda: not of_run(editor))
        hover = await editor.hover(at(1, 11))
        assert hover is None or "Matched" not in hover.contents.value
        assert (await editor.execute("omp-acc-lsp.runTest", [{"uri": URI}]))["verdict"] == "passed"
        assert "**Matched** line 3" in (await editor.hover(at(2, 11))).contents.value


async def test_the_action_writes_the_checks_of_its_function_only():
    async with with_tools({"workspace": {"applyEdit": True}}) as editor:
        edits = []

        @editor.client.feature(lsp.WORKSPACE_APPLY_EDIT)
        def apply(params):
            edits.extend(params.edit.changes[URI])
            return lsp.ApplyWorkspaceEditResult(applied=True)

        editor.open(RUN + FUNCTION + FUNCTION.replace("@f", "@g"))
        assert await editor.actions(on_line(0, 0, 0), ["refactor.rewrite.checks"]) == []
        (action,) = await editor.actions(on_line(8, 0, 0), ["refactor.rewrite.checks"])
        assert action.title == "Update the CHECK lines of `g`"
        assert (await editor.execute(action.command.command, action.command.arguments))["changed"]
        ((start, text),) = [(edit.range.start, edit.new_text) for edit in edits]
        assert (start, text.splitlines()[0], "@f" in text) == (at(7, 0), "// CHECK-LABEL: func.func @g(", False)
        editor.change(replace(edits[0].range, text))
        assert not (await editor.execute("omp-acc-lsp.updateChecks", [{"uri": URI, "line": 13}]))["changed"]
