"""What each pass changed, and which op became which."""

import pytest

from omp_acc_lsp.dumps.diffs import unified
from omp_acc_lsp.dumps.matching import counterpart
from support.generators.pass_dumps import BARRIER, FLUSH, PRIVATIZER, after, before, changes, function, module, steps

ONE_BARRIER_LESS = "−1 `omp.barrier`"
LOAD = "%{} = llvm.load %{} : !llvm.ptr -> {}".format


def pair(old, new):
    text = after("a", old) + after("b", new)
    return text, *(step.states[-1] for step in steps(text))


def diff(old, new):
    (change,) = steps(pair(old, new)[0])[1].changes
    return [line[0] + line[1:].strip() for line in unified(change).splitlines() if line[0] in "+-"]


def test_a_function_is_followed_in_and_out_of_its_module():
    text = after("a", function(BARRIER, BARRIER)) + after("b", module(PRIVATIZER, function(BARRIER, BARRIER)))
    text += after("c", function(BARRIER)) + after("d", module(function(BARRIER), function(name="g")))
    assert changes(text) == [
        ("c", "f", ONE_BARRIER_LESS),
        ("d", "g", "+1 `func.func`, +1 `func.return`"),
        ("d", "p", "−1 `omp.private`"),
    ]
    assert [step.is_first for step in steps(text)] == [True, False, False, False]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (function(LOAD(0, "arg0", "i32")), function(LOAD(7, "arg0", "i32"))),
        (function("cf.br ^bb1", "^bb1:  // pred: ^bb0"), function("cf.br ^bb2", "^bb2:")),
        (function(f'{BARRIER} loc("a)":1:1)'), function(f'{BARRIER} loc(callsite("b"("a":2:1) at fused[unknown]))')),
        (function('"a.b"() {c = [1]} : () -> ()'), "#x = 1\n#y = [#x]\n" + module(function('"a.b"() {c = #y} : () -> ()'))),
        (function('"a.b"() {c = distinct[0]<>} : () -> ()'), function('"a.b"() {c = distinct[3]<>} : () -> ()')),
        (function(BARRIER), function(BARRIER).replace("\n", "\r\n")),
    ],
)  # fmt: skip
def test_what_only_the_printer_decides_is_no_change(old, new):
    assert changes(pair(old, new)[0]) == []


@pytest.mark.parametrize("texts", [("%d", "%s"), ("a loc(b)", "a loc(c)")])
def test_a_string_is_compared_as_it_is(texts):
    old, new = (function(f'"a.b"() {{c = "{text}"}} : () -> ()') for text in texts)
    assert changes(pair(old, new)[0]) == [("b", "f", "modified 1 `a.b`")]


def test_another_value_of_an_alias_is_a_change():
    old, new = (f"#x = {value}\n" + module(function('"a.b"() {c = #x} : () -> ()')) for value in (1, 2))
    assert diff(old, new) == ['-"a.b"() {c = 1} : () -> ()', '+"a.b"() {c = 2} : () -> ()']


def test_a_section_before_a_pass_shows_the_work_of_the_last_pass_on_that_symbol():
    whole, less = (module(function(*ops), function(name="g")) for ops in ([BARRIER], []))
    text = before("a", whole, on="f") + before("b", less, on="g") + before("c", less)
    assert changes(text) == [("a", "f", ONE_BARRIER_LESS)]
    assert changes(after("a", whole) + before("c", less)) == [(None, "f", ONE_BARRIER_LESS)]


def test_the_generic_form_of_a_failed_pass_is_no_change_to_other_symbols():
    def generic(name):
        ops = '  "scf.if"(%0) ({\n    "scf.yield"() : () -> ()\n  }) : (i1) -> ()\n  "func.return"() : () -> ()'
        return f'"func.func"() <{{sym_name = "{name}"}}> ({{\n{ops}\n}}) : () -> ()'

    text = after("a", module(function("scf.if %0 {\n}", BARRIER), function("scf.if %0 {\n}", name="g")))
    failed = module(generic("f"), generic("g"), head='"builtin.module"() (').replace("( {", "({") + ") : () -> ()"
    assert changes(text + after("b", failed, failed=True)) == [("b", "f", ONE_BARRIER_LESS)]


def test_flangs_conversion_is_named_in_the_section_of_the_pass_that_it_runs():
    text = after("a", function(BARRIER)) + after("llvm-add-comdats", function())
    assert changes(text)[0][2] == f"{ONE_BARRIER_LESS} (by `fir-to-llvm-ir`, which runs this pass)"


def test_nested_modules_have_their_own_symbols():
    inner = module(function(FLUSH, FLUSH, FLUSH, BARRIER), head="module @inner")
    text = after("a", module(function(), inner)) + after("b", function()) + after("b", function(FLUSH, FLUSH, FLUSH))
    (change,) = (one for step in steps(text + after("c", module(function(FLUSH, FLUSH, FLUSH), head="module @inner"))) for one in step.changes)  # fmt: skip
    assert (change.after.key.modules, change.summary()) == (("inner",), ONE_BARRIER_LESS)


def test_a_renamed_symbol_keeps_its_history():
    (change,) = steps(pair(module(function(BARRIER)), module(function(BARRIER, name="g")))[0])[1].changes
    assert (change.former_name, change.symbol) == ("f", "g")


@pytest.mark.parametrize(
    "second",
    [
        after("a", module(function(BARRIER))),
        after("a", module(function(FLUSH, name="g"))),
        after("z", module(function(FLUSH, name="g"))),
        "+ mlir-opt --mlir-print-ir-after-all b.mlir\n" + after("z", module(function(FLUSH))),
        module(function()) + "\n\n" + after("a", module(function(FLUSH))),
    ],
)
def test_another_compilation_starts_afresh(second):
    text = after("a", module(function(BARRIER))) + after("b", module(function())) + second
    assert [step.compilation for step in steps(text)] == [0, 0, 1]
    assert changes(text) == [("b", "f", ONE_BARRIER_LESS)]


def test_a_compilation_with_other_passes_may_follow_one_that_reached_the_llvm_dialect():
    lowered = module(function().replace("func.func", "llvm.func").replace("return", "llvm.return"))
    text = after("a", module(function())) + after("b", lowered) + after("c", function(FLUSH))
    assert [step.compilation for step in steps(text)] == [0, 0, 1]


def test_what_a_nested_pass_is_given_is_the_work_of_the_pass_that_runs_it():
    text = before("convert-math-to-llvm", function(BARRIER)) + before("llvm-add-comdats", module(function()))
    assert changes(text) == [("fir-to-llvm-ir", "f", ONE_BARRIER_LESS)]


def test_comments_on_the_users_of_values_are_no_change():
    loads = [LOAD(0, "arg0", "i8") + comment for comment in (" // unused", " // users: %1, %2")]
    assert changes(after("a", function(loads[0])) + after("b", function(loads[1]))) == []
    assert changes(after("a", function('a.b "x // y"')) + after("b", function('a.b "x // z"')))


def test_a_pass_that_runs_again_and_undoes_another_is_in_the_same_compilation():
    text = after("a", function()) + after("b", function(BARRIER)) + after("a", function())
    assert changes(text)[1] == ("a", "f", ONE_BARRIER_LESS)


def test_a_diff_has_no_renumbering():
    old = function(LOAD(0, "arg0", "i8"), LOAD(1, "arg0", "!llvm.ptr"), LOAD(2, 1, "i32"), '"a.b"(%2) : (i32) -> ()')
    new = function(LOAD(0, "arg0", "!llvm.ptr"), LOAD(1, 0, "i32"), '"a.b"(%1) : (i32) -> ()')
    assert diff(old, new) == ["-" + LOAD("old_0", "arg0", "i8")]


def test_a_diff_shows_another_operand_with_the_same_number():
    old = function(LOAD(0, "arg0", "i8"), LOAD(1, "arg0", "i32"), "a.b %0")
    assert diff(old, function(LOAD(0, "arg0", "i32"), "a.b %0")) == ["-" + LOAD("old_0", "arg0", "i8"), "-a.b %old_0", "+a.b %0"]  # fmt: skip


def test_sibling_regions_may_use_one_name_for_different_values():
    def regions(first, second):
        return (f"a.b {{\n  {LOAD(name, 'arg0', kind)}\n  a.c %{name}\n}}" for name, kind in ((first, "i8"), (second, "i32")))  # fmt: skip

    assert diff(function(*regions(0, 0)), function(BARRIER, *regions(1, 2))) == [f"+{BARRIER}"]


def test_a_diff_of_long_repetitive_code_stays_short():
    def loads(kinds):
        return function(*(LOAD(number, "arg0", kind) for number, kind in enumerate(kinds)))

    old = ["i8", "i32", "f32"] * 300
    lines = diff(loads(old), loads(kind for index, kind in enumerate(old) if index % 300 != 1))
    assert [(line[0], line[-3:]) for line in lines] == [("-", "i32")] * 3


def test_each_step_keeps_the_scope_that_it_had():
    text = "".join(
        after(name, function(*ops, name=f"f{n}")) for name, ops in (("a", []), ("b", [BARRIER])) for n in range(9)
    )
    barriers = [sum(state.content.op_counts[BARRIER] for state in step.scope.values()) for step in steps(text)]
    assert barriers == [0] * 9 + [*range(1, 10)]


def match(old, new, marked):
    text, one, other = pair(function(*old), function(*new))
    found = counterpart(one, text.index(marked), other)
    return found and (text[slice(*found.span)], found.is_confident)


def test_an_op_is_found_again():
    first, second = LOAD(0, "arg0", "i8"), LOAD(1, "arg0", "i32")
    assert match([first, second], [LOAD(0, "arg0", "i32")], second) == (LOAD(0, "arg0", "i32"), True)
    assert match([first, second], [LOAD(0, "arg0", "i32")], first) is None
    assert match([first, BARRIER, FLUSH], [BARRIER, FLUSH, first], first) == (first, True)
    assert match([first, BARRIER], [LOAD(0, "arg0", "f32")], first) == (LOAD(0, "arg0", "f32"), True)


def test_a_match_among_twins_is_not_confident():
    twins = [LOAD(0, "arg0", "i8"), LOAD(1, "arg0", "i8")]
    assert [match(twins, twins[:1], twin) for twin in twins] == [(twins[0], False)] * 2
