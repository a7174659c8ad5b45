"""Every reference to a symbol is followed, in both forms, and is an error exactly where LLVM makes it one."""

import re

import pytest

from omp_acc_grammar.table import load_table
from omp_acc_lsp.text.spans import apply_edits
from support import differential, llvm
from support.llvm import FULL_RELEASES
from support.marks import check_diagnostics, findings
from support.tools import llvm_is_enabled

BODY = "{\n omp.terminator\n}"
LOOP = "{\n omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) {\n omp.yield\n}\n}"
PRIVATIZER = "omp.private {type = private} @right : i32"
REDUCTION = """omp.declare_reduction @right : i32 init {
^entry(%mold: i32):
  %zero = llvm.mlir.constant(0 : i32) : i32
  omp.yield(%zero : i32)
} combiner {
^entry(%a: i32, %b: i32):
  %sum = llvm.add %a, %b : i32
  omp.yield(%sum : i32)
}"""
MAP = "omp.map.info var_ptr({} : !llvm.ptr, i32) map_clauses(to) capture(ByRef) {} -> !llvm.ptr"
MAPPER = f"""omp.declare_mapper @right : i32 {{
^entry(%v: !llvm.ptr):
  %m = {MAP.format("%v", "")}
  omp.declare_mapper.info map_entries(%m : !llvm.ptr)
}}"""
RECIPE_INIT = "init {\n^entry(%a: memref<i32>):\n acc.yield %a : memref<i32>\n}"
RECIPE_PAIR = "{\n^entry(%a: memref<i32>, %b: memref<i32>):\n acc.yield %a : memref<i32>\n}"


def clause_cases():
    table = load_table(22)
    for name in sorted(table.omp_acc_ops):
        definition = table.ops[name]
        for group in definition.argument_groups:
            if group.replace("_vars", "_syms") in definition.attributes:
                keyword = definition.operands[group].clause
                body = LOOP if "LoopWrapperInterface" in definition.traits else BODY
                use = f"{name} {keyword}(@SYMBOL %x -> %y : !llvm.ptr) {body}"
                yield f"{name} {keyword}", (PRIVATIZER if keyword == "private" else REDUCTION, use)


def data_op(name):
    return f"%p = acc.{name} varPtr(%cell : memref<i32>) recipe(@SYMBOL) -> memref<i32>"


CASES = dict(clause_cases()) | {
    "mapper": (
        MAPPER,
        f"%m = {MAP.format('%x', 'mapper(@SYMBOL)')}\nomp.target_enter_data map_entries(%m : !llvm.ptr)",
    ),
    "critical": ("omp.critical.declare @right", f"omp.critical(@SYMBOL) {BODY}"),
    "copyprivate": (
        "llvm.func @right(!llvm.ptr, !llvm.ptr)",
        f"omp.single copyprivate(%x -> @SYMBOL : !llvm.ptr) {BODY}",
    ),
    "private recipe": (f"acc.private.recipe @right : memref<i32> {RECIPE_INIT}", data_op("private")),
    "firstprivate recipe": (
        f"acc.firstprivate.recipe @right : memref<i32> {RECIPE_INIT} copy {RECIPE_PAIR}",
        data_op("firstprivate"),
    ),
    "firstprivate map": (
        f"acc.firstprivate.recipe @right : memref<i32> {RECIPE_INIT} copy {RECIPE_PAIR}",
        data_op("firstprivate_map"),
    ),
    "reduction recipe": (
        f"acc.reduction.recipe @right : memref<i32> reduction_operator <add> {RECIPE_INIT} combiner {RECIPE_PAIR}",
        data_op("reduction"),
    ),
    "routine's function": ("func.func private @right()\nacc.routine @routine func(@SYMBOL) seq", ""),
    "function's routine": (
        "func.func private @g() attributes {acc.routine_info = #acc.routine_info<[@SYMBOL]>}\nacc.routine @right func(@g) seq",
        "",
    ),
    "func.call": ("func.func private @right()", "func.call @SYMBOL() : () -> ()"),
    "llvm.call": ("llvm.func @right()", "llvm.call @SYMBOL() : () -> ()"),
    "fir.call": ("func.func private @right()", "fir.call @SYMBOL() : () -> ()"),
    "func.constant": ("func.func private @right()", "%f = func.constant @SYMBOL : () -> ()"),
    "llvm address": ("llvm.mlir.global external @right() : i32", "%a = llvm.mlir.addressof @SYMBOL : !llvm.ptr"),
    "fir address": ("fir.global @right : i32", "%a = fir.address_of(@SYMBOL) : !fir.ref<i32>"),
    "memref global": ("memref.global @right : memref<i32>", "%a = memref.get_global @SYMBOL : memref<i32>"),
}


def module(case, symbol):
    declarations, use = CASES[case]
    function = f"func.func @f(%x: !llvm.ptr, %n: i32, %cell: memref<i32>) {{\n{use}\nreturn\n}}"
    return f"{declarations}\nmodule @other {{}}\n{function}".replace("SYMBOL", symbol)


def about_symbols(text):
    return [d for d in findings(text) if "symbol" in d.code]


@pytest.mark.parametrize(("symbol", "code"), [("rihgt", "unresolved-symbol"), ("other", "wrong-symbol-kind")])
@pytest.mark.parametrize("case", CASES)
@pytest.mark.also_with_llvm
def test_the_severity_is_llvms(case, symbol, code):
    text = module(case, symbol)
    [diagnostic] = about_symbols(text)
    assert (diagnostic.code, text[slice(*diagnostic.span)]) == (code, f"@{symbol}")
    if llvm_is_enabled():
        assert (diagnostic.severity == "error") == (llvm.verify(text).outcome != "accepts")


@pytest.mark.parametrize("release", FULL_RELEASES[:-1])
def test_the_severity_is_that_of_earlier_releases_too(release):
    known = [case for case in CASES if "fir" not in case.split()[0].split(".")]
    refusing = differential.refusals([module(case, "right") for case in known], release)
    cases = [case for case, is_refused in zip(known, refusing, strict=True) if not is_refused]
    cases += [
        case for case in known if case.endswith(" private") and case not in cases
    ]  # 20 writes privatizers otherwise
    texts = {module(case, "gone").replace(PRIVATIZER, ""): case for case in cases}
    tally = differential.compare(texts, release)
    assert [case[:2] for case in tally.false_errors + tally.misses] == []
    assert min(tally.accepted, tally.refused) > 10


@pytest.mark.parametrize("case", CASES)
@pytest.mark.also_with_llvm
def test_the_fix_names_the_right_symbol_in_both_forms(case):
    right = module(case, "right")
    pairs = [(module(case, "rihgt"), right)]
    if llvm_is_enabled():
        generic = llvm.generic_form(right)
        pairs.append((re.sub("(?<!symref = )@right", "@rihgt", generic), generic))
    for wrong, corrected in pairs:
        assert about_symbols(corrected) == []
        [diagnostic] = about_symbols(wrong)
        assert apply_edits(wrong, diagnostic.fixes[0].edits) == corrected


@pytest.mark.parametrize("case", [case for case in CASES if case.startswith("omp.")])
def test_translation_stops_in_each_release_that_the_warning_names(case):
    text = module(case, "gone").replace("func.func", "llvm.func").replace(", %cell: memref<i32>", "")
    text = text.replace("\nreturn", "\nllvm.return").replace("module @other {}", "")
    [diagnostic] = about_symbols(text)
    assert (diagnostic.severity == "warning") == ("of LLVM 20, 21 and 22 then crashes or fails" in diagnostic.message)
    for release in FULL_RELEASES if diagnostic.severity == "warning" else ():
        assert llvm.translation(text, release).outcome != "accepts"


def test_the_suggestion_is_of_the_right_kind():
    check_diagnostics("""
        omp.critical.declare @counter1
        omp.private {type = private} @counter_copy : i32
        omp.private {type = private} @unrelated : i32
        func.func @f(%x: !llvm.ptr) {
          omp.task private(@counter %x -> %y : !llvm.ptr) {
        //                 ^^^^^^^^ warning unresolved-symbol: then crashes or fails); did you mean `@counter_copy`?
            omp.terminator
          }
          return
        }
    """)


@pytest.mark.also_with_llvm
def test_a_symbol_is_looked_up_in_the_nearest_module_only():
    text = check_diagnostics("""
        omp.critical.declare @lock
        module @inner {
          func.func @f() {
            omp.critical(@lock) {
        //               ^^^^^ error unresolved-symbol
              omp.terminator
            }
            return
          }
        }
    """)
    llvm.assert_verifier("rejects", text)


def test_a_declaration_with_a_syntax_error_still_declares():
    check_diagnostics("""
        module {
          omp.privat {type = private} @a : i32
        //^^^^^^^^^^ error unknown-op
          omp.private {type = private} @b i32
        //                                ^^^ error syntax-error
          func.func @f(%x: !llvm.ptr, %z: !llvm.ptr) {
            omp.parallel private(@a %x -> %y, @b %z -> %w : !llvm.ptr, !llvm.ptr) {
              omp.terminator
            }
            return
          }
        }
    """)
