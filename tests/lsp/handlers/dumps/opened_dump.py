"""A small dump that mlir-opt wrote, and a server that has it open."""

from contextlib import contextmanager

from support import pipes
from support.client import LITERALS
from support.tools import ROOT

PATH = ROOT / "tests/editors/inputs/passes.log"
DUMP = PATH.read_text(encoding="utf-8")
URI = "file:///project/passes.log"
MINUS = "\N{MINUS SIGN}"
OWN_VIEWS = {"experimental": {"omp-acc-lsp": {"dumps": True, "previews": True}}}
_TEXT_DOCUMENT = {"codeAction": LITERALS, "documentSymbol": {"hierarchicalDocumentSymbolSupport": True}}


@contextmanager
def opened(text=DUMP, capabilities=OWN_VIEWS, **options):
    given = capabilities | {"textDocument": _TEXT_DOCUMENT | capabilities.get("textDocument", {})}
    with pipes.initialized(capabilities=given, **options) as server:
        server.send(pipes.opening(text, URI))
        yield server
        assert server.finish() == ""


def ask(server, feature, **params):
    return server.ask(pipes.asking(feature, URI, **params))


def execute(server, command, line=0, character=0, **more):
    return server.ask(
        pipes.command(f"omp-acc-lsp.{command}", {"uri": URI, "line": line, "character": character, **more})
    )
