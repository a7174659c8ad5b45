"""Declaration, highlights, source locations, calls, lenses and workspace symbols."""

from lsprotocol import types as lsp

from omp_acc_lsp.lsp.handlers import workspace_files
from support.client import DOCUMENT, URI, at, connected, on_line, replace
from support.samples import PRIVATE


def open_file(editor, path, text):
    item = lsp.TextDocumentItem(uri=path.as_uri(), language_id="mlir", version=1, text=text)
    editor.client.text_document_did_open(lsp.DidOpenTextDocumentParams(text_document=item))
    return lsp.TextDocumentIdentifier(uri=item.uri)


async def test_declaration_highlights_lenses_and_calls():
    async with connected() as editor:
        client, on_mine = editor.client, {"text_document": DOCUMENT, "position": at(3, 22)}
        editor.open(PRIVATE.replace("func.func", "func.func private"))
        assert (await client.text_document_declaration_async(lsp.DeclarationParams(**on_mine))).range == on_line(
            2, 32, 34
        )
        found = await client.text_document_document_highlight_async(lsp.DocumentHighlightParams(**on_mine))
        assert [each.range for each in found] == [on_line(2, 38, 43), on_line(3, 21, 26)]

        used, unused = await client.text_document_code_lens_async(lsp.CodeLensParams(text_document=DOCUMENT))
        command = (await client.code_lens_resolve_async(used)).command
        assert (command.title, command.command, unused.command.title) == (
            "1 use",
            "omp-acc-lsp.showReferences",
            "no uses",
        )
        use = {"start": {"line": 2, "character": 23}, "end": {"line": 2, "character": 31}}
        assert list(command.arguments) == [URI, {"line": 0, "character": 29}, [{"uri": URI, "range": use}]]

        params = lsp.CallHierarchyPrepareParams(text_document=DOCUMENT, position=at(2, 24))
        [item] = await client.text_document_prepare_call_hierarchy_async(params)
        editor.change(replace(on_line(0, 0, 0), "\n\n"))
        [call] = await client.call_hierarchy_incoming_calls_async(lsp.CallHierarchyIncomingCallsParams(item=item))
        [back] = await client.call_hierarchy_outgoing_calls_async(lsp.CallHierarchyOutgoingCallsParams(item=call.from_))
        assert (back.to.name, list(back.from_ranges)) == ("@counter", [on_line(4, 23, 31)])


async def test_a_location_leads_to_its_source_if_that_exists(tmp_path):
    source = tmp_path / "a b.f90"
    source.write_bytes("program p\nprint *, 'é', x\n".encode())
    lines = [
        'omp.barrier loc("a b.f90":2:16)',
        'omp.barrier loc(fused["gone.f90":1:1, "a b.f90":0:0, "a b.f90":99:1])',
        "omp.barrier loc(#gone)",
        'omp.barrier loc(fused[".":1:1, "\\00":1:1])',
        '#gone = loc("gone.f90":1:1)',
    ]
    async with connected() as editor:
        document = open_file(editor, tmp_path / "a.mlir", "\n".join(lines))
        asked = (lsp.DefinitionParams(text_document=document, position=at(line, 17)) for line in range(4))
        plain, fused, gone, no_file = [await editor.client.text_document_definition_async(params) for params in asked]
    assert plain == lsp.Location(uri=source.as_uri(), range=on_line(1, 14, 14))
    assert [each.range for each in fused] == [on_line(0, 0, 0), on_line(1, 15, 15)]
    assert gone == lsp.Location(uri=document.uri, range=on_line(4, 0, 5))
    assert no_file is None


async def test_workspace_symbols(tmp_path):
    (tmp_path / "closed.mlir").write_text("// x\nfunc.func @_QMkernelsPsolve()\nfunc.func @solver()\n")
    (tmp_path / "open.mlir").write_text("func.func @solve_as_saved()")
    async with connected() as editor:
        added = [lsp.WorkspaceFolder(uri=tmp_path.as_uri(), name="w")]
        event = lsp.WorkspaceFoldersChangeEvent(added=added, removed=[])
        editor.client.workspace_did_change_workspace_folders(lsp.DidChangeWorkspaceFoldersParams(event=event))
        open_file(editor, tmp_path / "open.mlir", "func.func private @s_o_l_v_e()")

        async def search(query):
            return await editor.client.workspace_symbol_async(lsp.WorkspaceSymbolParams(query=query))

        assert [each.name for each in await search("Solve")] == ["@_QMkernelsPsolve", "@solver", "@s_o_l_v_e"]
        [found] = await search("module kernels::solve")
        assert found.container_name == "procedure solve of module kernels"
        assert found.location == lsp.Location(uri=(tmp_path / "closed.mlir").as_uri(), range=on_line(1, 10, 27))
        (tmp_path / "closed.mlir").write_text("func.func @other()")
        assert [each.name for each in await search("")] == ["@other", "@s_o_l_v_e"]


def test_the_files_that_are_searched_are_bounded(tmp_path, monkeypatch):
    for name in ("a.mlir", "big.mlir", "c.txt", ".hidden/a.mlir", "sub/a.mlir", "sub/b.mlir"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(b"\xff" * (100 if name == "big.mlir" else 1))
    monkeypatch.setattr(workspace_files, "MAX_FILES", 3)
    monkeypatch.setattr(workspace_files, "MAX_FILE_BYTES", 99)
    found = workspace_files.WorkspaceFiles().entries([tmp_path, tmp_path / "missing"], "utf-16")
    assert list(found) == [tmp_path / "a.mlir", tmp_path / "sub/a.mlir"]


def test_the_files_of_flang_and_clangir_are_searched(tmp_path):
    for name in ("a.mlir", "b.fir", "c.cir", "d.ll"):
        (tmp_path / name).write_text("func.func private @f()\n")
    found = workspace_files.WorkspaceFiles().entries([tmp_path], "utf-16")
    assert {path.name: len(entries) for path, entries in found.items()} == {"a.mlir": 1, "b.fir": 1, "c.cir": 1}


async def test_a_client_that_sorts_by_label_can_ask_for_source_names():
    async with connected({"experimental": {"omp-acc-lsp": {"sourceNames": True}}}) as editor:
        editor.open("omp.private {type = private} @_QMmFsaxpyEi_private_i32 : i32\nfunc.func private @_QMmPsaxpy()\n")
        for query, labels in {
            "saxpy": ["saxpy (@_QMmPsaxpy)", "@_QMmFsaxpyEi_private_i32"],
            "_QMmPsaxpy": ["@_QMmPsaxpy"],
            "m::saxpy": ["m::saxpy (@_QMmPsaxpy)", "m::saxpy::i (@_QMmFsaxpyEi_private_i32)"],
        }.items():
            found = await editor.client.workspace_symbol_async(lsp.WorkspaceSymbolParams(query=query))
            assert [each.name for each in found] == labels
