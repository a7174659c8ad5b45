"""Synchronisation, positions and diagnostics."""

import json
from itertools import product
from random import Random

import pytest
from lsprotocol import types as lsp
from lsprotocol.converters import get_converter

from support import pipes
from support.client import PULLS, URI, at, connected, on_line, replace
from support.samples import PRIVATE, REDEFINED, UNDEFINED

DIAGNOSTIC = lsp.Diagnostic(
    range=on_line(1, 10, 16),
    severity=lsp.DiagnosticSeverity.Error,
    code="redefined-symbol",
    source="omp-acc-lsp",
    message="`@twice` is already declared",
    related_information=(
        lsp.DiagnosticRelatedInformation(
            location=lsp.Location(uri=URI, range=on_line(0, 10, 16)), message="first declared here"
        ),
    ),
)
# As the client reads it: whether a sequence becomes a list or a tuple depends on the version of cattrs.
ALREADY_DECLARED = get_converter().structure(get_converter().unstructure(DIAGNOSTIC), lsp.Diagnostic)


async def findings(editor):
    return [(diagnostic.range, diagnostic.message) for diagnostic in await editor.pulled()]


async def test_diagnostics_are_pushed_with_their_version_and_cleared_on_close():
    async with connected() as editor:
        editor.open(REDEFINED)
        pushed = await editor.pushed()
        assert (pushed.uri, pushed.version, list(pushed.diagnostics)) == (URI, 1, [ALREADY_DECLARED])

        editor.change(replace(on_line(1, 11, 16), "once"))
        pushed = await editor.pushed()
        assert (pushed.version, list(pushed.diagnostics)) == (2, [])

        editor.change(replace(on_line(1, 11, 15), "twice"))
        pushed = await editor.pushed()
        assert (pushed.version, list(pushed.diagnostics)) == (3, [ALREADY_DECLARED])

        editor.close()
        pushed = await editor.pushed()
        assert (pushed.uri, list(pushed.diagnostics)) == (URI, [])


async def test_a_client_that_pulls_is_pushed_nothing():
    async with connected(PULLS) as editor:
        editor.open(REDEFINED)
        assert await editor.pulled() == [ALREADY_DECLARED]
        editor.change(replace(on_line(1, 11, 16), "once"))
        assert await editor.pulled() == []
        editor.close()
        assert await editor.pulled() == []
    assert editor.client.diagnostics == {}


async def test_each_change_of_a_message_applies_to_the_result_of_the_one_before():
    async with connected(PULLS) as editor:
        assert editor.server_capabilities.text_document_sync.change == lsp.TextDocumentSyncKind.Incremental
        editor.open(UNDEFINED)
        editor.change(
            replace(on_line(0, 0, 0), "// one\n// two\n"),
            replace(on_line(3, 10, 11), "first"),
            replace(lsp.Range(start=at(0, 6), end=at(1, 6)), ""),
        )
        assert await findings(editor) == [(on_line(2, 9, 15), "`%first` is not defined")]

        editor.change(lsp.TextDocumentContentChangeWholeDocument(text=PRIVATE))
        assert await findings(editor) == []

        editor.change(lsp.TextDocumentContentChangeWholeDocument(text=UNDEFINED), replace(on_line(1, 10, 11), "y"))
        assert await findings(editor) == [(on_line(1, 9, 11), "`%y` is not defined")]


async def test_lines_end_where_the_editor_ends_them():
    plain = f"// a comment\n{UNDEFINED}"
    texts = {
        "CRLF": plain.replace("\n", "\r\n"),
        "CR": plain.replace("\n", "\r"),
        "form feed": plain.replace("a comment", "a\fcomment"),
        "line separator": plain.replace("a comment", "a\u2028comment"),
        "byte-order mark": f"\ufeff{plain}",
    }
    async with connected(PULLS) as editor:
        for name, text in texts.items():
            editor.open(text)
            # A position past the end of a line stands for that end.
            editor.change(replace(on_line(2, 10, 999), "y : i32"))
            assert await findings(editor) == [(on_line(2, 9, 11), "`%y` is not defined")], name
            editor.close()


@pytest.mark.parametrize(
    ("offered", "chosen", "column"),
    [(["utf-8", "utf-16"], "utf-8", 40), (None, "utf-16", 37), (["utf-32"], "utf-32", 36)],
)
async def test_columns_count_units_of_the_agreed_encoding(offered, chosen, column):
    async with connected(PULLS | {"general": {"positionEncodings": offered}}) as editor:
        assert editor.server_capabilities.position_encoding == chosen
        editor.open('func.func @"é𝛑"(%a: i8)->i8{ return %a : i8 }\n')
        use, definition = on_line(0, column, column + 2), on_line(0, column - 20, column - 18)
        assert (await editor.hover(use.start)).range == use
        assert (await editor.definition(use.start)).range == definition

        editor.change(replace(use, "%other"))
        assert await findings(editor) == [(on_line(0, column, column + 6), "`%other` is not defined")]


@pytest.mark.parametrize(("encoding", "codec"), [("utf-8", "utf-8"), ("utf-16", "utf-16-le"), ("utf-32", "utf-32-le")])
def test_typing_in_files_as_people_save_them(encoding, codec, tmp_path):
    """Seeded edits, in the units of the encoding, give what the same edits of the text give."""
    uri = (tmp_path / "my résumés 𝛑" / "a b#1.mlir").as_uri()
    oddities = ["\t", "\f", "\u2028", "\x85", "é", "𝛑", "\udce9", "plain"]
    random = Random(encoding)

    def place(lines, line, column):
        return pipes.position(line, len(lines[line][:column].encode(codec, "replace")) // len("a".encode(codec)))

    def between(lines, line, start, end):
        return {"start": place(lines, line, start), "end": place(lines, line, end)}

    with pipes.initialized(capabilities={"general": {"positionEncodings": [encoding]}}) as server:
        for line_end, mark in product(["\n", "\r\n", "\r"], ["", "\ufeff"]):
            lines = [f'{mark}func.func @"é𝛑"() -> i32 {{ // x', '\t"a.b"() {s = "x"} : () -> () return %x : i32', "}"]
            server.send(pipes.opening(line_end.join(lines), uri))
            server.pushed(uri)
            for version in range(2, 22):
                line, text = random.randrange(2), random.choice(oddities)
                if line == 1 and text == "\f":  # which would end a string
                    continue
                first, last = (lines[1].index('= "') + 3, lines[1].index('"}')) if line else (32, len(lines[0]))
                start, end = sorted(random.randint(min(first, last), last) for _ in range(2))
                server.send(pipes.changing(version, between(lines, line, start, end), text, uri))
                lines[line] = lines[line][:start] + text + lines[line][end:]
                use = lines[1].index("%x")
                assert server.pushed(uri) == (version, [(between(lines, 1, use, use + 2), "`%x` is not defined")])
            server.send(pipes.changing(99, between(lines, 1, use + 1, use + 2), "y", uri))
            assert server.pushed(uri) == (99, [(between(lines, 1, use, use + 2), "`%y` is not defined")])
        assert server.finish() == ""


def test_bytes_that_are_not_utf_8_keep_their_columns():
    body = json.dumps(pipes.opening('"a.b"(%x) {s = "~"} : (i8) -> () "a.b"(%y) : (i8) -> ()')).encode()
    with pipes.initialized(capabilities={"general": {"positionEncodings": ["utf-8"]}}) as server:
        server.send(body.replace(b"~", b"\xe9"))
        assert [range_ for range_, _ in server.pushed()[1]] == [pipes.span(0, 6, 8), pipes.span(0, 39, 41)]


def test_settings_are_found_beside_a_file_with_any_name(tmp_path):
    folder = tmp_path / "my résumés 100%"
    folder.mkdir()
    (folder / ".omp-acc-lsp.toml").write_text('[rules]\nundefined-value = "off"\n')
    with pipes.initialized() as server:
        server.send(pipes.opening(UNDEFINED, uri := (folder / "a b#1?.mlir").as_uri()))
        assert server.pushed(uri) == (1, [])
        for uri in (
            "untitled:1",
            "",
            "file://[",
            "file:///a%00/b.mlir",
            "file:///\udce9/\ud800/a.mlir",
            "file:///" + "a" * 5000 + "/a",
        ):
            server.send(pipes.opening(UNDEFINED, uri))
            assert server.pushed(uri) == (1, [(pipes.span(1, 9, 11), "`%x` is not defined")])
            for feature in ("codeLens", "definition", "codeAction"):
                range_ = pipes.span(1, 9, 9)
                asked = pipes.asking(feature, uri, position=range_["end"], range=range_, context={"diagnostics": []})
                assert not isinstance(server.ask(asked), int)
        assert server.ask(pipes.request("workspace/symbol", {"query": "g"}))
        assert server.finish() == ""
