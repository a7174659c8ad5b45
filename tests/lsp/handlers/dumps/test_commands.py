"""The commands for dumps."""

from pathlib import Path

import pytest
from pygls.uris import to_fs_path

from lsp.handlers.dumps.opened_dump import DUMP, MINUS, PATH, URI, ask, execute, opened
from omp_acc_lsp.analysis.document import Analysis
from support import pipes
from support.fake_tools import fake_tool
from support.pipes import span


@pytest.fixture(scope="module")
def server():
    with opened() as server:
        yield server


def brief(row):
    return row["label"], row["line"], row["state"], row["description"]


def text_at(result):
    return Path(to_fs_path(result["uri"])).read_text(encoding="utf-8")


def test_the_passes_that_changed_nothing_share_a_row(server):
    rows = execute(server, "dumpPasses")["rows"]
    assert list(map(brief, rows)) == [
        ("strip-debuginfo", 0, "first", "first state in the dump"),
        ("cse", 27, "changed", f"@sum: {MINUS}1 `arith.addi`, {MINUS}1 `arith.muli`"),
        ("symbol-dce", 46, "changed", f"@unused: {MINUS}1 `func.func`"),
        ("canonicalize", 67, "changed", f"@sum: {MINUS}1 `arith.addi`, {MINUS}1 `arith.constant`"),
        ("2 passes", 84, "unchanged", "no change"),
    ]
    assert [row["label"] for row in rows[-1]["children"]] == ["strip-debuginfo", "cse"]


@pytest.mark.slow
def test_a_nested_pipeline_is_listed_by_pass():
    def section(name, function, ops):
        body = "".join(f"  omp.{op}\n" for op in ops)
        return f"// -----// IR Dump After P ({name}) //----- //\nfunc.func @{function}() {{\n{body}  return\n}}\n\n"

    states = [("a", []), ("b", ["barrier"]), ("c", ["barrier"]), ("b", ["barrier", "taskwait"])]
    with opened("".join(section(name, function, ops) for function in "fg" for name, ops in states)) as server:
        rows = execute(server, "dumpPasses")["rows"]
    assert [(row["label"], row["description"], [child["label"] for child in row["children"]]) for row in rows[1:]] == [
        ("b", "+2 `omp.barrier`", ["@f", "@g"]),
        ("c", "no change", []),
        ("b", "+2 `omp.taskwait`", ["@f", "@g"]),
    ]


def test_a_diff_has_no_renumbered_values(server):
    changed = [line for line in execute(server, "dumpDiff", 30)["diff"].splitlines()[2:] if line[0] in "+-"]
    assert [line.split(" = ")[1].split()[0] for line in changed] == [
        "arith.addi",
        "arith.muli",
        "arith.addi",
        "arith.addi",
    ]
    assert "same as the previous state" in execute(server, "dumpDiff", 40)["refusal"]
    assert "no two states" in execute(server, "dumpDiff", 0)["refusal"]


@pytest.mark.parametrize("line", [10, 32, 53], ids=["first", "second", "repeated"])
def test_the_history_of_an_op_is_the_same_from_each_state(server, line):
    history = execute(server, "dumpHistory", line, 8)
    assert history["title"] == "`arith.addi` in @sum"
    assert list(map(brief, history["rows"])) == [
        ("strip-debuginfo", 10, "first", "first state in the dump"),
        ("cse", 32, "changed", "changed `arith.addi`"),
        ("canonicalize", 68, "changed", "removed `arith.addi`"),
    ]


def test_the_history_of_a_symbol_from_its_header_its_use_and_its_declaration(server):
    def passes(*place):
        return [(row["label"], row["line"]) for row in execute(server, "dumpHistory", *place)["rows"]]

    assert passes(27) == passes(106, 14) == [("strip-debuginfo", 4), ("cse", 28), ("canonicalize", 68)]
    assert passes(70, 26) == [("strip-debuginfo", 2)]
    assert passes(3, 4) == [("strip-debuginfo", 3), ("symbol-dce", 46)]


def test_stepping_skips_the_states_that_are_the_same(server):
    def step(line, *, forward):
        row = execute(server, "dumpStep", line, 6, forward=forward)
        return row.get("refusal") or (row["line"], row["character"], row["description"])

    assert step(9, forward=True) == (31, 2, "changed ops inside it")
    assert step(11, forward=True) == (33, 4, "changed other ops")
    assert step(108, forward=False) == (31, 2, "changed ops inside it")
    assert step(70, forward=True) == "The dump has no later state of `omp.parallel` in @sum that differs."
    assert step(9, forward=False) == "The dump has no earlier state of `omp.parallel` in @sum that differs."


def test_a_match_that_is_not_certain_says_so(server):
    row = execute(server, "dumpStep", 6, 6, forward=True)  # one of two equal ops, which were merged
    assert (row["line"], row["state"]) == (29, "uncertain")
    assert "the match is not certain" in row["description"]


def test_a_function_is_extracted_from_a_dump_and_from_a_module(server):
    server.send(pipes.opening("".join(DUMP.splitlines(keepends=True)[1:22])))
    context = {"diagnostics": [], "only": ["refactor.extract"]}
    for uri, line in [(URI, 68), (pipes.URI, 3)]:
        (action,) = server.ask(pipes.asking("codeAction", uri, range=span(line, 3, 3), context=context))
        assert action["title"] == "Extract @sum as a module"
        text = server.ask(pipes.command(action["command"]["command"], *action["command"]["arguments"]))["text"]
        assert ("omp.private" in text, "@sum" in text, "@idle" in text) == (True, True, False)
        assert Analysis(text).diagnostics == []
        assert server.ask(pipes.asking("codeAction", uri, range=span(line + 1, 3, 3), context=context)) == []
    assert "not a pass dump" in server.ask(pipes.command("omp-acc-lsp.dumpPasses", {"uri": pipes.URI}))["refusal"]


@pytest.mark.slow
def test_a_client_without_views_is_shown_files_and_places():
    with opened(capabilities={"window": {"showDocument": {"support": True}}}) as server:
        assert ask(server, "codeAction", range=span(33, 6, 6), context={"diagnostics": [], "triggerKind": 2}) == []
        shown = {}
        for action in ask(server, "codeAction", range=span(33, 6, 6), context={"diagnostics": [], "only": ["source"]}):
            server.ask(pipes.command(action["command"]["command"], *action["command"]["arguments"]))
            shown[action["title"]] = server.next("window/showDocument")["params"]
        assert text_at(shown["Show what this pass changed"]).startswith("--- @sum\tbefore cse\n+++ @sum\tafter cse\n@@")
        assert "/project/passes.log:34: cse: changed other ops\n" in text_at(
            shown["Show the history of this op or symbol"]
        )
        assert shown["Go to the previous state that differs"]["selection"] == span(11, 6, 6)
        assert shown["Go to the next state that differs"]["selection"] == span(71, 4, 4)


def test_a_condensed_dump_has_the_same_changes(server):
    copy = text_at(server.ask(pipes.command("omp-acc-lsp.condenseDump", {"file": PATH.as_uri()})))
    assert copy.count("IR Dump") == 4
    server.send(pipes.opening(copy, pipes.OTHER))
    condensed, whole = (
        server.ask(pipes.command("omp-acc-lsp.dumpPasses", {"uri": uri}))["rows"] for uri in (pipes.OTHER, URI)
    )
    assert [row["description"] for row in condensed] == [row["description"] for row in whole[:-1]]
    for file, reason in [(Path(__file__), "is not a pass dump"), (PATH.parent, "is not a file")]:
        assert reason in server.ask(pipes.command("omp-acc-lsp.condenseDump", {"file": file.as_uri()}))["refusal"]


@pytest.mark.slow
def test_a_file_that_is_not_open_is_compiled(tmp_path):
    fake_tool(tmp_path, "flang", f"sys.stderr.write({DUMP!r}); sys.exit('error: it went wrong')")
    with opened(initializationOptions={"toolchain": {"path": str(tmp_path)}}) as server:

        def compiled(file, **fields):
            return server.ask(pipes.command("omp-acc-lsp.compileWithDumps", {"file": file, **fields}))

        result = compiled("file:///project/a.f90", text="end")
        assert (text_at(result).startswith(DUMP), result["warning"]) == (True, "flang failed: it went wrong")
        assert "`-load` is not a flag" in compiled("file:///project/a.f90", text="end", options="-load a")["refusal"]
        assert "This file is a dump" in compiled(URI)["refusal"]
