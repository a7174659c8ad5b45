"""Previews of the bundled passes."""

from unittest.mock import ANY

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams

from support.client import URI, on_line, replace
from support.previewing import SHOWS_DOCUMENTS, TAKES_EDITS, previewing
from support.samples import OFFLOAD, OFFLOAD_DIFF, OFFLOAD_MARKED, PASS, PRIVATE, UNDEFINED

TOP = on_line(0, 0, 0)
STALE = {"applied": False, "refusal": "The document has changed since this preview was made. Preview it again."}
PRIVATIZE = "omp-materialize-privatizers"
DEFERRED = """\
func.func @deferred(%n: !llvm.ptr) {
  omp.task private(@counter %n -> %mine : !llvm.ptr) {
    omp.terminator
  }
  return
}
"""


async def offered(editor, where=TOP):
    return {action.title: action.command for action in await editor.actions(where, only=["refactor.rewrite.preview"])}


async def take(editor, title, where=TOP):
    command = (await offered(editor, where))[title]
    return await editor.execute(command.command, command.arguments)


async def test_only_passes_that_concern_the_cursor_are_offered():
    async with previewing() as editor:
        editor.open(f"{OFFLOAD}func.func @idle() {{\n  return\n}}\n")
        for line in (0, 1, 2, 3):
            assert list(await offered(editor, on_line(line, 0, 0))) == [f"Preview {PASS}"]
        for line in (6, 8, 9, 11):
            assert await offered(editor, on_line(line, 0, 0)) == {}

        def flags(listing):
            return next((each["applies"], each["atCursor"]) for each in listing["passes"] if each["name"] == PASS)

        assert flags(await editor.passes(line=2)) == (True, True)
        assert flags(await editor.passes(line=9)) == (True, False)
        assert flags(await editor.passes(line=2, id=(await editor.preview())["id"])) == (False, False)

        editor.open(OFFLOAD_MARKED)
        assert await offered(editor) == {}
        broken = (OFFLOAD + PRIVATE).replace("\n", "\r\n").replace("callee", '"é𝛑"')
        for end in range(0, len(broken), 23):
            editor.open(broken[:end])
            for line in range(0, 17, 4):
                await offered(editor, on_line(line, 3, 3))
            await editor.passes(line=3)
            await editor.preview(line=3, scope="function")


async def test_a_client_that_shows_previews_gets_results_and_nothing_else():
    async with previewing() as editor:
        editor.open(OFFLOAD)
        assert await editor.preview() == {
            "passes": [PASS],
            "backend": "bundled",
            "diff": OFFLOAD_DIFF,
            "text": OFFLOAD_MARKED,
            "id": ANY,
            "title": PASS,
            "language": "mlir",
            "function": None,
            "notes": [],
            "canApply": True,
        }
        assert list(await offered(editor)) == [f"Preview {PASS}"], "the document has changed"

        editor.open(OFFLOAD_MARKED)
        result = await editor.preview()
        assert (result["diff"], result["text"], result["canApply"]) == ("", OFFLOAD_MARKED, False)
        assert await editor.apply() == {"applied": False, "refusal": "This preview changes nothing."}

        editor.open(f"{UNDEFINED}// -----\n{OFFLOAD}// -----\n{OFFLOAD}")
        refusal = f"{PASS} needs a module without errors. Line 2: `%x` is not defined"
        for fields in ({}, {"line": 0}):
            assert await editor.preview(**fields) == {"passes": [PASS], "backend": "bundled", "refusal": refusal}
        result = await editor.preview(PASS, PASS, line=5)
        assert result["text"] == f"{UNDEFINED}// -----\n{OFFLOAD_MARKED}// -----\n{OFFLOAD}"
        assert (editor.messages, editor.client.shown_documents) == ([], [])

        for passes, fields in (
            ([PASS], {"scope": "function"}),
            ([PASS], {"scope": "line", "line": 0}),
            ([PASS], {"line": True}),
            ([{"program": "mlir-opt"}], {}),
            ([{"translate": "llvm-ir"}, PASS], {}),
        ):
            with pytest.raises(JsonRpcInvalidParams):
                await editor.preview(*passes, **fields)


async def test_the_function_at_the_cursor_can_be_shown_alone():
    async with previewing() as editor:
        editor.open(f"// first\n{OFFLOAD}")
        before, after = (text.partition("\n")[0] + "\n" for text in (OFFLOAD, OFFLOAD_MARKED))
        result = await editor.preview(line=1, scope="function")
        assert (result["function"], result["before"], result["after"], result["notes"]) == ("callee", before, after, [])
        assert result["diff"].endswith(f"@@ -2 +2 @@\n-{before}+{after}")
        assert result["text"] == f"// first\n{OFFLOAD_MARKED}"

        result = await editor.preview(line=4, scope="function")
        assert (result["diff"], result["canApply"]) == ("", True)
        assert result["before"] == result["after"] == OFFLOAD.removeprefix(before)
        assert result["notes"][0]["text"] == "There are changes outside `@kernel`, which applying makes too"

        result = await editor.preview(line=0, scope="function")
        assert (result["function"], "before" in result) == (None, False)
        assert result["notes"][0]["text"] == "There is no function at the cursor, so the file is shown"


async def test_a_preview_opens_at_the_change_nearest_the_cursor():
    async with previewing() as editor:
        editor.open(OFFLOAD + OFFLOAD.replace("@", "@other_"))
        second = OFFLOAD.count("\n")
        for line, focus in {0: 0, 2: 0, second - 1: second, second + 3: second}.items():
            assert (await editor.preview(line=line))["focus"] == focus
        assert (await editor.preview(line=second, scope="function"))["focus"] == 0


async def test_a_chain_carries_the_notes_of_its_passes():
    async with previewing() as editor:
        editor.open(PRIVATE + DEFERRED + OFFLOAD)
        result = await editor.preview(PRIVATIZE, PASS)
        assert result["title"] == f"{PRIVATIZE}, {PASS}"
        assert "omp.parallel private" not in result["text"]
        assert result["text"].endswith(DEFERRED + OFFLOAD_MARKED)
        [note] = result["notes"]
        assert (note["pass"], note["line"], note["text"]) == (PRIVATIZE, 9, f"Line 10: {note['message']}")

        [note] = (await editor.preview(PASS, PRIVATIZE))["notes"]
        assert note["line"] is None
        assert note["text"].startswith(f"Line 10 of the input of {PRIVATIZE}: ")

        result = await editor.preview(PRIVATIZE, line=2, scope="function")
        assert result["notes"] == []
        assert result["after"].startswith("func.func @f(")
        assert result["after"].endswith("  return\n}\n")


async def test_a_preview_is_applied_as_one_small_edit_of_its_version():
    async with previewing() as editor:
        editor.open(OFFLOAD.replace("callee", '"𝛑"').replace("\n", "\r\n"))
        first = await editor.preview()
        assert await editor.apply(id=first["id"]) == {"applied": True}
        [[change]] = [edit.document_changes for edit in editor.edits]
        assert (change.text_document.uri, change.text_document.version) == (URI, 1)
        mark = OFFLOAD_MARKED.partition("\n")[0].partition("()")[2]
        assert list(change.edits) == [lsp.TextEdit(range=on_line(0, 25, 25), new_text=mark)]

        editor.takes_edits = False
        assert (await editor.apply())["refusal"] == "The editor did not take the edit: it gave no reason"

        editor.change(replace(TOP, " "))
        assert await editor.apply(id=first["id"]) == await editor.apply() == STALE
        await editor.preview()
        assert await editor.apply(id=first["id"]) == STALE
        assert len(editor.edits) == 2


async def test_an_id_from_before_a_restart_applies_nothing():
    async with previewing() as editor:
        editor.open(OFFLOAD + PRIVATE)
        earlier = (await editor.preview())["id"]
    async with previewing() as editor:
        editor.open(OFFLOAD + PRIVATE)
        assert 0 < (await editor.preview(PRIVATIZE))["id"] < 2**31
        assert (await editor.apply(id=earlier))["refusal"].startswith("The server has been restarted since")
        assert editor.edits == []


async def test_a_plain_client_gets_a_file_that_lasts_until_exit_and_goes_on_by_code_actions(tmp_path):
    able = SHOWS_DOCUMENTS | {"workspace": {"applyEdit": True}}
    async with previewing(able, environment={"TMPDIR": str(tmp_path)}) as editor:
        editor.open(OFFLOAD + PRIVATE + DEFERRED)
        await take(editor, f"Preview {PASS}")
        [file] = tmp_path.rglob("*.diff")
        assert (file.name, file.read_text()) == (f"a.mlir.{PASS}.diff", f"# Backend: bundled\n{OFFLOAD_DIFF}")
        assert [shown.uri for shown in editor.client.shown_documents] == [file.as_uri()]

        assert (await take(editor, f"Preview {PASS} for this function only"))["function"] == "callee"
        await take(editor, f"Preview {PASS}, then {PRIVATIZE}", on_line(10, 4, 4))
        [file] = tmp_path.rglob(f"*{PRIVATIZE}.diff")
        assert file.read_text().startswith("# Backend: bundled\n# Line 18 of the input of ")
        assert await take(editor, f"Apply the preview of {PASS}, {PRIVATIZE}") == {"applied": True}
        assert list(editor.edits[0].changes) == [URI]
        assert editor.messages == []

        editor.change(replace(on_line(1, 0, 0), " "))
        assert list(await offered(editor)) == [f"Preview {PASS}"]
    assert list(tmp_path.iterdir()) == []


async def test_a_plain_client_is_told_what_it_cannot_be_shown(tmp_path):
    async with previewing(TAKES_EDITS, environment={"TMPDIR": str(tmp_path)}) as editor:
        editor.open(OFFLOAD)
        await editor.preview()
        [file] = tmp_path.rglob("*.diff")
        editor.open(OFFLOAD + UNDEFINED)
        assert await take(editor, f"Preview {PASS}") is None
        assert await editor.apply() == STALE
        editor.open(OFFLOAD_MARKED)
        await editor.preview()
        assert editor.messages == [
            f"The preview is in {file}",
            f"{PASS} needs a module without errors. Line 10: `%x` is not defined",
            STALE["refusal"],
            f"{PASS} changes nothing here.",
        ]
        assert editor.client.shown_documents == []
