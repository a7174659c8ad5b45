"""The private members of libraries that `lsp/adapter` relies on are as it expects, and nothing else uses them."""

import ast
import inspect
from pathlib import Path

import attrs
import pytest
from lsprotocol import _hooks
from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer

import omp_acc_lsp.lsp

PACKAGE = Path(omp_acc_lsp.lsp.__file__).parent
METHODS = {
    "_execute_handler": ["msg_id", "handler", "callback", "args", "kwargs"],
    "_get_handler": ["feature_name"],
    "_handle_response": ["msg_id", "result", "error"],
    "_send_data": ["data"],
    "_serialize_message": ["data"],
}
FIELDS = {"_ctx_msg_id": "ContextVar", "_request_futures": "dict", "_result_types": "dict", "_shutdown": "bool"}


@pytest.fixture
def server():
    return LanguageServer("plain", "1")


def private_members(path, *owners):
    """Returns the private members of `owners` that a file reads, writes or overrides."""
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    names = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    names |= {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    private = {name for owner in owners for name in dir(owner) if name.startswith("_") and not name.endswith("__")}
    return names & private


def test_the_private_members_of_pygls_are_unchanged(server):
    assert {name: [*inspect.signature(getattr(server.protocol, name)).parameters] for name in METHODS} == METHODS
    assert {name: type(getattr(server.protocol, name)).__name__ for name in FIELDS} == FIELDS


def test_pygls_sends_a_request_and_awaits_its_response_through_those_members(server):
    protocol, sent = server.protocol, []
    protocol._send_data = sent.append
    future = protocol.send_request(lsp.WORKSPACE_CODE_LENS_REFRESH, msg_id=7)
    assert [message.id for message in sent] == [7]
    assert (protocol._request_futures, protocol._result_types) == ({7: future}, {7: lsp.CodeLensRefreshResponse})
    protocol._handle_response(7, "done", None)
    assert (future.result(0), protocol._result_types) == ("done", {})


def test_lsprotocol_resolves_its_annotations_under_a_flag(server):
    assert _hooks._resolved_forward_references is True


def test_attrs_keeps_the_fields_of_a_class_where_deferred_types_waits_for_them():
    assert attrs.fields(lsp.Position) is vars(lsp.Position)["__attrs_attrs__"]


def test_only_the_adapter_uses_private_members_and_only_those_that_are_checked_here(server):
    used = {path: private_members(path, server.protocol, server.protocol.fm) for path in PACKAGE.rglob("*.py")}
    # Other classes may have a private member of the same name as one of the server's.
    used[PACKAGE / "session.py"] |= private_members(PACKAGE / "session.py", server)
    assert {path.relative_to(PACKAGE).as_posix(): names for path, names in used.items() if names} == {
        "adapter/pygls_protocol.py": {*METHODS, *FIELDS}
    }
