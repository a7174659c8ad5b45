"""Every request is answered, and the process ends as the protocol says."""

import json
import re
import subprocess

import pytest
from pygls.exceptions import JsonRpcInvalidParams, JsonRpcMethodNotFound

from support.client import URI, at, connected, on_line, replace
from support.samples import PASS, PRIVATE
from support.tools import PRODUCT


def test_invalid_parameters_are_answered_with_an_error():
    """On the bare pipes, since a typed client refuses to send these."""
    hover, document = {"method": "textDocument/hover"}, {"textDocument": {"uri": URI}}
    messages = [
        {"id": "start", "method": "initialize", "params": {"capabilities": {}}},
        {"id": "absent", **hover},
        {"id": "null", **hover, "params": None},
        {"id": "incomplete", **hover, "params": document},
        {"id": "mistyped", **hover, "params": document | {"position": "here"}},
        {"id": "negative", **hover, "params": document | {"position": {"line": -1, "character": 0}}},
        {"id": "unknown", "method": "textDocument/unheardOf", "params": {}},
        {"id": "end", "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]
    stream = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
    output = subprocess.run(PRODUCT, input=stream, capture_output=True, check=True, timeout=120).stdout
    replies = map(json.loads, re.split(rb"(?:Content-[^\r]*\r\n)+\r\n", output)[1:])
    assert [(reply["id"], reply.get("error", {}).get("code")) for reply in replies if "id" in reply] == [
        ("start", None),
        *((name, JsonRpcInvalidParams.CODE) for name in ("absent", "null", "incomplete", "mistyped", "negative")),
        ("unknown", JsonRpcMethodNotFound.CODE),
        ("end", None),
    ]


async def test_invalid_arguments_of_a_preview_are_answered_with_an_error():
    async with connected() as editor:
        editor.open(PRIVATE)
        for arguments in (
            None,
            [{"uri": URI}],
            [{"uri": URI, "passes": ["no-such-pass"]}],
            [{"uri": URI, "passes": [PASS], "line": -1}],
            [{"uri": "file:///project/closed.mlir", "passes": [PASS]}],
        ):
            with pytest.raises(JsonRpcInvalidParams):
                await editor.execute("omp-acc-lsp.preview", arguments)
        assert (await editor.definition(at(2, 23))).range == on_line(0, 29, 37)


async def test_a_document_that_is_not_open_has_empty_answers():
    async with connected() as editor:
        editor.change(replace(on_line(0, 0, 0), "text"))
        editor.close()
        assert await editor.hover(at(0, 0)) is None
        assert await editor.definition(at(0, 0)) is None
        assert await editor.references(at(0, 0), with_definition=True) == []
        assert await editor.outline() == []
        assert await editor.actions(on_line(0, 0, 0)) == []
        assert await editor.pulled() == []
        assert editor.client.messages == []


async def test_exit_after_shutdown_is_a_success():
    async with connected(command=[*PRODUCT, "--stdio"]) as editor:
        await editor.client.shutdown_session()
        assert editor.process.returncode == 0


async def test_exit_without_shutdown_is_a_failure():
    async with connected() as editor:
        editor.client.exit(None)
        assert await editor.process.wait() == 1


async def test_the_server_ends_when_its_editor_is_gone():
    async with connected() as editor:
        editor.process.stdin.close()
        assert await editor.process.wait() == 1
