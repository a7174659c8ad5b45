"""Every request, at random places of damaged text, through the real process."""

import os
import re
from random import Random

import pytest

from fuzz.texts import any_text, edit_of, offset_in
from omp_acc_lsp.lowering.catalog import all_passes
from omp_acc_lsp.text.spans import apply_edits
from support import pipes

pytestmark = pytest.mark.slow

# A longer run: FUZZ_TEXTS=1000 pytest tests/fuzz/test_protocol.py
_TEXTS = int(os.environ.get("FUZZ_TEXTS", "8"))
_REFUSED = -32803  # a rename
_UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}
_AT_POSITION = "hover definition declaration documentHighlight completion signatureHelp prepareRename"
_OF_DOCUMENT = "documentSymbol foldingRange codeLens semanticTokens/full diagnostic"
_FORMAT = {"tabSize": 2, "insertSpaces": True}
_MODERN = {
    "completion": {"completionItem": {"snippetSupport": True}},
    "documentSymbol": {"hierarchicalDocumentSymbolSupport": True},
    "foldingRange": {"lineFoldingOnly": True},
}


class Session:
    def __init__(self, server, encoding, random):
        self._server = server
        self._codec, self._unit = _UNITS[encoding]
        self._random = random
        self._text = ""

    def _position(self, offset):
        *earlier, line = re.split(r"\r\n?|\n", self._text[:offset])
        return pipes.position(len(earlier), len(line.encode(self._codec)) // self._unit)

    def _any_position(self):
        position = self._position(offset_in(self._text, self._random))
        beyond = [pipes.position(position["line"], 2**31 - 1), pipes.position(2**31 - 1, 0)]
        return self._random.choice([position] * 8 + beyond)

    def _ask(self, request):
        answer = self._server.ask(request)
        allowed = [_REFUSED] if request["method"].endswith("/rename") else []
        assert not isinstance(answer, int) or answer in allowed, (request, self._text)
        self._check_positions(answer, request)
        return answer

    def _check_positions(self, answer, request):
        widths = [len(line.encode(self._codec)) // self._unit for line in re.split(r"\r\n?|\n", self._text)]
        pending = [answer]
        while pending:
            match pending.pop():
                case {"line": int(line), "character": int(character)}:
                    assert line < len(widths), (request, self._text)
                    assert character <= widths[line], (request, self._text)
                case {"uri": uri} if uri != pipes.URI:
                    pass
                case dict() as members:
                    pending += members.values()
                case list() as items:
                    pending += items

    def _ask_at_cursor(self):
        position, other = self._any_position(), self._any_position()
        range_ = {"start": position, "end": self._random.choice([position, other])}
        for feature in _AT_POSITION.split():
            self._ask(pipes.asking(feature, position=position))
        self._ask(pipes.asking("references", position=position, context={"includeDeclaration": True}))
        self._ask(pipes.asking("rename", position=position, newName=self._random.choice(["new", "", "é", "%0"])))
        self._ask(pipes.asking("selectionRange", positions=[position, other]))
        self._ask(pipes.asking("codeAction", range=range_, context={"diagnostics": []}))
        self._ask(pipes.asking("rangeFormatting", range=range_, options=_FORMAT))
        for feature in ("inlayHint", "semanticTokens/range"):
            self._ask(pipes.asking(feature, range=range_))
        for item in self._ask(pipes.asking("prepareCallHierarchy", position=position)) or ():
            for direction in ("incoming", "outgoing"):
                self._ask(pipes.request(f"callHierarchy/{direction}Calls", {"item": item}))

    def _ask_of_document(self):
        answers = {feature: self._ask(pipes.asking(feature)) for feature in _OF_DOCUMENT.split()}
        assert "internal-error" not in [each["code"] for each in answers["diagnostic"]["items"]], self._text
        for lens in answers["codeLens"][:2]:
            self._ask(pipes.request("codeLens/resolve", lens))
        self._ask(pipes.asking("formatting", options=_FORMAT))
        self._ask(pipes.request("workspace/symbol", {"query": "a"}))
        passes = [self._random.choice(list(all_passes()))]
        self._ask(pipes.command("omp-acc-lsp.preview", {"uri": pipes.URI, "passes": passes}))
        return answers

    def exercise(self, text):
        self._text = text
        self._server.send(pipes.opening(text))
        for version in (2, 3):
            edit = edit_of(self._text, self._random)
            # No position is between the two halves of a line break.
            if not any(self._text[max(end - 1, 0) : end + 1] == "\r\n" for end in edit.span):
                range_ = {"start": self._position(edit.span.start), "end": self._position(edit.span.end)}
                self._server.send(pipes.changing(version, range_, edit.text))
                self._text = apply_edits(self._text, [edit])
            self._ask_at_cursor()
            edited = self._ask_of_document()
        self._server.send(pipes.closing(), pipes.opening(self._text))
        for feature, member in (("diagnostic", "items"), ("semanticTokens/full", "data")):
            assert self._ask(pipes.asking(feature))[member] == edited[feature][member], (feature, text, self._text)
        self._server.send(pipes.closing())


@pytest.mark.parametrize(("encoding", "features"), [("utf-8", {}), ("utf-16", _MODERN)], ids=["plain", "modern"])
def test_every_request_is_answered_within_the_text(encoding, features):
    capabilities = {
        "general": {"positionEncodings": [encoding]},
        "textDocument": {"diagnostic": {}, **features},
        "experimental": {"omp-acc-lsp": {"previews": True}},
    }
    # A server is given two minutes.
    for first in range(0, _TEXTS, 100):
        with pipes.initialized(capabilities=capabilities) as server:
            for number in range(first, min(first + 100, _TEXTS)):
                random = Random(f"{encoding} {number}")
                Session(server, encoding, random).exercise(any_text(random))
                server.received.clear()
            assert "Traceback" not in server.finish()
