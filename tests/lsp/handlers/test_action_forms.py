"""Each client gets code actions and diagnostics in a form that it has declared, and costly edits wait for a choice."""

import pytest

from omp_acc_lsp.lsp.document import LARGE_CHARACTERS
from support import pipes
from support.client import LITERALS
from support.samples import REDEFINED, UNDEFINED

CANCELLED, MODIFIED, INVALID = -32800, -32801, -32602
FIX_ALL = "Apply all safe fixes"
UNTERMINATED = "func.func @f() {\n  omp.parallel {\n    omp.barrier\n  }\n  return\n}\n"
LARGE = f"{UNTERMINATED}//{'.' * LARGE_CHARACTERS}\n"

COMMANDS_ONLY = {"workspace": {"applyEdit": True}}
PLAIN = COMMANDS_ONLY | {"textDocument": {"codeAction": LITERALS}}
RESOLVES = {
    "workspace": {"workspaceEdit": {"documentChanges": True}},
    "textDocument": {"codeAction": LITERALS | {"dataSupport": True, "resolveSupport": {"properties": ["edit"]}}},
}
DEFERRING = pytest.mark.parametrize("client", [RESOLVES, PLAIN, COMMANDS_ONLY], ids=["resolves", "plain", "commands"])


def code_actions(server, where=(0, 0, 0), **context):
    asked = pipes.asking("codeAction", range=pipes.span(*where), context={"diagnostics": [], **context})
    return {action["title"]: action for action in server.ask(asked)}


def choosing(action):
    if "data" in action:
        return pipes.request("codeAction/resolve", action)
    command = action if isinstance(action["command"], str) else action["command"]
    return pipes.command(command["command"], *command["arguments"])


def edit_from(server, action):
    return (server.ask(choosing(action)) or server.next("workspace/applyEdit")["params"])["edit"]


@DEFERRING
def test_a_file_is_fixed_only_when_that_is_chosen(client):
    with pipes.initialized(pipes.INSTRUMENTED, client) as server:
        server.send(pipes.opening(LARGE))
        action = code_actions(server)[FIX_ALL]
        assert ("edit" in action, server.ask(pipes.command("count", "fixings"))) == (False, 0)
        edit = edit_from(server, action)
        if client is RESOLVES:
            [change] = edit["documentChanges"]
            assert change["textDocument"] == {"uri": pipes.URI, "version": 1}
        [inserted] = change["edits"] if client is RESOLVES else edit["changes"][pipes.URI]
        assert inserted["newText"].strip() == "omp.terminator"
        assert server.finish() == ""


@pytest.mark.parametrize(
    ("client", "text", "only"), [(PLAIN, UNTERMINATED, None), (RESOLVES, LARGE, ["source.fixAll"])]
)
def test_the_edit_comes_at_once_for_a_small_file_or_on_saving(client, text, only):
    with pipes.initialized(capabilities=client) as server:
        server.send(pipes.opening(text))
        action = code_actions(server, only=only)[FIX_ALL]
        assert action.keys() == {"title", "kind", "edit"}
        assert server.ask(pipes.request("codeAction/resolve", action)) == action


@DEFERRING
def test_a_stale_action_edits_nothing(client):
    with pipes.initialized(capabilities=client) as server:
        server.send(pipes.opening(LARGE))
        action = code_actions(server)[FIX_ALL]
        reopening = [pipes.closing(), pipes.opening(f"\n{LARGE}")]  # with the same version
        for messages in ([pipes.changing(2, pipes.span(0, 0, 0), "\n")], reopening, [pipes.closing()]):
            server.send(*messages)
            assert server.ask(choosing(action)) == (MODIFIED if client is RESOLVES else None)
        assert server.params_of("workspace/applyEdit") == []
        assert len(server.params_of("window/showMessage")) == (0 if client is RESOLVES else 3)


@pytest.mark.slow
@DEFERRING
def test_a_chosen_action_holds_up_no_other_document_and_can_be_abandoned(client):
    with pipes.initialized(pipes.INSTRUMENTED, client) as server:
        server.send(pipes.opening(f"{LARGE}// slow fixes\n"))
        action = code_actions(server)[FIX_ALL]
        for outcome in (CANCELLED, MODIFIED):
            server.send(chosen := choosing(action))
            server.next("window/logMessage")
            server.send(pipes.opening(UNDEFINED, pipes.OTHER))
            assert server.pushed(pipes.OTHER)[0] == 1
            server.send(
                pipes.cancelling(chosen) if outcome == CANCELLED else pipes.changing(2, pipes.span(0, 0, 0), " ")
            )
            assert server.outcome(chosen) == outcome
            assert server.ask(pipes.hovering(1, 5))  # so the worker has let go of the document
        assert (server.params_of("workspace/applyEdit"), server.finish()) == ([], "")


def test_a_client_without_literals_gets_commands_that_work():
    with pipes.initialized(capabilities=COMMANDS_ONLY) as server:
        server.send(pipes.opening("func.func @f() {\n  omp.barier\n  return\n}\n"))
        found = code_actions(server, (1, 4, 4))
        assert {frozenset(command) for command in found.values()} == {frozenset({"title", "command", "arguments"})}
        [edit] = edit_from(server, found["Change to `omp.barrier`"])["changes"][pipes.URI]
        assert edit == {"range": pipes.span(1, 2, 12), "newText": "omp.barrier"}
        assert server.ask(pipes.command("omp-acc-lsp.applyAction", {"uri": pipes.URI})) == INVALID


def test_what_a_client_has_not_declared_is_left_out():
    with pipes.initialized(capabilities=PLAIN) as server:
        server.send(pipes.opening(f"{REDEFINED}omp.private {{type = private}} @idle : i32\n"))
        found = server.next(pipes.PUBLISH)["params"]["diagnostics"]
        assert [each["code"] for each in found] == ["redefined-symbol", "unused-declaration"]
        assert {key for each in found for key in each} == {"range", "severity", "code", "source", "message"}
        fixes = code_actions(server, (2, 31, 31), only=["quickfix"]).values()
        assert {key for fix in fixes for key in fix} == {"title", "kind", "diagnostics", "edit"}
