"""An editor with one document, connected to the real server process."""

import asyncio
import os
from contextlib import asynccontextmanager

from lsprotocol import types as lsp
from lsprotocol.converters import get_converter
from pytest_lsp import ClientServerConfig

from support.tools import PRODUCT

URI = "file:///project/a.mlir"
DOCUMENT = lsp.TextDocumentIdentifier(uri=URI)
_TIMEOUT_SECONDS = 120  # so that a server that never answers fails its test
LITERALS = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}
# What every editor in common use declares. `support.pipes` has a client that declares nothing.
_USUAL = {
    "codeAction": LITERALS | {"isPreferredSupport": True},
    "publishDiagnostics": {"relatedInformation": True, "tagSupport": {"valueSet": [1, 2]}},
}


def _with_usual(capabilities):
    given = capabilities.get("textDocument", {})
    usual = {name: group | given.get(name, {}) for name, group in _USUAL.items()}
    return capabilities | {"textDocument": given | usual}


def at(line, character):
    return lsp.Position(line=line, character=character)


def on_line(line, start, end):
    return lsp.Range(start=at(line, start), end=at(line, end))


def replace(range_, text):
    return lsp.TextDocumentContentChangePartial(range=range_, text=text)


class Editor:
    def __init__(self, client):
        self.client = client
        self.server_capabilities = None
        self._version = 1

    @property
    def process(self):
        return self.client._server

    def open(self, text):
        item = lsp.TextDocumentItem(uri=URI, language_id="mlir", version=self._version, text=text)
        self.client.text_document_did_open(lsp.DidOpenTextDocumentParams(text_document=item))

    def change(self, *changes):
        self._version += 1
        document = lsp.VersionedTextDocumentIdentifier(uri=URI, version=self._version)
        params = lsp.DidChangeTextDocumentParams(text_document=document, content_changes=changes)
        self.client.text_document_did_change(params)

    def close(self):
        self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(text_document=DOCUMENT))

    async def pushed(self):
        """Returns the next published diagnostics. Await nothing else between their cause and this call."""
        return await self.client.wait_for_notification(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)

    async def pulled(self):
        params = lsp.DocumentDiagnosticParams(text_document=DOCUMENT)
        return list((await self.client.text_document_diagnostic_async(params)).items)

    async def hover(self, position):
        return await self.client.text_document_hover_async(lsp.HoverParams(text_document=DOCUMENT, position=position))

    async def definition(self, position):
        params = lsp.DefinitionParams(text_document=DOCUMENT, position=position)
        return await self.client.text_document_definition_async(params)

    async def references(self, position, *, with_definition):
        context = lsp.ReferenceContext(include_declaration=with_definition)
        params = lsp.ReferenceParams(text_document=DOCUMENT, position=position, context=context)
        return list(await self.client.text_document_references_async(params))

    async def outline(self):
        params = lsp.DocumentSymbolParams(text_document=DOCUMENT)
        return list(await self.client.text_document_document_symbol_async(params))

    async def actions(self, range_, only=None):
        context = lsp.CodeActionContext(diagnostics=[], only=only)
        params = lsp.CodeActionParams(text_document=DOCUMENT, range=range_, context=context)
        return list(await self.client.text_document_code_action_async(params))

    async def execute(self, command, arguments):
        params = lsp.ExecuteCommandParams(command=command, arguments=arguments)
        return await self.client.workspace_execute_command_async(params)


@asynccontextmanager
async def connected(capabilities=None, *, command=PRODUCT, environment=None):
    """`capabilities` are spelled as on the wire."""
    config = ClientServerConfig(server_command=list(map(str, command)), server_env=os.environ | (environment or {}))
    client = await config.start()
    # lsprotocol would take a code action that has a command for a bare command.
    client.protocol._converter.register_structure_hook(
        lsp.Command | lsp.CodeAction, lambda data, _: client.protocol._converter.structure(data, lsp.CodeAction)
    )
    editor = Editor(client)
    try:
        async with asyncio.timeout(_TIMEOUT_SECONDS):
            able = get_converter().structure(_with_usual(capabilities or {}), lsp.ClientCapabilities)
            result = await client.initialize_session(lsp.InitializeParams(capabilities=able))
            editor.server_capabilities = result.capabilities
            yield editor
            if editor.process.returncode is None:
                await client.shutdown_session()
    finally:
        if editor.process.returncode is None:
            editor.process.kill()
        await client.stop()


PULLS = {"textDocument": {"diagnostic": {}}}  # the capabilities of a client that pulls diagnostics
