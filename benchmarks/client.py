"""The least of an editor: one server process with one document, and blocking calls."""

from __future__ import annotations

import json
import re
import subprocess
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO, Any

from benchmarks.inputs import BenchmarkError

URI = "file:///benchmark/kernels.mlir"
_PATIENCE_SECONDS = 600
_ERROR = 1
_INCREMENTAL = 2
# Diagnostics are pushed to a client that cannot pull them, and previews are only returned.
_CAPABILITIES = {"experimental": {"omp-acc-lsp": {"previews": True}}}

Message = dict[str, Any]


class Client:
    def __init__(self, process_id: int, to_server: IO[bytes], from_server: IO[bytes]) -> None:
        self._process_id = process_id
        self._to_server = to_server
        self._from_server = from_server
        self._ids = count(1)
        self._version = 0
        self._lines: list[str] = []
        self._takes_ranges = False

    def initialize(self) -> None:
        result = self.request("initialize", {"processId": None, "rootUri": None, "capabilities": _CAPABILITIES})
        self._takes_ranges = result["capabilities"]["textDocumentSync"]["change"] == _INCREMENTAL
        self.notify("initialized", {})

    def notify(self, method: str, params: object) -> None:
        self._send({"method": method, "params": params})

    def request(self, method: str, params: object) -> Any:
        number = next(self._ids)
        self._send({"id": number, "method": method, "params": params})
        answer = self._first(lambda message: message.get("id") == number and "method" not in message)
        if "error" in answer:
            raise BenchmarkError(f"{method} failed: {answer['error']['message']}")
        return answer["result"]

    def execute(self, command: str, **argument: object) -> Any:
        return self.request("workspace/executeCommand", {"command": command, "arguments": [{"uri": URI, **argument}]})

    def open(self, text: str) -> None:
        """Returns when the diagnostics have come."""
        self._lines = text.split("\n")
        document = {"uri": URI, "languageId": "mlir", "version": self._version, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})
        self._await_diagnostics()

    def type(self, line: int, text: str) -> None:
        """At the start of the line. Returns when the diagnostics have come."""
        self._version += 1
        position = {"line": line, "character": 0}
        self._lines[line] = text + self._lines[line]
        in_place = {"range": {"start": position, "end": position}, "text": text}
        change = in_place if self._takes_ranges else {"text": "\n".join(self._lines)}
        document = {"uri": URI, "version": self._version}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})
        self._await_diagnostics()

    def peak_megabytes(self) -> float:
        """Resident. `getrusage` would count the memory of this process, from before the `exec`."""
        status = Path(f"/proc/{self._process_id}/status").read_text()
        return int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0]) / 1024

    def _await_diagnostics(self) -> None:
        def is_current(message: Message) -> bool:
            is_push = message.get("method") == "textDocument/publishDiagnostics"
            return is_push and message["params"].get("version") == self._version

        # A server that stops at an error would look faster than it is.
        for diagnostic in self._first(is_current)["params"]["diagnostics"]:
            if diagnostic.get("severity") == _ERROR:
                raise BenchmarkError(f"line {diagnostic['range']['start']['line'] + 1}: {diagnostic['message']}")

    def _send(self, message: Message) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self._to_server.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._to_server.flush()

    def _first(self, is_wanted: Callable[[Message], bool]) -> Message:
        length = 0
        while header := self._from_server.readline():
            if header.lower().startswith(b"content-length:"):
                length = int(header.partition(b":")[2])
            elif not header.strip():
                message: Message = json.loads(self._from_server.read(length))
                if is_wanted(message):
                    return message
        raise BenchmarkError("the server ended without an answer")


@contextmanager
def started(command: Sequence[str]) -> Iterator[Client]:
    """A fresh server that has done all its starting."""
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        assert process.stdin is not None
        assert process.stdout is not None
        watchdog = threading.Timer(_PATIENCE_SECONDS, process.kill)
        watchdog.start()
        try:
            client = Client(process.pid, process.stdin, process.stdout)
            client.initialize()
            yield client
        finally:
            watchdog.cancel()
            process.kill()
