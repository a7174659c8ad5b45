"""Bursts are analysed once, and a large document holds up no other."""

import pytest

from omp_acc_lsp.lsp.document import LARGE_CHARACTERS
from omp_acc_lsp.syntax.limits import MAX_TOKENS_ON_LINE
from support.pipes import (
    INSTRUMENTED,
    OTHER,
    PUBLISH,
    URI,
    asking,
    cancelling,
    changing,
    closing,
    command,
    hovering,
    initialized,
    opening,
    position,
    request,
    span,
)
from support.previewing import SHOWS_PREVIEWS
from support.samples import PASS, UNDEFINED

CANCELLED, MODIFIED, ASK_AGAIN = -32800, -32801, -32802
LARGE = f"{UNDEFINED}//{'.' * LARGE_CHARACTERS}\n"
HELD = f"{LARGE}// hold\n"
NAME = span(1, 10, 11)


def undefined(name):
    return [(span(1, 9, 10 + len(name)), f"`%{name}` is not defined")]


def analyses(server):
    return server.ask(command("count", "analyses"))


def hold(server, *messages):
    server.send(*messages)
    server.next("window/logMessage")


@pytest.mark.parametrize("text", [UNDEFINED, LARGE], ids=["small", "large"])
def test_a_burst_is_analysed_and_published_once(text):
    with initialized(INSTRUMENTED) as server:
        server.send(opening(text))
        assert server.pushed() == (1, undefined("x"))
        analyses(server)
        hover = hovering(0, 11)
        server.send(*(changing(version, NAME, name) for version, name in enumerate("abcdefghij", 2)), hover)
        assert server.outcome(hover)["range"] == span(0, 10, 12)
        assert len(server.params_of(PUBLISH)) == 1  # the hover has not waited for the rules
        assert server.pushed() == (11, undefined("j"))
        assert (analyses(server), len(server.params_of(PUBLISH))) == (1, 2)


@pytest.mark.parametrize("text", [UNDEFINED, LARGE], ids=["small", "large"])
def test_a_request_between_edits_sees_the_text_of_its_moment(text):
    with initialized() as server:
        server.send(opening(text))
        server.pushed()
        first, second = hovering(0, 11), hovering(0, 11)
        server.send(changing(2, span(0, 11, 12), "one"), first, changing(3, span(0, 11, 14), "three"), second)
        assert [server.outcome(each)["range"] for each in (first, second)] == [span(0, 10, 14), span(0, 10, 16)]
        assert server.pushed()[0] == 3


def test_of_what_an_editor_asks_after_each_keystroke_only_the_last_is_computed():
    features = ["diagnostic", "semanticTokens/full", "codeLens", "inlayHint", "foldingRange", "documentSymbol"]
    with initialized(INSTRUMENTED, {"textDocument": {"diagnostic": {}}}) as server:
        hold(server, opening(HELD))
        analyses(server)
        rounds = [[asking(feature, range=span(0, 0, 9)) for feature in features] for _ in range(200)]
        for version, asked in enumerate(rounds, 2):
            server.send(changing(version, NAME, "yz"[version % 2]), *asked)
        server.ask(command("release"))
        *stale, last = ([server.outcome(each) for each in asked] for asked in rounds)
        assert stale == [[ASK_AGAIN, *[MODIFIED] * 5]] * 199
        assert [each["message"] for each in last[0]["items"]] == ["`%z` is not defined"]
        assert not any(isinstance(outcome, int) for outcome in last)
        assert analyses(server) == 2
        assert server.finish() == ""


def test_while_a_large_document_is_analysed_others_are_served_and_its_own_messages_wait():
    with initialized(INSTRUMENTED, {"window": {"workDoneProgress": True}}) as server:
        hover, cancelled, search = hovering(0, 11), hovering(0, 11), request("workspace/symbol", {"query": "g"})
        hold(server, opening(HELD))
        server.send(changing(2, NAME, "y"), hover, cancelled, changing(3, span(1, 11, 11), "z"), search)

        creation = server.next("window/workDoneProgress/create")
        server.send({"id": creation["id"], "result": None})
        begin = {"kind": "begin", "title": "Checking", "message": "a.mlir", "percentage": 50}
        assert server.next("$/progress")["params"] == creation["params"] | {"value": begin}

        server.send(opening(UNDEFINED, OTHER), cancelling(cancelled))
        assert server.pushed(OTHER) == (1, undefined("x"))
        assert server.ask(hovering(0, 11, OTHER))["range"] == span(0, 10, 12)
        assert server.outcome(cancelled) == CANCELLED
        assert not {hover["id"], search["id"]} & {message.get("id") for message in server.received}

        server.send(command("release"))
        assert server.outcome(hover)["range"] == span(0, 10, 12)
        assert server.pushed() == (3, undefined("yz"))
        assert [each["location"]["uri"] for each in server.outcome(search)] == [URI, OTHER]
        server.wait(lambda message: message.get("params") == creation["params"] | {"value": {"kind": "end"}})
        assert server.finish() == ""


def test_a_hover_interrupts_the_check_and_passes_a_request_for_diagnostics():
    with initialized(INSTRUMENTED, {"textDocument": {"diagnostic": {}}}) as server:
        pull = asking("diagnostic")
        hold(server, opening(HELD), pull)
        assert server.ask(hovering(0, 11))["range"] == span(0, 10, 12)
        server.send(command("release"))
        assert [each["message"] for each in server.outcome(pull)["items"]] == ["`%x` is not defined"]
        assert server.finish() == ""


def test_a_request_in_the_background_gives_way_to_a_hover_and_is_abandoned_for_an_edit():
    with initialized(INSTRUMENTED) as server:
        stale, current = asking("foldingRange"), asking("foldingRange")
        hold(server, opening(f"{LARGE}// slow folds"), stale)
        assert server.ask(hovering(0, 11))["range"] == span(0, 10, 12)
        server.send(changing(2, NAME, "y"), current)
        assert server.outcome(stale) == MODIFIED
        assert server.ask(hovering(0, 11))["range"] == span(0, 10, 12)
        server.send(command("release"))
        assert [fold["startLine"] for fold in server.outcome(current)] == [0, 3]
        assert server.finish() == ""


def test_closing_or_replacing_a_large_document_abandons_its_analysis():
    with initialized(INSTRUMENTED) as server:
        analyses(server)
        hover = hovering(0, 11)
        hold(server, opening(HELD))
        server.send(hover, closing())
        assert (server.outcome(hover), server.pushed(), analyses(server)) == (MODIFIED, (None, []), 0)

        hold(server, opening(HELD))
        server.send(changing(2, None, UNDEFINED))
        assert (server.pushed(), analyses(server)) == ((2, undefined("x")), 1)

        hold(server, changing(3, None, HELD))
        server.send(opening(UNDEFINED))
        assert (server.pushed(), analyses(server)) == ((1, undefined("x")), 1)
        assert server.params_of("window/workDoneProgress/create") == []
        assert server.finish() == ""


def test_settings_that_change_during_an_analysis_apply_to_what_is_published():
    with initialized(INSTRUMENTED, {"experimental": {"omp-acc-lsp": {"releaseStatus": True}}}) as server:
        hold(server, opening(HELD))
        params = {"settings": {"omp-acc-lsp": {"llvm": "20"}}}
        server.send({"method": "workspace/didChangeConfiguration", "params": params}, command("release"))
        status = server.next("omp-acc-lsp/release")["params"]
        assert (status["release"], status["source"]) == (20, "editor")


@pytest.mark.parametrize("padding", [0, LARGE_CHARACTERS], ids=["small", "large"])
def test_a_command_sees_the_text_of_its_moment(padding):
    text = f"//{'.' * padding}\n"
    with initialized(capabilities=SHOWS_PREVIEWS) as server:
        server.send(opening(text))
        server.pushed()
        preview = command("omp-acc-lsp.preview", {"uri": URI, "passes": [PASS]})
        server.send(preview, changing(2, span(0, 0, 0), UNDEFINED))
        assert server.outcome(preview).get("text") == text


def test_a_text_past_a_limit_is_not_scanned_for_completions():
    with initialized() as server:
        server.send(opening(f"omp.\n{'+' * (MAX_TOKENS_ON_LINE + 1)}"))
        for feature in ("completion", "signatureHelp"):
            assert server.ask(asking(feature, position=position(0, 4))) is None
