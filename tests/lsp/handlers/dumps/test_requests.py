"""The ordinary requests, in a dump."""

import json
import re

import pytest
from lsprotocol import types as lsp

from lsp.handlers.dumps.opened_dump import DUMP, MINUS, OWN_VIEWS, URI, ask, execute, opened
from omp_acc_lsp.lsp.document import LARGE_CHARACTERS
from omp_acc_lsp.lsp.handlers.dumps.document import MAX_SECTIONS
from omp_acc_lsp.lsp.handlers.dumps.requests import MAX_CHARACTERS_AT_ONCE
from support import pipes
from support.pipes import position, span

LINES = DUMP.splitlines(keepends=True)
FIRST, LAST = 47, 64  # of the module after `symbol-dce`
AT_A_PLACE = [
    *("hover", "definition", "declaration", "references", "documentHighlight", "completion", "signatureHelp"),
    *("prepareRename", "rename", "prepareCallHierarchy", "selectionRange"),
]
HEADER = "// -----// IR Dump After Mine (mine) //----- //\n"
BROKEN = f"{HEADER}func.func @idle() {{\n  omp.barrier\n  omp.taskwiat\n  return\n}}\n\n"


def lines(first, last):
    return {"start": position(first, 0), "end": position(last, 0)}


def moved(answer, distance):
    text = re.sub(r'(?<="line": )\d+', lambda line: str(int(line[0]) + distance), json.dumps(answer))
    return json.loads(text.replace(pipes.URI, URI))


def tokens_in(data):
    line = column = 0
    for lines_down, columns, *rest in zip(*[iter(data)] * 5, strict=True):
        line, column = line + lines_down, columns + (0 if lines_down else column)
        yield line, column, *rest


def padded(length):
    """Returns the dump with its last section repeated."""
    last = "".join(LINES[103:])
    return DUMP + last * (length // len(last) + 1)


@pytest.fixture(scope="module")
def server():
    with opened() as server:
        yield server


@pytest.mark.parametrize("line_end", [pytest.param("\n", marks=pytest.mark.slow), "\r\n"], ids=["lf", "crlf"])
def test_a_section_answers_as_a_file_of_its_own_does(line_end):
    dump = ("é𝛑 of the build\n" + "".join(LINES)).replace("\n", line_end).replace("@counter", '@"é𝛑"')
    first, own = FIRST + 1, "".join(dump.splitlines(keepends=True)[FIRST + 1 : LAST + 2])
    with opened(dump) as server:
        server.send(pipes.opening(own))
        answered = set()
        for line, character in [(1, 33), (2, 14), (3, 21), (5, 9), (5, 28), (5, 44), (7, 19)]:
            for feature in AT_A_PLACE:
                alone, inside = (
                    server.ask(
                        pipes.asking(feature, uri, position=at, positions=[at], newName="other", context=context)
                    )
                    for uri, at in [(pipes.URI, position(line, character)), (URI, position(first + line, character))]
                    for context in [{"includeDeclaration": True, "triggerKind": 1, "isRetrigger": False}]
                )
                if feature == "selectionRange":  # the outermost is the whole text, with the empty lines at its end
                    alone, inside = alone[0]["range"], inside[0]["range"]
                assert inside == moved(alone, first), (feature, line, character)
                answered |= {feature} if alone and not isinstance(alone, int) else set()
        assert answered == set(AT_A_PLACE)

        alone = tokens_in(server.ask(pipes.asking("semanticTokens/full"))["data"])
        inside = [token for token in tokens_in(ask(server, "semanticTokens/full")["data"]) if token[0] >= first - 1]
        expected = [(first + line, *rest) for line, *rest in alone]
        assert inside[0][:3] == (first - 1, 0, len(LINES[FIRST - 1].strip()))
        assert inside[1 : len(expected) + 1] == expected


def test_nothing_is_said_of_a_header_or_of_other_text(server):
    assert [ask(server, "hover", position=position(line, 3)) for line in (27, 22, 500)] == [None] * 3
    assert ask(server, "references", position=position(27, 3), context={"includeDeclaration": True}) == []


def test_a_function_alone_finds_its_symbols_in_the_module_before(server):
    assert ask(server, "definition", position=position(70, 26))["range"] == span(48, 31, 39)
    hover = ask(server, "hover", position=position(70, 26))
    assert hover["range"] == span(70, 23, 31)
    assert hover["contents"] == ask(server, "hover", position=position(48, 33))["contents"]


def test_the_outline_is_by_pass_and_then_by_symbol(server):
    outline = [
        (item["name"], item["detail"], {symbol["name"]: symbol["detail"] for symbol in item["children"]})
        for item in ask(server, "documentSymbol")
    ]
    removed, same = f"{MINUS}1 `arith.addi`, {MINUS}1 `arith.muli`", "no change"
    assert outline[1] == ("cse", removed, {"@unused": same, "@sum": removed, "@idle": same})
    assert outline[5] == ("cse", same, {"@counter": same, "@sum": same, "@idle": same})
    assert [name for name, _, _ in outline] == [
        "strip-debuginfo",
        "cse",
        "symbol-dce",
        "canonicalize",
        "strip-debuginfo",
        "cse",
    ]


def test_a_pass_folds_and_so_do_its_symbols_and_their_regions(server):
    folds = {fold["startLine"]: (fold["endLine"], fold.get("collapsedText")) for fold in ask(server, "foldingRange")}
    assert [folds[line] for line in (24, 27, 31, 40)] == [(44, None), (38, None), (36, None), (44, "no change")]


def test_each_header_has_a_lens_that_opens_the_diff(server):
    lenses = {lens["range"]["start"]["line"]: lens["command"] for lens in ask(server, "codeLens")}
    assert list(lenses) == [number for number, line in enumerate(LINES) if "IR Dump" in line]
    assert [lenses[line]["title"] for line in (0, 24, 46)] == [
        "first state in the dump",
        "no change",
        f"{MINUS}1 `func.func`",
    ]
    diff = server.ask(pipes.command(lenses[27]["command"], *lenses[27]["arguments"]))
    assert (diff["title"], diff["symbol"], diff["after"]) == ("cse", "@sum", "".join(LINES[28:39]))


def test_a_pass_is_previewed_on_the_section_but_not_applied(server):
    preview = execute(server, "preview", 61, passes=["omp-to-runtime"], scope="function")
    assert (preview["before"], preview["canApply"]) == ("".join(LINES[60:64]), False)
    assert "@__kmpc_barrier" in preview["after"]
    assert "`@counter`" in execute(server, "preview", 70, passes=["omp-to-runtime"])["refusal"]


def test_a_log_grows_and_is_edited():
    with opened("compiling\n") as server:
        assert server.pushed(URI)[1]  # it is no dump yet, and no MLIR
        server.send(pipes.changing(2, span(1, 0, 0), DUMP, URI))
        assert server.pushed(URI) == (2, [])
        end = len(LINES) + 1
        server.send(pipes.changing(3, span(end, 0, 0), BROKEN, URI))
        ((where, message),) = server.pushed(URI)[1]
        assert (where, message.endswith("introduced by `mine`")) == (span(end + 3, 2, 14), True)

        fix, *_ = ask(server, "codeAction", range=where, context={"diagnostics": [], "only": ["quickfix"]})
        (edit,) = fix["edit"]["changes"][URI]
        server.send(pipes.changing(4, edit["range"], edit["newText"], URI))
        assert server.pushed(URI) == (4, [])
        assert ask(server, "codeLens")[-1]["command"]["title"] == "+1 `omp.taskwait`"

        server.send(pipes.changing(5, None, "func.func private @f()\n", URI))
        assert [item["name"] for item in ask(server, "documentSymbol")] == ["@f"]


def test_a_large_dump_is_answered_before_it_is_checked():
    text = padded(LARGE_CHARACTERS) + BROKEN
    with pipes.initialized(capabilities=OWN_VIEWS) as server:
        hover = pipes.hovering(52, 8, URI)
        server.send(pipes.opening(text, URI), hover)
        assert "omp.parallel" in json.dumps(server.outcome(hover))
        assert server.pushed(URI)[1][0][0] == span(text.count("\n") - 4, 2, 14)


@pytest.mark.slow
def test_a_long_dump_gives_tokens_and_hints_for_what_is_in_view():
    text = padded(MAX_CHARACTERS_AT_ONCE)
    by_range = {"textDocument": {"semanticTokens": {"requests": {"range": True, "full": True}}}}
    with opened(text, by_range) as server:
        assert ask(server, "semanticTokens/full") == lsp.LSPErrorCodes.ContentModified
        last = text.count("\n")
        tokens = list(tokens_in(ask(server, "semanticTokens/range", range=lines(last - 19, last))["data"]))
        assert {token[0] for token in tokens} >= {last - 19, last - 17, last - 6}


@pytest.mark.slow
def test_past_the_limit_the_commands_for_the_terminal_are_named():
    with opened(HEADER * (MAX_SECTIONS + 1)) as server:
        ((_, message),) = server.pushed(URI)[1]
        assert "more than 100,000 sections" in message
        assert "`omp-acc-lsp history` and `omp-acc-lsp extract`" in message
        assert ask(server, "hover", position=position(1, 1)) is None
        assert ask(server, "documentSymbol") == []
        assert "more than 100,000 sections" in execute(server, "dumpPasses")["refusal"]
