"""Measures the server's CPU time for every request on each kind of line, at one and at ten times the size."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from math import inf
from typing import Any

from benchmarks.client import SERVER, Change, Client, Document, Message, started
from benchmarks.inputs import KINDS, BenchmarkError, Input, compiled, one_subroutine
from benchmarks.measuring import Effort, Row, places, shown

_OPENING = "didOpen"
# Each pattern ends where the cursor is put. An input need not have every kind.
_LINES = {
    "module": r"^mod(?=ule)",
    "declaration": r"^  (?:omp\.private|acc\.private\.recipe) .*?@",
    "function": r"^  (?:func|llvm)\.func @(?=.*\{$)",
    "construct": r"^ +(?:omp|acc)\.par(?=allel)",
    "loop": r"^ +(?:omp\.wsloop|acc\.loop) .*?%",
    "data op": r"= (?:acc\.copyin|omp\.map\.info) .*?%",
    "host op": r"^      +(?:hlfir\.assign|llvm\.store) .*%",
    "terminator": r"^ +(?:omp|acc)\.yi(?=eld)",
    "closing brace": r"^  (?=\}$)",
}
_AT_POSITION = (
    *("hover", "definition", "declaration", "references", "documentHighlight", "completion", "signatureHelp"),
    *("prepareRename", "rename", "prepareCallHierarchy", "selectionRange", "codeAction"),
)
_OF_SCREEN = ("inlayHint", "semanticTokens/range", "rangeFormatting")
_OF_DOCUMENT = ("documentSymbol", "foldingRange", "codeLens", "semanticTokens/full", "formatting", "diagnostic")
_SCREEN_LINES = 50

# CPU time by request, and then by the kind of line.
Costs = dict[str, dict[str, float]]


def _parameters(uri: str, line: int, column: int, lines: int) -> Message:
    """One object suits all requests, since each ignores the fields of the others."""
    position = {"line": line, "character": column}
    return {
        "textDocument": {"uri": uri},
        "position": position,
        "positions": [position],
        "range": {"start": position, "end": {"line": line + lines, "character": column}},
        "context": {"diagnostics": [], "includeDeclaration": True, "triggerKind": 2, "isRetrigger": False},
        "options": {"tabSize": 2, "insertSpaces": True},
        "newName": "renamed",
    }


def _requests(client: Client, document: Document, line: int, column: int) -> dict[str, Callable[[], Any]]:
    def send(method: str) -> Any:
        parameters = _parameters(document.uri, line, column, _SCREEN_LINES if method in _OF_SCREEN else 0)
        try:
            return client.request(f"textDocument/{method}", parameters)
        except BenchmarkError:
            if "rename" not in method.lower():  # which rightly refuses where there is no name
                raise

    def calls(direction: str) -> Any:
        items = send("prepareCallHierarchy") or ()
        return [client.request(f"callHierarchy/{direction}", {"item": item}) for item in items]

    return {
        **{method: partial(send, method) for method in (*_AT_POSITION, *_OF_SCREEN, *_OF_DOCUMENT)},
        **{direction: partial(calls, direction) for direction in ("incomingCalls", "outgoingCalls")},
        "listPasses": partial(document.execute, "omp-acc-lsp.listPasses", line=line),
        "workspace/symbol": partial(client.request, "workspace/symbol", {"query": "e"}),
    }


def _cursors(text: str) -> dict[str, tuple[int, int]]:
    return {kind: places(text, pattern, 1)[0] for kind, pattern in _LINES.items() if re.search(pattern, text, re.M)}


def _costs(client: Client, input_: Input, runs: int) -> Costs:
    """Takes the minimum over the runs, since a garbage collection may fall into any request."""
    costs: Costs = defaultdict(dict)

    def measure(name: str, kind: str, action: Callable[[], object]) -> None:
        start = client.cpu_milliseconds()
        action()
        costs[name][kind] = min(costs[name].get(kind, inf), client.cpu_milliseconds() - start)

    for run in range(runs):
        document = Document(client, input_.text, f"{input_.lines}-{run}")
        measure(_OPENING, "", document.open)
        for number, (kind, (line, column)) in enumerate(_cursors(input_.text).items()):
            # An edit comes first, so that no result is still cached from the previous line.
            document.type(Change(line, 0, inserted=" "))
            document.type(Change(line, 0, removed=" "))
            for name, request in _requests(client, document, line, column).items():
                if name not in (*_OF_DOCUMENT, "workspace/symbol"):
                    measure(name, kind, request)
                elif number == 0:
                    measure(name, "", request)
        document.close()
        client.request("workspace/symbol", {"query": ""})  # so that freeing it is no part of the next opening
    return costs


def _pairs(effort: Effort) -> Iterator[tuple[str, Input, Input]]:
    loops, lines = effort.scaled(20), effort.scaled(1_100)
    for kind in KINDS:
        yield f"{kind}, one subroutine", one_subroutine(kind, loops), one_subroutine(kind, 10 * loops)
        yield f"{kind}, many", compiled(kind, lines), compiled(kind, 10 * lines)


def scaling(effort: Effort) -> Iterator[Row]:
    """Each request has one row, for the kind of line on which it is slowest in the larger input."""
    for name, smaller, larger in _pairs(effort):
        with started(SERVER) as client:
            # One more run, since the first of each request imports its code.
            small, large = _costs(client, smaller, effort.runs + 1), _costs(client, larger, effort.runs)
        for request, by_line in large.items():
            kind = max(by_line, key=by_line.__getitem__)
            before, after = small[request][kind], by_line[kind]
            yield {
                "Input": name,
                "Request": request,
                "Slowest line": kind,
                "Smaller, CPU ms": shown(before),
                "Larger, CPU ms": shown(after),
                "Growth": f"{after / before:.1f}",
                "Share of opening": f"{after / large[_OPENING]['']:.2f}",
            }
