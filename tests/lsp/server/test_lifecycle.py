"""The process starts with little, and ends when its client does, whatever it is doing."""

import subprocess
import sys

import pytest

from omp_acc_lsp.lsp.document import LARGE_CHARACTERS
from support.client import at, connected, on_line, replace
from support.pipes import INSTRUMENTED, framed, hovering, initialized, opening, request, started
from support.samples import UNDEFINED
from support.tools import PRODUCT

ENDLESS = f"// hang{'.' * LARGE_CHARACTERS}"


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
        assert editor.client.diagnostics == {}


async def test_exit_after_shutdown_is_a_success():
    async with connected(command=[*PRODUCT, "--stdio"]) as editor:
        await editor.client.shutdown_session()
        assert editor.process.returncode == 0


def test_exit_before_initialize_is_a_failure():
    with started() as server:
        server.send({"method": "exit"})
        assert server.process.wait() == 1


def test_what_came_before_the_end_of_the_input_is_answered_with_little_loaded():
    messages = [request("initialize", {"capabilities": {}}), opening(UNDEFINED), request("shutdown")]
    program = [sys.executable, "-X", "importtime", *PRODUCT[1:]]
    run = subprocess.run(program, input=b"".join(map(framed, messages)), capture_output=True, check=True, timeout=120)
    assert b"`%x` is not defined" in run.stdout
    imported = {line.split()[-1] for line in run.stderr.decode().splitlines()}
    assert "omp_acc_lsp.lsp.server.scheduler" in imported
    assert not imported & {"_ssl", "importlib.metadata", "omp_acc_lsp.lowering", "omp_acc_lsp.ide.completion"}


@pytest.mark.slow
@pytest.mark.parametrize("ending", ["shutdown", "exit", "end of input", "broken pipe", "death", "unnoticed death"])
def test_the_server_ends_in_the_middle_of_an_analysis(ending):
    client = subprocess.Popen([sys.executable, "-ISc", "input()"], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)
    with client, initialized(INSTRUMENTED, processId=client.pid) as server:
        server.send(opening(ENDLESS))
        server.next("window/logMessage")
        server.send(hover := hovering(0, 0))
        match ending:
            case "shutdown":
                assert server.finish() == ""
            case "exit":
                server.send({"method": "exit"})
            case "end of input":
                server.process.stdin.close()
            case "broken pipe":
                server.process.stdout.close()
                server.send(request("unheardOf"))
            case "death":
                client.communicate()
            case "unnoticed death":
                client.kill()
        assert server.process.wait() == (ending != "shutdown")
        assert server.process.stderr.read() == b""
        if ending in ("shutdown", "exit", "end of input"):
            assert server.outcome(hover) == -32800


@pytest.mark.slow
def test_the_server_ends_while_its_client_does_not_read():
    with initialized() as server:
        server.send(request("x" * 1_000_000))  # which the error repeats
        server.process.stdin.close()
        assert server.process.wait() == 1


def test_a_client_whose_process_cannot_be_seen_is_served():
    with initialized(processId=2**31 - 1) as server:
        assert server.ask(hovering(0, 0)) is None
        assert server.finish() == ""
