"""Completion and signature help over the protocol."""

from lsprotocol import types as lsp

from support.client import DOCUMENT, at, connected, on_line

TEXT = """\
func.func @"😀"(%n$0: i32) { omp.flush(%n)
  omp.mas
  omp.parallel num_threads() {
  }
}
"""
ABLE = {
    "textDocument": {
        "completion": {"completionItem": {"snippetSupport": True, "documentationFormat": ["markdown"]}},
        "signatureHelp": {"signatureInformation": {"parameterInformation": {"labelOffsetSupport": True}}},
    }
}


async def item(editor, position, label):
    params = lsp.CompletionParams(text_document=DOCUMENT, position=position)
    return next(one for one in (await editor.client.text_document_completion_async(params)).items if one.label == label)


async def active_parameter(editor):
    params = lsp.SignatureHelpParams(text_document=DOCUMENT, position=at(2, 27))
    found = await editor.client.text_document_signature_help_async(params)
    return found.signatures[0].label, found.signatures[0].parameters[found.active_parameter].label


async def test_a_client_with_snippets():
    async with connected(ABLE) as editor:
        editor.open(TEXT)
        op = await item(editor, at(1, 9), "omp.master")
        assert op.text_edit == lsp.TextEdit(range=on_line(1, 2, 9), new_text="omp.master {\n  $0\n  omp.terminator\n}")
        assert (op.insert_text_format, op.documentation.kind) == (lsp.InsertTextFormat.Snippet, lsp.MarkupKind.Markdown)
        value = await item(editor, at(0, 41), "%n$0")
        assert value.text_edit == lsp.TextEdit(range=on_line(0, 39, 41), new_text="%n$0 : i32")
        assert value.insert_text_format is None
        label, (start, end) = await active_parameter(editor)
        assert label[start:end] == "[num_threads(%num_threads : i32)]"


async def test_a_client_without():
    async with connected() as editor:
        editor.open(TEXT)
        op = await item(editor, at(1, 9), "omp.master")
        assert (op.text_edit.new_text, op.insert_text_format) == ("omp.master {\n    omp.terminator\n  }", None)
        assert isinstance(op.documentation, str)
        assert (await active_parameter(editor))[1] == "[num_threads(%num_threads : i32)]"
