"""A client on the bare pipes of the real process. It sends what a typed client refuses to, and sees the order."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from threading import Timer

from support.tools import PRODUCT

INSTRUMENTED = [sys.executable, str(Path(__file__).with_name("instrumented_server.py"))]
URI = "file:///project/a.mlir"
OTHER = "file:///project/b.mlir"
PUBLISH = "textDocument/publishDiagnostics"
_TIMEOUT_SECONDS = 120  # so that a server that never answers fails its test

_ids = count(1)


def request(method, params=None):
    return {"id": next(_ids), "method": method, "params": params}


def position(line, character):
    return {"line": line, "character": character}


def span(line, start, end):
    return {"start": position(line, start), "end": position(line, end)}


def asking(feature, uri=URI, **params):
    return request(f"textDocument/{feature}", {"textDocument": {"uri": uri}, **params})


def hovering(line, character, uri=URI):
    return asking("hover", uri, position=position(line, character))


def command(name, *arguments):
    return request("workspace/executeCommand", {"command": name, "arguments": arguments})


def cancelling(sent):
    return {"method": "$/cancelRequest", "params": {"id": sent["id"]}}


def opening(text, uri=URI):
    item = {"uri": uri, "languageId": "mlir", "version": 1, "text": text}
    return {"method": "textDocument/didOpen", "params": {"textDocument": item}}


def changing(version, range_, text, uri=URI):
    change = {"text": text} | ({"range": range_} if range_ else {})
    params = {"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]}
    return {"method": "textDocument/didChange", "params": params}


def closing(uri=URI):
    return {"method": "textDocument/didClose", "params": {"textDocument": {"uri": uri}}}


def framed(message):
    body = message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0", **message}).encode()
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


class Pipes:
    def __init__(self, process):
        self.process = process
        self.received = []  # all, in order
        self._unclaimed = []

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def send(self, *messages):
        """Sends the messages in one write. Up to 4,096 bytes reach the server at once."""
        self.write(b"".join(map(framed, messages)))

    def wait(self, is_wanted):
        while not (found := next(filter(is_wanted, self._unclaimed), None)):
            header = self.process.stdout.readline() + self.process.stdout.readline()
            assert header, "the server has ended"
            message = json.loads(self.process.stdout.read(int(header.split()[1])))
            self.received.append(message)
            self._unclaimed.append(message)
        self._unclaimed.remove(found)
        return found

    def outcome(self, sent):
        """Sends a request, and returns its result or its error code."""
        response = self.wait(lambda message: "method" not in message and message["id"] == sent["id"])
        return response["error"]["code"] if "error" in response else response["result"]

    def ask(self, sent):
        self.send(sent)
        return self.outcome(sent)

    def next(self, method):
        return self.wait(lambda message: message.get("method") == method)

    def pushed(self, uri=URI):
        """Returns the version and the findings of the next published diagnostics."""
        params = self.wait(lambda each: each.get("method") == PUBLISH and each["params"]["uri"] == uri)["params"]
        return params.get("version"), [(each["range"], each["message"]) for each in params["diagnostics"]]

    def params_of(self, method):
        return [message["params"] for message in self.received if message.get("method") == method]

    def initialize(self, capabilities=None, **params):
        return self.ask(request("initialize", {"capabilities": capabilities or {}, **params}))

    def finish(self):
        """Ends the session, checks that no request was answered twice, and returns the log."""
        assert self.ask(request("shutdown")) is None
        self.send({"method": "exit"})
        log = self.process.stderr.read().decode()
        assert self.process.wait() == 0
        answered = [message["id"] for message in self.received if "method" not in message and message["id"]]
        assert len(answered) == len(set(answered))
        return log


@contextmanager
def started(program=PRODUCT, environment=None):
    pipe = subprocess.PIPE
    process = subprocess.Popen(program, stdin=pipe, stdout=pipe, stderr=pipe, env=os.environ | (environment or {}))
    timer = Timer(_TIMEOUT_SECONDS, process.kill)
    timer.start()
    with suppress(BrokenPipeError), process:
        try:
            yield Pipes(process)
        except BrokenPipeError as error:
            raise AssertionError("the server has ended") from error
        finally:
            timer.cancel()
            process.kill()


@contextmanager
def initialized(program=PRODUCT, capabilities=None, environment=None, **params):
    with started(program, environment) as server:
        server.initialize(capabilities, **params)
        yield server
