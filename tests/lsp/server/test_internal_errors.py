"""An internal error is logged once, the user is told once, and the rest goes on."""

import pytest

from omp_acc_lsp.lsp.document import LARGE_CHARACTERS
from support.pipes import INSTRUMENTED, URI, asking, changing, command, hovering, initialized, opening, position, span
from support.samples import UNDEFINED

INTERNAL_ERROR = -32603
FOUND = [(span(1, 9, 11), "`%x` is not defined")]
ADVICE = "The server goes on, and its log has the details."


def told(server):
    return [params["message"] for params in server.params_of("window/showMessage")]


def test_internal_errors_of_handlers_and_rules():
    saving = {"method": "textDocument/willSave", "params": {"textDocument": {"uri": URI}, "reason": 1}}
    with initialized(INSTRUMENTED) as server:
        for _ in range(2):
            server.send(opening(f"{UNDEFINED}omp.flush\n"))
            assert server.pushed() == (1, FOUND)
            server.send(saving)
            assert server.ask(asking("moniker", position=position(0, 0))) == INTERNAL_ERROR
            assert server.ask(command("unserialisable")) == INTERNAL_ERROR
            assert server.ask(hovering(0, 11))["range"] == span(0, 10, 12)
        assert told(server) == [
            f"omp-acc-lsp: the rule injected failed (ZeroDivisionError). {ADVICE}",
            f"omp-acc-lsp: textDocument/willSave failed (IndexError). {ADVICE}",
            f"omp-acc-lsp: textDocument/moniker failed (KeyError). {ADVICE}",
            f"omp-acc-lsp: workspace/executeCommand failed (NotAnAttrsClassError). {ADVICE}",
        ]
        assert server.finish().count(" failed\nTraceback") == 4


@pytest.mark.parametrize("padding", [0, LARGE_CHARACTERS], ids=["small", "large"])
def test_a_document_whose_analysis_failed_is_checked_again_at_the_next_edit(padding):
    not_checked = [(span(0, 0, 0), "this text was not checked, because of a bug in the server")]
    with initialized(INSTRUMENTED) as server:
        server.send(opening(f"{UNDEFINED}// break{'.' * padding}"))
        assert server.pushed() == (1, not_checked)
        assert server.ask(hovering(0, 11))["range"] == span(0, 10, 12)
        server.send(changing(2, span(3, 8, 8), "."))
        assert server.pushed() == (2, not_checked)
        server.send(changing(3, span(3, 3, 8), ""))
        assert server.pushed() == (3, FOUND)
        assert told(server) == [f"omp-acc-lsp: the analysis failed (OverflowError). {ADVICE}"]
        assert server.finish().count("Traceback") == 1
