"""What the tables say, from small modules and from flang's output."""

import json
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ide.hover import hover
from omp_acc_lsp.ide.inlay_hints import inlay_hints
from omp_acc_lsp.text.spans import Edit, Span
from support import flang, llvm, pipes
from support.transfers import tables

HERE = Path(__file__).parent
ARRAY = "memref<10xf32>"


def acc(construct, entry, exit_="", name="x", variable="%a", attributes="", body=""):
    """Returns a construct with one data clause."""
    data = f"%{name} : {ARRAY}"
    lines = [f"%{name} = acc.{entry} varPtr({variable} : {ARRAY}) -> {ARRAY}"]
    is_structured = construct in ("data", "serial")
    region = f"{{\n{body}\nacc.{'terminator' if construct == 'data' else 'yield'}\n}}" * is_structured
    lines.append(f"acc.{construct} dataOperands({data}) {region} {attributes}")
    back = f"to varPtr({variable} : {ARRAY})" * (exit_ in ("copyout", "update_host"))
    return "\n".join([*lines, *[f"acc.{exit_} accPtr({data}) {back}"] * bool(exit_), ""])


def rows(module, symbol="f"):
    return [row.cells for table in tables(module) if table.symbol == symbol for row in table.rows]


def function(body, others=""):
    return f"""func.func @f(%c: i1, %n: index, %given: {ARRAY}) {{
%a = memref.alloca() : {ARRAY}
{body}
return
}}
{others}"""


ENTER, COPY = acc("enter_data", "copyin", name="e"), acc("serial", "copyin", "copyout")
EXIT = acc("exit_data", "getdeviceptr", "copyout", name="g")
FINALIZE = acc("exit_data", "getdeviceptr", "copyout", name="h", attributes="attributes {finalize}")
AGAIN = acc("enter_data", "copyin", name="e2")
CALL = f"func.call @g(%a) : ({ARRAY}) -> ()\n"
EXTERNAL, RELEASING = f"func.func private @g({ARRAY})", f"func.func @g(%a: {ARRAY}) {{\n{EXIT}return\n}}"


@pytest.mark.also_with_llvm
@pytest.mark.parametrize(
    ("body", "others", "moves", "notes"),
    [
        (COPY, "", "both ways", ""),
        (COPY.replace("%a ", "%given "), "", "both ways", "unless a caller has mapped it"),
        (ENTER + COPY, "", "nothing", "present since line 4"),
        (ENTER + EXIT + COPY, "", "both ways", ""),
        (ENTER + AGAIN + EXIT + COPY, "", "nothing", "present since line 4"),
        (ENTER + AGAIN + FINALIZE + COPY, "", "both ways", ""),
        (acc("data", "create", "delete", "d", body=FINALIZE + COPY), "", "nothing", "present since line 4"),
        (f"scf.if %c {{\n{ENTER}}}\n{COPY}", "", "both ways", "unless it is still mapped from line 5"),
        (f"scf.if %c {{\n{ENTER}}} else {{\n{ENTER}}}\n{COPY}", "", "nothing", "present since line 5 or 8"),
        (
            f"{ENTER}scf.for %i = %n to %n step %n {{\n{COPY}{EXIT}}}",
            "",
            "both ways",
            "unless it is still mapped from line 4",
        ),
        (
            ENTER.replace("enter_data", "enter_data if(%c)") + COPY,
            "",
            "both ways",
            "unless it is still mapped from line 4",
        ),
        (
            "%no = arith.constant false\n" + COPY.replace("serial", "serial if(%no)"),
            "",
            "nothing",
            "its condition selects the host",
        ),
        (acc("serial", "present", "delete"), "", "nothing", "must be present already"),
        (CALL + COPY, EXTERNAL, "both ways", "unless the call on line 3 has mapped it"),
        (ENTER + CALL + COPY, RELEASING, "both ways", "unless it is still mapped from line 4"),
        (
            ENTER + CALL + COPY,
            EXTERNAL,
            "nothing",
            "present since line 4; assuming that the call on line 5 does not release it",
        ),
        (
            ENTER + COPY.replace(f"-> {ARRAY}", f"-> {ARRAY} {{modifiers = #acc<data_clause_modifier alwaysin>}}"),
            "",
            "to device",
            "present since line 4; always copied",
        ),
    ],
)
def test_openacc_counts_references_along_every_path(body, others, moves, notes):
    module = function(body, others)
    llvm.assert_verifier("accepts", module)
    [kernel] = [table for table in tables(module) if table.construct.name == "acc.serial"]
    assert [row.cells[1:] for row in kernel.rows] == [(moves, "40", notes)]


def test_a_recursive_mapper_is_expanded_once():
    node = '!llvm.struct<"node", (i64, ptr)>'
    module = f"""omp.declare_mapper @list : {node} {{
    ^bb0(%v: !llvm.ptr):
      %key = llvm.getelementptr %v[0, 0] : (!llvm.ptr) -> !llvm.ptr, {node}
      %next = llvm.getelementptr %v[0, 1] : (!llvm.ptr) -> !llvm.ptr, {node}
      %0 = omp.map.info var_ptr(%key : !llvm.ptr, i64) map_clauses(to) capture(ByRef) -> !llvm.ptr {{name = "v%key"}}
      %1 = omp.map.info var_ptr(%next : !llvm.ptr, {node}) map_clauses(tofrom) capture(ByRef)
        var_ptr_ptr(%next : !llvm.ptr) mapper(@list) -> !llvm.ptr {{name = "v%next"}}
      omp.declare_mapper.info map_entries(%0, %1 : !llvm.ptr, !llvm.ptr)
    }}
    llvm.func @f(%p: !llvm.ptr) {{
      %m = omp.map.info var_ptr(%p : !llvm.ptr, {node}) map_clauses(tofrom) capture(ByRef) mapper(@list)
        -> !llvm.ptr {{name = "head"}}
      omp.target_data map_entries(%m : !llvm.ptr) {{
        omp.terminator
      }}
      llvm.return
    }}"""
    assert [row[:3] for row in rows(module)] == [("head%key", "to device", "8"), ("head%next", "both ways", "unknown")]
    assert "recursive" in rows(module)[1][3]


def many_maps(count, map_type="to"):
    lines = ["llvm.func @f(" + ", ".join(f"%p{i}: !llvm.ptr" for i in range(count)) + ") {"]
    for i in range(count):
        pointer = f"var_ptr(%p{i} : !llvm.ptr, !llvm.array<5 x f64>)"
        lines.append(
            f'%m{i} = omp.map.info {pointer} map_clauses({map_type}) capture(ByRef) -> !llvm.ptr {{name = "v|{i}"}}'
        )
    maps = ", ".join(f"%m{i}" for i in range(count))
    lines.append(f"omp.target_enter_data map_entries({maps} : {', '.join(['!llvm.ptr'] * count)})")
    return "\n".join([*lines, "llvm.return", "}"])


@pytest.mark.parametrize("release", [20, 21, 22, 23])
def test_hover_lists_every_variable_and_the_inlay_hint_has_the_totals(release):
    module = many_maps(12)
    snapshot, start = Analysis(module, release).snapshot, module.index("omp.target_enter_data")
    text = hover(snapshot, start + 1).markdown
    assert all(f"| `v\\|{i}` | to device | 40 | unless a caller has mapped it |" in text for i in range(12))
    hints = inlay_hints(snapshot, Span(0, len(module)), ["transfers"])
    assert hints == [(start + len("omp.target_enter_data"), "up to 480 B to device", False)]


def command(*arguments, text):
    program = [sys.executable, "-m", "omp_acc_lsp", "transfers", "-", *arguments]
    return subprocess.run(program, input=text, capture_output=True, text=True, check=False)


def test_the_command_prints_a_row_for_each_variable_of_each_construct():
    done = command("--format", "json", "--symbol", "f", text=function(ENTER + COPY, RELEASING))
    same = {"symbol": "f", "variable": "%a", "from_device": False, "bytes": 40, "implicit": False}
    assert json.loads(done.stdout) == [
        same | {"line": 4, "op": "acc.enter_data", "to_device": True, "present": False},
        same | {"line": 6, "op": "acc.serial", "to_device": False, "present": True},
    ]
    assert done.returncode == 0


def test_the_command_refuses_an_unknown_symbol_and_admits_a_syntax_error():
    assert command("--symbol", "other", text=function(COPY)).returncode == 2
    done = command(text=function(ENTER.replace("dataOperands(", "dataOperands((") + COPY))
    assert (done.returncode, "the result may be wrong" in done.stderr) == (1, True)


@pytest.mark.parametrize("action", ["-emit-hlfir", "-emit-fir"])
@pytest.mark.parametrize("program", sorted(HERE.glob("open*/*.f90")), ids=lambda program: program.parent.name)
def test_flangs_output_gives_the_rows_and_the_hints_that_the_program_states(program, action):
    module = flang.hlfir(program, action=action)
    lines = [line.strip() for line in program.read_text().splitlines()]
    expected = [tuple(line.removeprefix("! Row: ").split(" | ")) for line in lines if line.startswith("! Row: ")]
    assert sorted(row[:3] for row in rows(module, "_QPsizes")) == sorted(expected)
    hints = [
        found.message.partition(" copied")[0]
        for found in Analysis(module).diagnostics
        if found.code == "transfer-in-loop"
    ]
    assert hints == [line.removeprefix("! Hint: ") for line in lines if line.startswith("! Hint: ")]


def test_the_code_action_shows_the_functions_tables_in_a_file():
    with pipes.initialized(capabilities={"window": {"showDocument": {"support": True}}}) as server:
        server.send(pipes.opening(function(ENTER + COPY)))
        context = {"diagnostics": [], "only": ["refactor.transfers"]}
        offered = [
            server.ask(pipes.asking("codeAction", range=pipes.span(line, 0, 0), context=context)) for line in range(4)
        ]
        assert list(map(len, offered)) == [1, 0, 0, 1]
        command = offered[0][0]
        server.ask(pipes.command(command["command"], *command["arguments"]))
        shown = server.next("window/showDocument")["params"]["uri"]
        text = Path(url2pathname(urlparse(shown).path)).read_text()
    assert ":4: acc.enter_data in @f: 40 B to device\n" in text
    assert ":6: acc.serial in @f: nothing moves\n" in text


def test_an_early_enter_data_is_still_seen_after_many_branches():
    body = f"scf.if %c {{\n{ENTER}}}\n" + "scf.if %c {\n%x = arith.constant 0 : i32\n}\n" * 60 + COPY
    assert rows(function(body))[-1][3] == "unless it is still mapped from line 5"


def test_the_hint_follows_edits_elsewhere_in_the_loop():
    module = function(f"scf.for %i = %n to %n step %n {{\n{COPY}// here\n}}")
    analysis, at = Analysis(module), module.index("// here")
    assert [found.code for found in analysis.diagnostics] == ["transfer-in-loop"]
    analysis.edit(Edit(Span(at, at), f"%read = memref.load %a[%i] : {ARRAY} "))
    assert analysis.diagnostics == []


@pytest.mark.parametrize("action", ["-emit-hlfir", "-emit-fir"])
def test_data_stays_on_the_device_when_it_gets_another_name(action):
    [program] = HERE.glob("openmp/*.f90")
    *_, moved, swapped = rows(flang.hlfir(program, action=action), "_QPrenamed")
    assert moved[:2] == ("new", "nothing")
    assert swapped[3].startswith("unless it is still mapped")


def test_a_selected_buffer_may_be_either():
    select = f"%p = arith.select %c, %a, %given : {ARRAY}\n"
    _, leaving, kernel = rows(function(ENTER + select + EXIT.replace("%a ", "%p ") + COPY))
    assert (leaving[1], kernel[1:]) == ("from device", ("both ways", "40", "unless it is still mapped from line 4"))


def entered_twice(first, second):
    """Returns the second row of two `enter data`, each with the first index, the last index and the device."""
    lines = [f"%c{number} = llvm.mlir.constant({number} : i64) : i64" for number in range(10)]
    lines.append("%a = llvm.alloca %c1 x !llvm.array<10 x f64> : (i64) -> !llvm.ptr")
    for index, (lower, upper, device) in enumerate((first, second)):
        lines.append(f"""%b{index} = omp.map.bounds lower_bound(%c{lower} : i64) upper_bound(%c{upper} : i64)
        %m{index} = omp.map.info var_ptr(%a : !llvm.ptr, !llvm.array<10 x f64>) map_clauses(to) capture(ByRef)
          bounds(%b{index}) -> !llvm.ptr {{name = "a"}}
        omp.target_enter_data device({device} : i64) map_entries(%m{index} : !llvm.ptr)""")
    return rows("\n".join(["llvm.func @f(%n: i64) {", *lines, "llvm.return", "}"]))[1]


@pytest.mark.parametrize(
    ("first", "second", "moves", "note"),
    [
        ((0, 9, "%c0"), (5, 9, "%c0"), "nothing", "present"),
        ((0, 4, "%c0"), (5, 9, "%c0"), "to device", ""),
        ((0, 9, "%c0"), (0, 9, "%c1"), "to device", ""),
        ((0, 9, "%c0"), (0, 9, "%n"), "to device", "unless"),
        ((0, 9, "%n"), (0, 9, "%n"), "nothing", "present"),
    ],
)
def test_presence_depends_on_the_bounds_and_the_device_and_not_on_the_name(first, second, moves, note):
    row = entered_twice(first, second)
    assert (row[1], row[3].partition(" ")[0]) == (moves, note)


def test_the_hint_skips_a_function_that_is_too_large(monkeypatch):
    module = function(f"scf.for %i = %n to %n step %n {{\n{COPY}}}")
    assert [found.code for found in Analysis(module).diagnostics] == ["transfer-in-loop"]
    monkeypatch.setattr("omp_acc_lsp.rules.lints.transfers.MAX_OPS", 5)
    assert Analysis(module).diagnostics == []
