"""Semantic tokens, folding and selection ranges."""

import pytest
from lsprotocol import types as lsp

from support.client import DOCUMENT, at, connected, on_line, replace

TEXT = """\ufeff// é😀
func.func @f() {
  "a.b"() {s = "é😀", n = 1} : () -> ()
  return
} func.func private @"é"() func.func private @g()
// end""".replace("\n", "\r\n")


def decoded(editor, data, codec="utf-16-le"):
    legend, unit = editor.server_capabilities.semantic_tokens_provider.legend, len("a".encode(codec))
    found, line, column = [], 0, 0
    for lines, columns, length, type_, _ in zip(*[iter(data)] * 5, strict=True):
        line, column = line + lines, columns + (0 if lines else column)
        text = TEXT.split("\r\n")[line].encode(codec)[column * unit :][: length * unit].decode(codec)
        found.append(f"{text} {legend.token_types[type_]}")
    return found


async def full(editor):
    return await editor.client.text_document_semantic_tokens_full_async(
        lsp.SemanticTokensParams(text_document=DOCUMENT)
    )


@pytest.mark.parametrize(("encoding", "codec"), [("utf-8", "utf-8"), ("utf-16", "utf-16-le")])
async def test_tokens_of_the_whole_and_of_a_range(encoding, codec):
    async with connected({"general": {"positionEncodings": [encoding]}}) as editor:
        editor.open(TEXT)
        op = ['"a.b" method', "s property", '"é😀" string', "n property", "1 number"]
        assert decoded(editor, (await full(editor)).data, codec) == [
            *("// é😀 comment", "func.func method", "@f function", *op, "return method"),
            *("func.func method", "private modifier", '@"é" function'),
            *("func.func method", "private modifier", "@g function", "// end comment"),
        ]
        params = lsp.SemanticTokensRangeParams(text_document=DOCUMENT, range=lsp.Range(start=at(2, 0), end=at(3, 0)))
        found = await editor.client.text_document_semantic_tokens_range_async(params)
        assert decoded(editor, found.data, codec) == op


async def test_deltas_lead_to_the_full_answer():
    async with connected() as editor:
        editor.open(TEXT)
        for range_, text in [(on_line(3, 0, 0), "omp.barrier\n"), (on_line(0, 0, 1), "\n"), (on_line(0, 0, 0), "")]:
            before = await full(editor)
            editor.change(replace(range_, text))
            params = lsp.SemanticTokensDeltaParams(text_document=DOCUMENT, previous_result_id=before.result_id)
            data = list(before.data)
            for edit in (await editor.client.text_document_semantic_tokens_full_delta_async(params)).edits:
                assert len(edit.data) < len(data)
                data[edit.start : edit.start + edit.delete_count] = edit.data
            assert data == list((await full(editor)).data)
        outdated = await editor.client.text_document_semantic_tokens_full_delta_async(params)
        assert list(outdated.data) == data


@pytest.mark.parametrize(
    ("able", "expected"),
    [({}, [(0, 16, 5, 0), (1, 14, 3, 2)]), ({"lineFoldingOnly": True, "rangeLimit": 1}, [(0, None, 4, None)])],
)
async def test_folding_and_selection(able, expected):
    async with connected({"textDocument": {"foldingRange": able}}) as editor:
        editor.open("func.func @f() {\n  omp.master {\n    omp.terminator\n  }\n  return\n}\n")
        found = await editor.client.text_document_folding_range_async(lsp.FoldingRangeParams(text_document=DOCUMENT))
        assert [(f.start_line, f.start_character, f.end_line, f.end_character) for f in found] == expected
        params = lsp.SelectionRangeParams(text_document=DOCUMENT, positions=[at(2, 6)])
        [selection] = await editor.client.text_document_selection_range_async(params)
        assert selection.range == on_line(2, 4, 18)
        assert selection.parent.range == lsp.Range(start=at(1, 13), end=at(3, 3))
