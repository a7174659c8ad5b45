"""Verifies a large module on two cores. A fork of this process starts at the last unit, until the two meet.

The fork tells only of the units in which it found nothing, and what their checks depend on. Nobody waits for it, so if
it is slow or fails, the units are verified here as usual.
"""

from __future__ import annotations

import logging
import os
import pickle
import signal
import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from threading import Thread
from typing import NoReturn
from weakref import ref

from omp_acc_lsp.analysis.check_results import CheckResult, failed_rules, verify
from omp_acc_lsp.ir.unit import Unit
from omp_acc_lsp.rules.catalog import all_rules
from omp_acc_lsp.rules.context import Check, Dependency, Query, QueryCache

_LENGTH = struct.Struct("I")
_READ_BYTES = 1 << 16

# An op is sent as its index in its unit, and a rule as its index among all the rules. None comes last.
_Checks = list[tuple[int, int]]
_Passed = tuple[int, dict[Query, _Checks], _Checks]


class SecondProcess:
    def __init__(self, units: Sequence[Unit], cache: QueryCache) -> None:
        self._units = units
        self._cache = cache
        self._rules = (*all_rules(), None)
        self._pending = bytearray()
        self._input, output = os.pipe()
        os.set_blocking(self._input, False)
        self._process_id: int | None = None
        with suppress(OSError):  # there may be no memory for it
            self._process_id = os.fork()
        if self._process_id == 0:
            self._serve(output)
        os.close(output)

    def results(self) -> Iterator[tuple[Unit, CheckResult]]:
        """Yields those that have arrived since the last call."""
        pending = self._pending
        with suppress(BlockingIOError):
            pending += os.read(self._input, _READ_BYTES)
        while len(pending) >= _LENGTH.size and len(pending) >= (end := _LENGTH.size + _LENGTH.unpack_from(pending)[0]):
            passed = pickle.loads(pending[_LENGTH.size : end])
            del pending[:end]
            yield self._decoded(passed)

    def stop(self) -> None:
        os.close(self._input)
        if self._process_id:
            os.kill(self._process_id, signal.SIGKILL)
            Thread(target=os.waitpid, args=(self._process_id, 0), daemon=True).start()  # freeing its memory takes time

    def _decoded(self, passed: _Passed) -> tuple[Unit, CheckResult]:
        index, queries, untracked = passed
        unit, rules = self._units[index], self._rules
        ops = (*unit.ops, None)

        def checks(numbers: _Checks) -> list[Check]:
            return [(ops[op], rules[rule]) for op, rule in numbers]

        dependencies = {query: Dependency(self._cache[query], checks(numbers)) for query, numbers in queries.items()}
        return unit, CheckResult((), dependencies, checks(untracked), ref(unit.context))

    def _serve(self, output: int) -> NoReturn:
        try:
            # The client and the user's tools must hear nothing from this process, and must not wait for it.
            logging.disable()
            os.closerange(0, output)
            os.closerange(output + 1, os.sysconf("SC_OPEN_MAX"))
            with open(output, "wb") as pipe:
                for passed in self._passed():
                    data = pickle.dumps(passed)
                    pipe.write(_LENGTH.pack(len(data)) + data)
                    pipe.flush()
        finally:
            os._exit(0)

    def _passed(self) -> Iterator[_Passed]:
        rules, failures = {rule: number for number, rule in enumerate(self._rules)}, len(failed_rules)
        for index, unit in reversed(list(enumerate(self._units))):
            reports, dependencies, untracked, _ = verify(unit, self._cache)
            if len(failed_rules) > failures:
                return  # the first process is to meet the bug too, and report it
            if not reports and untracked is not None:
                ops = {op: number for number, op in enumerate((*unit.ops, None))}
                queries = {
                    query: [(ops[op], rules[rule]) for op, rule in dependency.checks]
                    for query, dependency in dependencies.items()
                }
                yield index, queries, [(ops[op], rules[rule]) for op, rule in untracked]
