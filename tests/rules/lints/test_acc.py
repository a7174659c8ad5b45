import re

import pytest

from rules.lints.helpers import check, fixed
from support import flang, llvm
from support.marks import findings
from support.tools import llvm_is_enabled

pytestmark = pytest.mark.also_with_llvm

RELEASES = pytest.mark.parametrize("release", [20, 21, 22])
T = "memref<8xf32>"
COPY_BACK = f"acc.copyout accPtr(%d : {T}) to varPtr(%x : {T})"


def program(*lines):
    body = "\n".join(lines)
    return f"func.func @f(%x: {T}, %y: {T}, %q: i32, %r: i32) {{\n{body}\nreturn\n}}\n"


def entry(op="copyin", clause="copy", queue=""):
    return f"%d = acc.{op} varPtr(%x : {T}) {queue} -> {T} {{dataClause = #acc<data_clause acc_{clause}>}}"


def construct(queue=""):
    return f"acc.parallel dataOperands(%d : {T}) {queue} {{\nacc.yield\n}}"


@RELEASES
@pytest.mark.parametrize(
    ("op", "clause", "severity", "exit_op"),
    [
        ("copyin", "copy", "warning", "copyout"),
        ("create", "copyout", "warning", "copyout"),
        ("create", "create", "info", "delete"),
        ("present", "present", "info", "delete"),
        ("attach", "attach", "info", "detach"),
    ],
)
def test_the_exit_op_is_added(op, clause, severity, exit_op, release):
    queue = "async(%q : i32)"
    text = check(
        program(f"{entry(op, clause, queue)} // {severity} missing-exit-op", construct(queue)), release=release
    )
    assert f"acc.{exit_op} accPtr(%d : {T}) {queue}" in fixed(text, release)
    if llvm_is_enabled():
        fixed(llvm.generic_form(text, release), release)


@pytest.mark.parametrize(
    "source", [p for p in flang.programs("openacc") if p.id in ("queues_and_devices", "data_regions")]
)
@pytest.mark.only_with_llvm
def test_the_added_exit_ops_are_those_of_flang(source):
    text = flang.hlfir(source)
    exit_ops = re.findall(r"(?m)^ *acc\.(?:copyout|update_host) .*\n", text)
    for line in exit_ops[:6]:
        assert line in fixed(text.replace(line, "", 1))


def test_a_copy_that_is_only_deleted():
    text = check(program(f"{entry()} // warning missing-exit-op", construct(), f"acc.delete accPtr(%d : {T})"))
    assert "acc.delete" not in fixed(text)


def test_unstructured_data_needs_no_exit_op():
    check(program(entry(clause="copyin"), f"acc.enter_data dataOperands(%d : {T})"))


def test_an_early_exit_op_is_moved():
    fixed(check(program(entry(), f"{COPY_BACK} // warning early-exit-op: before", construct())))
    inside = f"acc.data dataOperands(%d : {T}) {{\n{COPY_BACK} // warning early-exit-op: inside\nacc.terminator\n}}"
    fixed(check(program(entry(), inside)))


def test_an_exit_op_for_another_variable():
    text = check(program(entry(), construct(), f"{COPY_BACK.replace('%x', '%y')} // warning exit-op-variable"))
    assert COPY_BACK in fixed(text)


@RELEASES
@pytest.mark.parametrize("queue", ["async(%q : i32)", "async(%q : i32, %r : i32 [#acc.device_type<nvidia>])", "async"])
def test_data_ops_get_the_queue_of_their_construct(queue, release):
    is_attribute = (queue, release) == ("async", 20)
    compute = construct() + " attributes {asyncOnly = [#acc.device_type<none>]}" if is_attribute else construct(queue)
    source = program(f"{entry()} // info async-mismatch", compute, f"{COPY_BACK} // warning async-mismatch", "acc.wait")
    text = check(source, release=release)
    assert [d.fixes[0].is_preferred for d in findings(text, release)] == [False, True]
    fixed(text, release)


@pytest.mark.parametrize("queue", ["async(%q : i32)", ""])
def test_another_queue_is_replaced(queue):
    exit_op = COPY_BACK.replace(" to ", f" {queue} to ")
    fixed(check(program(f"{entry(queue='async(%r : i32)')} // warning async-mismatch", construct(queue), exit_op)))


def test_a_wait_orders_them():
    check(program(entry(queue="async"), construct("async"), "acc.wait", COPY_BACK))


def test_equal_constants_are_one_queue():
    constants = "%a = arith.constant 1 : i32", "%b = arith.constant 1 : i32"
    exit_op = COPY_BACK.replace(" to ", " async(%a : i32) to ")
    check(program(*constants, entry(queue="async(%a : i32)"), construct("async(%b : i32)"), exit_op))


@RELEASES
@pytest.mark.parametrize(
    "clause",
    [
        "async(%q : i32, %r : i32)",
        "num_gangs({%q : i32}, {%r : i32})",
        "num_workers(%q : i32, %r : i32)",
        "vector_length(%q : i32, %r : i32)",
    ],
)
def test_a_clause_twice_for_one_device_type(clause, release):
    check(
        program(f"acc.kernels {clause} {{ // warning clause-twice-for-device", "acc.terminator", "}"), release=release
    )


@pytest.mark.parametrize(
    ("outer", "inner"),
    [
        ("acc.serial combined(loop) {", "combined(parallel) CONTROL // warning combined-mismatch"),
        ("acc.serial {", "combined(serial) CONTROL // info combined-mismatch"),
        ("acc.serial combined(loop) { // info combined-mismatch", "CONTROL"),
    ],
)
def test_combined(outer, inner):
    loop = "acc.loop " + inner.replace("CONTROL", "control(%i : i32) = (%q : i32) to (%q : i32) step (%q : i32) {")
    check(program(outer, loop, "acc.yield", "} attributes {seq = [#acc.device_type<none>]}", "acc.yield", "}"))


@pytest.mark.parametrize("name", ["parallel", "serial", "kernels", "data"])
def test_an_empty_region_crashes_a_pass(name):
    text = check(
        program(f"acc.{name} {{ // warning empty-construct", "} attributes {defaultAttr = #acc<defaultvalue none>}")
    )
    inlining = "--acc-specialize-for-host=enable-host-fallback"
    llvm.assert_verifier("crashes", text, inlining)
    llvm.assert_verifier("accepts", fixed(text), inlining)


@RELEASES
def test_a_bare_async_for_one_device_type_is_copied_as_an_attribute(release):
    compute = construct() + " attributes {asyncOnly = [#acc.device_type<radeon>]}"
    source = program(f"{entry()} // info async-mismatch", compute, f"{COPY_BACK} // warning async-mismatch", "acc.wait")
    assert fixed(check(source, release=release), release).count("asyncOnly") == 3
