"""Rules that are tables here are tried in every cell against each release's verifier."""

from itertools import product

import pytest

from omp_acc_grammar.table import RELEASES, load_table
from support import differential
from support.marks import findings

pytestmark = pytest.mark.slow

PARAMETERS = "%a: memref<i32>, %b: memref<i32>, %n: i32"
SEQUENTIAL = "attributes {seq = [#acc.device_type<none>]}"
LOOP = "omp.loop_nest (%i@) : i32 = (%n) to (%n) step (%n) {\n$\nomp.yield\n}"


def function(body):
    return f"func.func @f({PARAMETERS}) {{\n{body}\nreturn\n}}"


def wrapped(wrapper, body, release, mark=""):
    if wrapper == "taskloop" and release >= 23:
        return (
            f"omp.taskloop.context {{\nomp.taskloop.wrapper {{\n{body}\n}} {mark}\nomp.terminator\n}} {{omp.combined}}"
        )
    return f"omp.{wrapper} {{\n{body}\n}} {mark}"


def data_ops(release):
    """Yields each data op, with `$` for its attributes."""
    table = load_table(release)
    for name in sorted(name for name in table.omp_acc_ops if "dataClause" in table.ops[name].attributes):
        if table.ops[name].results:
            yield f"%d = {name} varPtr(%a : memref<i32>) -> memref<i32> $"
        else:
            yield f"{name} accPtr(%b : memref<i32>) {'to varPtr(%a : memref<i32>)' * ('var' in table.ops[name].operands)} $"


def data_clauses(release):
    attributes = load_table(release).attributes
    entries = [f"dataClause = #acc<data_clause {case}>" for case in attributes["acc.data_clause"].cases]
    entries += [f"implicit = true, {entries[5]}"]
    if "acc.data_clause_modifier" in attributes:
        entries += [
            f"modifiers = #acc<data_clause_modifier {case}>" for case in attributes["acc.data_clause_modifier"].cases
        ]
    return (function(op.replace("$", f"{{{entry}}}")) for op, entry in product(data_ops(release), entries))


def data_operands(release):
    users = [
        f"acc.{name} $ {{\nacc.terminator\n}}"
        for name in ("parallel", "serial", "kernels", "data", "host_data", "declare")
    ]
    users += [f"acc.{name} $" for name in ("enter_data", "exit_data", "update", "declare_enter", "declare_exit")]
    users += ["acc.kernel_environment $ {\n}"] * (release >= 22)
    entries = [op.replace("$", "") for op in data_ops(release) if op.startswith("%")] + [
        "%d = memref.alloca() : memref<i32>"
    ]
    for entry, user in product(entries, users):
        yield function(f"{entry}\n" + user.replace("$", "dataOperands(%d : memref<i32>)"))


def privatized_operands(release):
    recipes = "".join(
        f"acc.{kind}.recipe @{kind} : memref<i32> {operator} init {{\n^entry(%x: memref<i32>):\nacc.yield %x : memref<i32>\n}}"
        + f" {second} {{\n^entry(%x: memref<i32>, %y: memref<i32>):\nacc.yield %x : memref<i32>\n}}\n"
        for kind, operator, second in (
            ("private", "", "destroy"),
            ("firstprivate", "", "copy"),
            ("reduction", "reduction_operator <add>", "combiner"),
        )
    )
    kinds = ("private", "firstprivate", "reduction")
    control = "control(%i : i32) = (%n : i32) to (%n : i32) step (%n : i32)"
    for user, clause, source, times in product(("parallel", "serial", "kernels", "loop"), kinds, kinds, (1, 2)):
        entry = f"%d = acc.{source} varPtr(%a : memref<i32>) {f'recipe(@{source})' * (release >= 22)} -> memref<i32>"
        items = f"{', '.join(['%d'] * times)} : {', '.join(['memref<i32>'] * times)}"
        items = items if release >= 22 else ", ".join([f"@{source} -> %d : memref<i32>"] * times)
        tail = f"{control} {{\nacc.yield\n}} {SEQUENTIAL}" if user == "loop" else "{\nacc.terminator\n}"
        yield recipes + function(f"{entry}\nacc.{user} {clause}({items}) {tail}")


def nests(release):
    """Yields each small op inside each construct, directly and inside an `scf.execute_region`."""
    plain = [
        "parallel",
        "teams",
        "target" + " kernel_type(generic)" * (release >= 23),
        *["scope"] * (release >= 23),
        "task",
        "taskgroup",
        "single",
        "master",
        "critical",
        "workshare",
        "sections",
    ]
    constructs = [f"omp.{name} {{\n$\nomp.terminator\n}}" for name in plain]
    wrappers = [
        "wsloop",
        "wsloop nowait",
        "wsloop ordered(0)",
        "wsloop ordered(1)",
        "simd",
        "taskloop",
        "distribute",
        "loop",
    ]
    constructs += [wrapped(name, LOOP, release) for name in (*wrappers, "workshare.loop_wrapper")]
    constructs += [
        f"omp.sections {clause} {{\nomp.section {{\n$\nomp.terminator\n}}\nomp.terminator\n}}"
        for clause in ("", "nowait")
    ]
    constructs += ["omp.teams {\nomp.workdistribute {\n$\nomp.terminator\n}\nomp.terminator\n}"] * (release >= 22)
    constructs += [f"acc.{name} {{\n$\nacc.terminator\n}}" for name in ("parallel", "serial", "kernels")]
    constructs += [
        f"acc.loop control(%k@ : i32) = (%n : i32) to (%n : i32) step (%n : i32) {{\n$\nacc.yield\n}} {SEQUENTIAL}",
        "$",
    ]
    kinds = product(("cancel", "cancellation_point"), ("parallel", "loop", "sections", "taskgroup"))
    inner_ops = [f"omp.{name} cancellation_construct_type({kind})" for name, kind in kinds]
    inner_ops += ["omp.barrier", "acc.init", "omp.ordered.region {\nomp.terminator\n}", "omp.scan inclusive(%n : i32)"]
    inner_ops += ["omp.ordered depend_type(dependsink) depend_vec(%n : i32) {doacross_num_loops = 1}"]
    inner_ops += ["omp.critical.declare @lock", "omp.private {type = private} @p : i32"]
    inner_ops += ["omp.declare_simd", "acc.predicate_region {\nomp.barrier\n}"] * (release >= 23)
    for outer, inner in product(constructs, inner_ops):
        for between in ("$", "scf.execute_region {\n$\nscf.yield\n}"):
            yield function(outer.replace("$", between).replace("$", inner).replace("@ ", "0 ").replace("@)", "0)"))
    for outer, inner in product(constructs, constructs):
        numbered = outer.replace("@", "0").replace("$", inner.replace("@", "1").replace("$", ""))
        yield function(numbered)


def composites(release):
    names = ("wsloop", "simd", "distribute", "taskloop", "loop")
    marks = ("", "{omp.composite}")
    loop = LOOP.replace("@", "").replace("$", "")
    for outer, inner, parallel, outer_mark, inner_mark in product(names, (*names, None), (None, *marks), marks, marks):
        text = wrapped(inner, loop, release, inner_mark) if inner else loop
        text = wrapped(outer, text, release, outer_mark)
        yield function(text if parallel is None else f"omp.parallel {{\n{text}\nomp.terminator\n}} {parallel}")


def maps(release):
    flags = ["to", "from", "tofrom", "delete", "always, to", "close, from", "implicit, to", "present, to", "storage"]
    flags += ["attach", "attach, to", "attach, tofrom", "attach, always", "attach_never"] * (release >= 22)
    users = ["target_enter_data $", "target_exit_data $", "target_update $", "target_data $ {\nomp.terminator\n}"]
    for flag, user in product(flags, users):
        entry = f"%m = omp.map.info var_ptr(%a : memref<i32>, i32) map_clauses({flag}) capture(ByRef) -> memref<i32>"
        yield function(f"{entry}\nomp." + user.replace("$", "map_entries(%m : memref<i32>)"))
    for clause in ("use_device_ptr", "use_device_addr"):
        yield function(f"omp.target_data {clause}(%a -> %d : memref<i32>) {{\nomp.terminator\n}}")


def types(release):
    upstream = [
        "i1",
        "i32",
        "ui8",
        "index",
        "f32",
        "!llvm.ptr",
        "!llvm.ptr<1>",
        "memref<?xf32>",
        "memref<*xf32>",
        "tensor<2xf32>",
    ]
    fir = [f"!fir.{name}<i32>" for name in ("ref", "ptr", "heap", "llvm_ptr", "box")]
    fir += [
        "!fir.ref<i32, volatile>",
        "!fir.class<none>",
        "!fir.array<4xi32>",
        "!fir.boxchar<1>",
        "!fir.logical<4>",
        "!fir.boxproc<() -> ()>",
    ]
    uses = [
        "omp.masked filter(%v : $) {\nomp.terminator\n}",
        "omp.task priority(%v : $) {\nomp.terminator\n}",
        "omp.flush(%v : $)",
        "%r = omp.threadprivate %v : $ -> $",
        "acc.wait(%v : $)",
        "acc.atomic.read %v = %a : $, memref<i32>, i32",
        "%r = acc.copyin var(%v : $) varType(i32) -> $",
        "%r = acc.copyin var(%v : $) varType($) -> $",
        "%r = acc.copyin var(%v : $) varType(i32) -> memref<i64>",
        "%r = acc.private var(%v : $) varType(i32) -> $",
        "%r = acc.reduction var(%v : $) varType(i32) -> $",
        *[f"%r = acc.{name} var(%v : $) varType(i32) recipe(@gone) -> $" for name in ("firstprivate", "reduction")],
        "omp.atomic.write %v = %n : $, i32",
        "%r = acc.private var(%v : $) varType(i32) -> memref<i64>",
    ]
    for type_, use in product(upstream + fir * (release == 22), uses):
        yield f"func.func @f(%v: {type_}, {PARAMETERS}) {{\n{use.replace('$', type_)}\nreturn\n}}"


def yields(release):
    for name, results in (
        ("parallel", ""),
        ("serial", ""),
        ("kernels", ""),
        ("loop", ""),
        ("loop", "(i32)"),
        ("loop", "(i64)"),
    ):
        control = "control(%i : i32) = (%n : i32) to (%n : i32) step (%n : i32)" * (name == "loop")
        for end in ("acc.yield", "acc.yield %n : i32", "acc.terminator", "omp.terminator", "func.return"):
            yield function(f"acc.{name} {control} {{\n{end}\n}} {results} {SEQUENTIAL * (name == 'loop')}")
    yield function('"omp.barrier"() <{}> : () -> ()')
    yield function('"omp.barrier"() <{a = 1}> : () -> ()')


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize(
    "matrix", [data_clauses, data_operands, privatized_operands, nests, composites, maps, types, yields]
)
def test_we_agree_in_every_cell(matrix, release):
    tally = differential.compare({text: text.partition("func.func")[2] for text in matrix(release)}, release)
    assert [case[:2] for case in tally.false_errors + tally.misses] == []
    assert tally.accepted
    assert tally.refused


@pytest.mark.parametrize("release", [21, 22, 23])
def test_clauses_that_llvm_prints_and_may_not_read(release):
    host = "[#acc.device_type<host>]"
    control = "control(%i : i32) = (%n : i32) to (%n : i32) step (%n : i32)"
    loop_clauses = [f"{name}({host})" for name in ("gang", "worker", "vector")]
    loop_clauses += [f"gang({{num=%n : i32}} {host}, {{{comma}dim=%n : i32}})" for comma in ("", ", ")]
    ops = [
        f"acc.loop {clause} {control} {{\nacc.yield\n}} {SEQUENTIAL.replace('seq', 'auto_')}" for clause in loop_clauses
    ]
    ops += [
        f"acc.serial {name}({host}{rest}) {{\nacc.yield\n}}"
        for name, rest in (("async", ""), ("wait", ""), ("async", ", %n : i32"))
    ]
    texts = [
        *map(function, ops),
        *(f"func.func private @g()\nacc.routine @r func(@g) {name}({host})" for name in ("gang", "seq")),
    ]
    tally = differential.compare({text: text for text in texts}, release)
    assert ([case[:2] for case in tally.false_errors + tally.misses], tally.refused) == ([], 6)
    dumped = f'module attributes {{llvm.ident = "flang version {release}.1.0"}} {{\n{function(ops[1])}\n}}'
    assert [(d.severity, d.code) for d in findings(dumped, "auto")] == [("info", "unreadable-clause")]
