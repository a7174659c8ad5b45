"""Requests about FileCheck's directives, through the real process."""

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from support.client import DOCUMENT, PULLS, URI, at, connected, on_line, replace

TEST = """\
// RUN: mlir-opt %s | FileCheck %s
// CHECK: 𝛑 [[A:.*]] omp.barrier
// CHECK: [[A]] [[
// CHECK-NXT: a
"""


@pytest.mark.parametrize("language", ["mlir", "FortranFreeForm"])
async def test_a_variable_an_op_and_a_typo(language):
    text = TEST if language == "mlir" else TEST.replace("//", " !") + "  x = 1\n"
    async with connected(PULLS) as editor:
        client, use = editor.client, {"text_document": DOCUMENT, "position": at(2, 12)}
        item = lsp.TextDocumentItem(uri=URI, language_id=language, version=1, text=text)
        client.text_document_did_open(lsp.DidOpenTextDocumentParams(text_document=item))
        places = [on_line(1, 15, 16), on_line(2, 12, 13)]

        assert [one.code for one in await editor.pulled()] == ["invalid-check-pattern", "misspelt-check"]
        assert (await editor.actions(on_line(3, 4, 4)))[0].title == "Change to `CHECK-NEXT:`"
        assert [one.range for one in await editor.definition(at(2, 12))] == places[:1]
        assert [one.range for one in await editor.references(at(1, 15), with_definition=False)] == places[1:]
        assert "omp.barrier" in (await editor.hover(at(1, 25))).contents.value
        marked = await client.text_document_document_highlight_async(lsp.DocumentHighlightParams(**use))
        assert [one.kind.name for one in marked] == ["Write", "Read"]
        assert (await client.text_document_prepare_rename_async(lsp.PrepareRenameParams(**use))).placeholder == "A"
        edit = await client.text_document_rename_async(lsp.RenameParams(**use, new_name="B"))
        assert [one.range for one in edit.changes[URI]] == places
        with pytest.raises(JsonRpcException, match="does not start with a digit"):
            await client.text_document_rename_async(lsp.RenameParams(**use, new_name="1"))
        offered = await client.text_document_completion_async(lsp.CompletionParams(DOCUMENT, at(2, 18)))
        assert [one.text_edit.new_text for one in offered.items] == ["A]]"]

        options = lsp.FormattingOptions(tab_size=2, insert_spaces=True)
        assert not await client.text_document_formatting_async(lsp.DocumentFormattingParams(DOCUMENT, options))
        editor.change(replace(on_line(0, 3, 34), "no test"))
        assert (await editor.pulled(), await editor.hover(at(1, 25))) == ([], None)
