"""Rename, formatting and conversion, over the protocol."""

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from support.client import DOCUMENT, URI, at, connected, on_line

TEXT = 'func.func @"😀"(%a: i32, %b: i32) {\r\nomp.barrier\r\n      omp.flush(%a : i32)\r\n  return\r\n}\r\n'


def pairs(edits):
    return [(edit.range, edit.new_text) for edit in edits]


async def test_rename_is_prepared_done_or_refused():
    async with connected({"textDocument": {"rename": {"prepareSupport": True}}}) as editor:
        editor.open(TEXT)
        assert editor.server_capabilities.rename_provider.prepare_provider

        def prepare(position):
            params = lsp.PrepareRenameParams(text_document=DOCUMENT, position=position)
            return editor.client.text_document_prepare_rename_async(params)

        def rename(name):
            params = lsp.RenameParams(text_document=DOCUMENT, position=at(0, 17), new_name=name)
            return editor.client.text_document_rename_async(params)

        assert await prepare(at(0, 17)) == lsp.PrepareRenamePlaceholder(range=on_line(0, 16, 18), placeholder="%a")
        assert await prepare(at(1, 3)) is None
        assert pairs((await rename("x")).changes[URI]) == [(on_line(0, 16, 18), "%x"), (on_line(2, 16, 18), "%x")]
        with pytest.raises(JsonRpcException, match="`%b` is already defined on line 1") as refusal:
            await rename("%b")
        assert refusal.value.code == lsp.LSPErrorCodes.RequestFailed


async def test_formatting_and_conversion():
    async with connected() as editor:
        editor.open(TEXT)
        options = lsp.FormattingOptions(tab_size=2, insert_spaces=True)
        whole = lsp.DocumentFormattingParams(text_document=DOCUMENT, options=options)
        edits = await editor.client.text_document_formatting_async(whole)
        assert pairs(edits) == [(on_line(1, 0, 0), "  "), (on_line(2, 2, 6), "")]

        tabs = lsp.FormattingOptions(tab_size=4, insert_spaces=False)
        part = lsp.DocumentRangeFormattingParams(text_document=DOCUMENT, range=on_line(1, 2, 3), options=tabs)
        assert pairs(await editor.client.text_document_range_formatting_async(part)) == [(on_line(1, 0, 0), "\t")]

        actions = await editor.actions(on_line(1, 2, 2), only=["refactor.rewrite"])
        [action] = [action for action in actions if action.kind == "refactor.rewrite"]
        assert action.title == "Convert `omp.barrier` to generic form"
        assert pairs(action.edit.changes[URI]) == [(on_line(1, 0, 11), '"omp.barrier"() : () -> ()')]
