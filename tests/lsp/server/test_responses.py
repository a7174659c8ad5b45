"""Every request is answered, whatever the client sends, and when."""

import json

import pytest
from lsprotocol import types as lsp

from omp_acc_lsp.lsp.handlers.actions.forms import ActionId
from omp_acc_lsp.lsp.server import catalog
from support.pipes import (
    OTHER,
    URI,
    asking,
    cancelling,
    changing,
    command,
    framed,
    hovering,
    initialized,
    opening,
    position,
    request,
    span,
    started,
)
from support.samples import PASS, PRIVATE, UNDEFINED

NOT_JSON, INVALID_REQUEST, NO_METHOD, INVALID_PARAMS = -32700, -32600, -32601, -32602
NOT_INITIALIZED, CANCELLED = -32002, -32800
REFUSALS = {lsp.TEXT_DOCUMENT_RENAME: -32803, lsp.CODE_ACTION_RESOLVE: -32801}
OFFERED = [name for names in catalog.HANDLED_BY.values() for name in names]
METHODS = [lsp.TEXT_DOCUMENT_DIAGNOSTIC, *(name for name in OFFERED if "/" in name)]


@pytest.fixture(scope="module")
def server():
    with initialized() as server:
        yield server
        assert server.params_of("window/showMessage") == []
        assert server.finish() == ""


def params_for_all(uri, place):
    range_ = {"start": place, "end": place}
    return {
        "textDocument": {"uri": uri},
        "position": place,
        "positions": [place],
        "range": range_,
        "context": {"diagnostics": [], "includeDeclaration": True, "triggerKind": 1, "isRetrigger": False},
        "item": {"name": "@f", "kind": 12, "uri": uri, "range": range_, "selectionRange": range_},
        "data": {"uri": uri, "version": 1, "uses": 1},
        "options": {"tabSize": 2**31 - 1, "insertSpaces": True},
        "newName": "other",
        "previousResultId": "none",
        "query": "f",
    }


@pytest.mark.parametrize("method", METHODS)
def test_each_request_beyond_the_text_and_with_invalid_parameters(server, method):
    server.send(opening(PRIVATE))
    places = [position(2, 9999), position(9999, 0), position(2**53, 10**30)]
    for uri, place in [(OTHER, position(0, 0)), *((URI, place) for place in places)]:
        params = params_for_all(uri, place)
        if method == lsp.CODE_ACTION_RESOLVE:
            ticket = ActionId(uri, "old", place["line"], place["line"], "refactor", 0, "Some action")
            params = {"title": ticket.title, "data": ticket._asdict()}
        outcome = server.ask(request(method, params))
        assert not isinstance(outcome, int) or outcome == REFUSALS.get(method), place
    for params in (None, {}, [], 7, "text", dict.fromkeys(params_for_all(URI, {}))):
        assert server.ask(request(method, params)) == INVALID_PARAMS, params


@pytest.mark.parametrize("place", ["here", {"line": 0}, position(-1, 0), position(0, None), position(0, float("inf"))])
def test_invalid_positions(server, place):
    assert server.ask(asking("hover", position=place)) == INVALID_PARAMS


def test_invalid_commands(server):
    server.send(opening(PRIVATE))
    for arguments in (
        [],
        [{"uri": URI}],
        [{"uri": URI, "passes": ["no-such-pass"]}],
        [{"uri": URI, "passes": [PASS], "line": -1}],
        [{"uri": OTHER, "passes": [PASS]}],
    ):
        assert server.ask(command("omp-acc-lsp.preview", *arguments)) == INVALID_PARAMS
    for name in ("unheardOf", lsp.TEXT_DOCUMENT_HOVER, *(name for name in OFFERED if "/" not in name)):
        assert server.ask(command(name)) == INVALID_PARAMS


def test_unknown_and_misused_methods(server):
    for method in ("textDocument/unheardOf", "$/unheardOf", "textDocument/moniker", "omp-acc-lsp.preview", ""):
        server.send({"method": method})
        assert server.ask(request(method, {})) == NO_METHOD
    assert server.ask(request("textDocument/didClose", {"textDocument": {"uri": URI}})) == INVALID_REQUEST
    assert server.ask(request("exit")) == INVALID_REQUEST
    assert server.ask(request(None)) == INVALID_REQUEST
    server.send({"method": "shutdown"}, {"id": "never sent", "result": None}, {"id": None, "error": {}})
    assert server.ask(hovering(0, 0, OTHER)) is None


def test_cancellation_before_and_after_the_answer(server):
    early, late = hovering(0, 0, OTHER), hovering(0, 0, OTHER)
    server.send(early, cancelling(early), cancelling(early), late)
    assert (server.outcome(early), server.outcome(late)) == (CANCELLED, None)
    server.send(cancelling(late), cancelling({"id": []}), {"method": "$/cancelRequest"})
    assert server.ask(hovering(0, 0, OTHER)) is None


@pytest.mark.parametrize(
    ("data", "codes"),
    [
        (framed(b'{"id": 1, "method"'), [NOT_JSON]),
        (framed(b""), [NOT_JSON]),
        (framed(b"\xff\xfe"), [NOT_JSON]),
        (framed(b"[" * 100_000), [NOT_JSON]),
        (framed(b"[]") + framed(b"null") + framed(b"{}"), [INVALID_REQUEST] * 3),
        (framed({"id": [1], "method": "shutdown"}) + framed({"id": True, "method": "shutdown"}), [INVALID_REQUEST] * 2),
        (b'Content-Length: 4\r\n\r\n{"method": "exit"}', [NOT_JSON]),
        (b'Content-Length: many\r\n\r\n{"method": "exit"}', []),
        (b'Content-Length: -1\r\n\r\n{"method": "exit"}', []),
        (b'Content-Length: 99999999999999\r\n\r\n{"method": "exit"}', []),
        (b"Content-Length: 5\r\n", []),
        (b"\0junk\r\n\r\n" * 100_000, []),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_the_next_message_is_found_after_junk(server, data, codes):
    start = len(server.received)
    server.write(data)
    assert server.ask(hovering(0, 0, OTHER)) is None
    assert [each["error"]["code"] for each in server.received[start:] if each.get("id", 0) is None] == codes


def test_headers_as_other_clients_write_them_and_a_byte_at_a_time(server):
    kind = b"Content-Type: application/vscode-jsonrpc; charset=utf-8\r\n"
    for header in (
        b"content-length:%d\n\n",
        kind + b"Content-Length: %d\r\n\r\n",
        b"Content-Length: %d\r\n" + kind + b"\r\n",
    ):
        body = json.dumps(hover := hovering(0, 0, OTHER)).encode()
        for byte in header % len(body) + body:
            server.write(bytes([byte]))
        assert server.outcome(hover) is None


def test_each_request_of_a_batch_is_refused(server):
    batch = [hovering(0, 0), hovering(0, 0)]
    server.send(json.dumps(batch).encode())
    assert list(map(server.outcome, batch)) == [INVALID_REQUEST] * 2


def test_an_invalid_edit_is_ignored_and_the_user_is_told_once():
    with initialized() as server:
        server.send(opening(UNDEFINED), changing(2, span(1, -1, 0), "a"), changing(3, span(1, 0, 0), None))
        assert server.pushed() == (1, [(span(1, 9, 11), "`%x` is not defined")])
        told = "omp-acc-lsp: textDocument/didChange was ignored, since its parameters are invalid"
        assert [params["message"] for params in server.params_of("window/showMessage")] == [told]


def test_before_initialize_and_after_shutdown():
    with started() as server:
        server.send(opening(UNDEFINED))
        assert [server.ask(each) for each in (hovering(0, 11), request("shutdown"))] == [NOT_INITIALIZED] * 2
        assert server.ask(request("initialize", {})) == INVALID_PARAMS
        newer = {"textDocument": {"hover": {"contentFormat": ["html"]}, "unheardOf": 1}, "window": 7}
        assert server.initialize(newer)["serverInfo"]["name"] == "omp-acc-lsp"
        assert server.initialize() == INVALID_REQUEST
        assert server.ask(hovering(0, 11)) is None
        server.send(opening(UNDEFINED))
        assert server.ask(request("shutdown")) is None
        server.send(changing(2, span(0, 0, 0), " "))
        late = [hovering(0, 11), request("shutdown"), request("unheardOf")]
        assert list(map(server.ask, late)) == [INVALID_REQUEST] * 3
        assert [params["version"] for params in server.params_of("textDocument/publishDiagnostics")] == [1]
