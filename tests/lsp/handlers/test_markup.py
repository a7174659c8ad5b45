"""Each client gets documentation in a format that it can show."""

import pytest
from lsprotocol import types as lsp

from omp_acc_lsp.ide import markdown as md
from omp_acc_lsp.ide.rendering import plain_text, with_column_gaps, without_tables
from support.client import DOCUMENT, at, connected
from support.samples import PRIVATE

COLUMNS = """\
Clause and range  Block arguments  Operands
----------------  ---------------  --------
private 0         %mine            %n"""
TABLE = """\
| Clause and range&emsp; | Block arguments&emsp; | Operands |
| :-- | :-- | :-- |
| `private 0`&emsp; | `%mine`&emsp; | `%n` |"""


def offering(*formats):
    return {
        "textDocument": {
            "hover": {"contentFormat": formats},
            "completion": {"completionItem": {"documentationFormat": formats}},
            "signatureHelp": {"signatureInformation": {"documentationFormat": formats}},
        }
    }


@pytest.mark.parametrize(
    ("capabilities", "kind", "table"),
    [
        ({}, "plaintext", COLUMNS),
        (offering("plaintext"), "plaintext", COLUMNS),
        (offering("markdown"), "markdown", f"```text\n{COLUMNS}\n```"),
        (offering("markdown", "plaintext") | {"general": {"markdown": {"parser": "marked"}}}, "markdown", TABLE),
    ],
    ids=["unstated", "plain", "helix", "vscode"],
)
async def test_hover_completion_and_signature_help(capabilities, kind, table):
    async with connected(capabilities) as editor:
        editor.open(PRIVATE)
        hover = (await editor.hover(at(2, 16))).contents
        assert (hover.kind.value, hover.value.split("\n\n")[-1]) == (kind, table)

        items = (await editor.client.text_document_completion_async(lsp.CompletionParams(DOCUMENT, at(2, 33)))).items
        help_ = await editor.client.text_document_signature_help_async(lsp.SignatureHelpParams(DOCUMENT, at(2, 16)))
        texts = [each.documentation for each in (*items, *help_.signatures[0].parameters) if each.documentation]
        if kind == "plaintext":
            assert "Block argument of func.func" in texts
            assert "`" not in "".join([hover.value, *texts])
        else:
            assert {text.kind.value for text in texts} == {kind}


@pytest.mark.parametrize("text", ["a`b", "``", "` `` `", "a | b", r"a\|b", "| a |", "&emsp;", "*a* <b>", "```mlir"])
def test_the_users_text_stays_as_it_is(text):
    block = md.code_block(text)
    assert plain_text(md.paragraphs(block, f"See {md.code(text)} and {md.code(text)}.")) == (
        f"{text}\n\nSee {text} and {text}."
    )
    assert without_tables(block) == with_column_gaps(block) == block
    table = md.table(("A", "B"), [(md.code(text), md.code(text)), ("", "")])
    assert plain_text(table).split("\n")[2] == f"{text}  {text}"
    assert plain_text(without_tables(table)) == plain_text(table)
