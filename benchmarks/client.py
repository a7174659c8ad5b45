"""A minimal LSP client, with one server process, its open documents and blocking calls."""

from __future__ import annotations

import json
import re
import resource
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any, NamedTuple

from benchmarks.inputs import BenchmarkError

SERVER = (sys.executable, "-m", "omp_acc_lsp")
_ERROR = 1
_INCREMENTAL = 2
# Diagnostics are pushed to a client that cannot pull them, and previews are only returned.
_CAPABILITIES = {
    "experimental": {"omp-acc-lsp": {"previews": True}},
    "window": {"workDoneProgress": True},
    "textDocument": {
        "codeAction": {
            "codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}},
            "dataSupport": True,
            "resolveSupport": {"properties": ["edit"]},
        },
        "publishDiagnostics": {"relatedInformation": True},
    },
}

Message = dict[str, Any]


class Change(NamedTuple):
    """An edit of ASCII text, in which a column is the same in each of the protocol's encodings."""

    line: int
    column: int
    removed: str = ""
    inserted: str = ""

    @property
    def undone(self) -> Change:
        return self._replace(removed=self.inserted, inserted=self.removed)


class Client:
    def __init__(self, process_id: int, to_server: IO[bytes]) -> None:
        self._process_id = process_id
        self._to_server = to_server
        self._inbox: SimpleQueue[Message | None] = SimpleQueue()
        self._ids = count(1)
        self.takes_ranges = False
        self.published: dict[str, list[int | None]] = defaultdict(list)  # for each document, the versions in turn
        self.diagnostics: dict[str, list[Message]] = {}
        self.has_shown_progress = False

    def initialize(self) -> None:
        result = self.request("initialize", {"processId": None, "rootUri": None, "capabilities": _CAPABILITIES})
        self.takes_ranges = result["capabilities"]["textDocumentSync"]["change"] == _INCREMENTAL
        self.notify("initialized", {})

    def notify(self, method: str, params: object) -> None:
        self._send({"method": method, "params": params})

    def request(self, method: str, params: object) -> Any:
        number = next(self._ids)
        self._send({"id": number, "method": method, "params": params})
        while (response := self._next()).get("id") != number or "method" in response:
            pass
        if "error" in response:
            raise BenchmarkError(f"{method} failed: {response['error']['message']}")
        return response["result"]

    def wait_until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            self._next()

    def megabytes(self, field: str = "VmHWM") -> float:
        """Returns the peak resident size, or with `VmRSS` the current one. `getrusage` would include our own."""
        status = Path(f"/proc/{self._process_id}/status").read_text(encoding="utf-8")
        return int(re.findall(rf"{field}:\s*(\d+) kB", status)[0]) / 1024

    def cpu_milliseconds(self) -> float:
        """Returns the server's CPU time so far. Python lacks `clock_getcpuclockid`, so this uses Linux's formula."""
        return time.clock_gettime(~self._process_id << 3 | 2) * 1000

    def listen(self, from_server: IO[bytes]) -> None:
        """Reads the server's messages. It needs its own thread, or two full pipes would deadlock."""
        length = 0
        while header := from_server.readline():
            if header.lower().startswith(b"content-length:"):
                length = int(header.partition(b":")[2])
            elif not header.strip() and len(body := from_server.read(length)) == length:
                self._inbox.put(json.loads(body))
        self._inbox.put(None)

    def _send(self, message: Message) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        with suppress(BrokenPipeError):  # waiting for the response reports it
            self._to_server.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
            self._to_server.flush()

    def _next(self) -> Message:
        if (message := self._inbox.get()) is None:
            raise BenchmarkError("the server ended without a response")
        match message:
            case {"method": "textDocument/publishDiagnostics", "params": params}:
                self.published[params["uri"]].append(params.get("version"))
                self.diagnostics[params["uri"]] = params["diagnostics"]
            case {"method": "window/showMessage", "params": {"type": kind, "message": text}} if kind == _ERROR:
                raise BenchmarkError(text)  # work that has failed would look fast
            case {"method": "$/progress"}:
                self.has_shown_progress = True
            case {"method": _, "id": number}:
                self._send({"id": number, "result": None})
        return message


class Document:
    def __init__(self, client: Client, text: str, name: str = "kernels") -> None:
        self._client = client
        self._text = text
        self._version = 0
        self.uri = f"file:///benchmark/{name}.mlir"

    @property
    def is_diagnosed(self) -> bool:
        return self._client.published[self.uri][-1:] == [self._version]

    def diagnostics(self) -> list[Message]:
        """Waits for the diagnostics of the latest text."""
        self._client.wait_until(lambda: self.is_diagnosed)
        return self._client.diagnostics[self.uri]

    def send(self) -> None:
        document = {"uri": self.uri, "languageId": "mlir", "version": self._version, "text": self._text}
        self._client.notify("textDocument/didOpen", {"textDocument": document})

    def open(self) -> list[Message]:
        """Opens the text, which must be valid, since a server that stops at an error would look fast."""
        self.send()
        for diagnostic in self.diagnostics():
            if diagnostic.get("severity") == _ERROR:
                raise BenchmarkError(f"line {diagnostic['range']['start']['line'] + 1}: {diagnostic['message']}")
        return self.diagnostics()

    def change(self, change: Change) -> None:
        self._version += 1
        line, column, removed, inserted = change
        if self._client.takes_ranges:
            *whole_lines, rest = removed.split("\n")
            end = {"line": line + len(whole_lines), "character": len(rest) + (0 if whole_lines else column)}
            event = {"range": {"start": {"line": line, "character": column}, "end": end}, "text": inserted}
        else:
            start = len(self._text) - len(self._text.split("\n", line)[-1]) + column
            self._text = self._text[:start] + inserted + self._text[start + len(removed) :]
            event = {"text": self._text}
        document = {"uri": self.uri, "version": self._version}
        self._client.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [event]})

    def type(self, change: Change) -> list[Message]:
        self.change(change)
        return self.diagnostics()

    def request(self, method: str, line: int, column: int) -> Any:
        position = {"line": line, "character": column}
        return self._client.request(f"textDocument/{method}", {"textDocument": {"uri": self.uri}, "position": position})

    def execute(self, command: str, **argument: object) -> Any:
        params = {"command": command, "arguments": [{"uri": self.uri, **argument}]}
        return self._client.request("workspace/executeCommand", params)

    def close(self) -> None:
        self._client.notify("textDocument/didClose", {"textDocument": {"uri": self.uri}})


@contextmanager
def started(command: Sequence[str], *, seconds: float = 600, gigabytes: int = 12) -> Iterator[Client]:
    """Starts and initializes a server, with limits on its lifetime and its address space."""
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    assert process.stdin is not None
    resource.prlimit(process.pid, resource.RLIMIT_AS, (gigabytes << 30, gigabytes << 30))
    client = Client(process.pid, process.stdin)
    listener = threading.Thread(target=client.listen, args=[process.stdout])
    watchdog = threading.Timer(seconds, process.kill)
    with process:
        listener.start()
        watchdog.start()
        try:
            client.initialize()
            yield client
        finally:
            watchdog.cancel()
            process.kill()
            listener.join()
            with suppress(BrokenPipeError):  # closing flushes what a dead server never read
                process.stdin.close()
