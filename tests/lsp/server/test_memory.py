"""Memory is flat while a document is edited, is given back when it is closed, and is not scanned again and again."""

import subprocess
import sys

import pytest

from support.pipes import (
    INSTRUMENTED,
    asking,
    changing,
    closing,
    command,
    hovering,
    initialized,
    opening,
    request,
    span,
)
from support.samples import PRIVATE

pytestmark = pytest.mark.slow

FUNCTION = PRIVATE.partition("\n")[2]
TRACING = {"method": "$/setTrace", "params": {"value": "off"}}


def module(functions):
    return PRIVATE + "".join(FUNCTION.replace("@f", f"@f{number}") for number in range(functions))


def type_in(server, keystrokes, asking_after_each=list):
    for version in range(2, keystrokes + 2):
        server.send(changing(version, span(2, 24, 25), "cx"[version % 2]), TRACING)
        assert bool(server.pushed()[1]) == version % 2
        for asked in asking_after_each():
            server.ask(asked)


def of_each_kind():
    return [hovering(2, 39), asking("semanticTokens/full"), request("unheardOf"), command("release")]


def test_edits_and_requests_leave_nothing_behind():
    with initialized(INSTRUMENTED) as server:
        server.send(opening(PRIVATE))
        server.pushed()
        type_in(server, 30, of_each_kind)
        before = server.ask(command("count_objects"))
        type_in(server, 400, of_each_kind)
        after = server.ask(command("count_objects"))
        assert after["blocks"] - before["blocks"] < 4000  # one future kept for each keystroke would take more
        assert after["ops"] < 500


def test_typing_never_has_the_whole_document_scanned_and_closing_frees_it():
    with initialized(INSTRUMENTED) as server:
        server.send(opening(module(1000)))
        server.pushed()
        assert server.ask(command("count_objects"))["ops"] > 5000
        server.ask(command("count", "most scanned"))
        type_in(server, 150)
        assert 0 < server.ask(command("count", "most scanned")) < 45_000
        server.send(closing())
        server.pushed()
        assert server.ask(command("count_objects"))["ops"] < 10


COLLECTING_BESIDE_A_WORKER = """
import asyncio, gc, sys
from concurrent.futures import ThreadPoolExecutor
from omp_acc_lsp.lsp.server.garbage_collection import Collector

def build_tuples():
    while not is_done:
        tuple(map(lambda number: [number], range(3)))

async def collect():
    collector = Collector()
    for _ in range(300):
        garbage = [[] for _ in range(5000)]
        for cycle in garbage:
            cycle.append(cycle)
        del garbage
        collector.collect(0)

gc.disable()
gc.freeze()
survivors = [[] for _ in range(15_000)]
gc.collect()
sys.setswitchinterval(1e-5)
is_done = False
job = ThreadPoolExecutor().submit(build_tuples)
asyncio.run(collect())
is_done = True
job.result()
"""


def test_a_collection_does_not_disturb_a_worker():
    done = subprocess.run([sys.executable, "-c", COLLECTING_BESIDE_A_WORKER], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")
