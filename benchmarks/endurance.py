"""Measures long editing sessions and bad input."""

from __future__ import annotations

import resource
import subprocess
import time
from collections.abc import Iterator

from benchmarks.bad_inputs import bad_inputs, many_errors
from benchmarks.client import SERVER, Document, started
from benchmarks.inputs import BenchmarkError, openmp
from benchmarks.measuring import PEER, Command, Effort, Row, misspellings, peer, shown, timed

_SETTLING_SECONDS = 1.5  # memory is given back when the server is idle
_OUR_SECONDS, _PEER_SECONDS = 20, 10
_MAX_GIGABYTES = 4
_STAGES = 4


def memory(effort: Effort) -> Iterator[Row]:
    """Measures only this server, since fir-lsp-server would take a quarter of an hour."""
    usual, large = openmp(effort.lines), openmp(effort.scaled(100_000))
    places = misspellings(usual.text, 50)
    pairs = max(1, effort.scaled(10_000) // (2 * _STAGES))
    with started(SERVER) as client:

        def after(what: str, *, settled: bool = False) -> Row:
            time.sleep(_SETTLING_SECONDS if settled else 0)
            return {"After": what, "Resident memory, MB": shown(client.megabytes("VmRSS"))}

        yield after("Starting")
        document = Document(client, usual.text)
        document.open()
        yield after(f"Opening {usual.lines:,} lines")
        for stage in range(_STAGES):
            for number in range(stage * pairs, (stage + 1) * pairs):
                # No two are alike, so a cache without a bound would grow.
                change = places[number % len(places)]._replace(inserted=f"x{number}")
                document.type(change)
                document.type(change.undone)
            yield after(f"{2 * (stage + 1) * pairs:,} edits")
        document.close()
        yield after("Closing", settled=True)
        for name in ("first", "second"):
            document = Document(client, large.text, name)
            document.open()
            yield after(f"Opening a {name} file of {large.lines:,} lines")
            document.close()
            yield after("Closing", settled=True)


def _outcome(text: str, command: Command, seconds: int) -> Row:
    start = time.perf_counter()
    try:
        with started(command, seconds=seconds, gigabytes=_MAX_GIGABYTES) as client:
            document = Document(client, text)
            sending, _ = timed(document.send)
            waiting, found = timed(document.diagnostics)
            hovering, _ = timed(document.request, "hover", 1, 1)
            return {
                "Open, ms": shown(sending + waiting),
                "Diagnostics": f"{len(found):,}",
                "Longest message": f"{max((len(each['message']) for each in found), default=0):,}",
                "Then a hover, ms": shown(hovering),
                "Peak memory, MB": shown(client.megabytes()),
            }
    except BenchmarkError:
        failure = "fails" if time.perf_counter() - start < seconds else f"over {seconds} s"
        unmeasured = ("Diagnostics", "Longest message", "Then a hover, ms", "Peak memory, MB")
        return {"Open, ms": failure} | dict.fromkeys(unmeasured, "")


def bad(effort: Effort) -> Iterator[Row]:
    for input_ in bad_inputs(effort):
        theirs = _outcome(input_.text, peer(), effort.scaled(_PEER_SECONDS))["Open, ms"]
        yield input_.columns | _outcome(input_.text, SERVER, _OUR_SECONDS) | {f"{PEER}, open, ms": theirs}


def _cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (usage.ru_utime + usage.ru_stime) * 1000


def errors(effort: Effort) -> Iterator[Row]:
    """Times files with far more errors than are shown. Both figures include starting the process."""
    for input_ in many_errors(effort):
        with started(SERVER) as client:
            document = Document(client, input_.text)
            document.send()
            document.diagnostics()
            serving = client.cpu_milliseconds()
        before = _cpu_of_children()
        done = subprocess.run([*SERVER, "check", "-"], input=input_.text.encode(), capture_output=True)
        if done.returncode != 1:
            raise BenchmarkError(f"`check` ended with {done.returncode} on {input_.name}")
        checking = _cpu_of_children() - before
        yield {"Input": input_.name, "Server, CPU ms": shown(serving), "`check`, CPU ms": shown(checking)}
