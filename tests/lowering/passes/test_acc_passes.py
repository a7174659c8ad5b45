"""The acc passes give what their namesakes in `mlir-opt` give."""

import random
import re

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.lowering import pipeline
from omp_acc_lsp.lowering.passes import acc_legalize_data_values
from omp_acc_lsp.lowering.pipeline import RefusedError, passes_named
from support import flang, llvm
from support.dumps import all_ops
from support.fixtures import chunks, fixture_chunks, required_corpus
from support.tools import llvm_is_enabled

DATA, SERIAL, SCF = PASSES = ("openacc-legalize-data-values", "acc-legalize-serial", "convert-openacc-to-scf")
GENERIC = "--mlir-print-op-generic"


def lowered(text, name, release=22):
    return pipeline.lowered(Analysis(text, release), passes_named([name])).text


def tidied(name):
    """After this pass LLVM also folds, moves and erases other ops. Running it on our result does the same."""
    return [f"--{name}", "--canonicalize", "--cse"] * (name == SERIAL)


def differences(texts, name, release=22):
    """Returns the texts that we and LLVM lower differently, and how many texts the pass changes."""
    tool = "fir-opt" if any(map(llvm.uses_fir, texts)) else "mlir-opt"

    def printed(modules, *flags):
        result = llvm.run(tool, "\n// -----\n".join(modules), "--split-input-file", GENERIC, *flags, release=release)
        assert result.outcome == "accepts", result.stderr
        return [_without_constant_order(part) if name == SERIAL else part for part in chunks(result.output)]

    results = [lowered(text, name, release) for text in texts]
    assert name != SERIAL or not any(re.search(r"(?m)^ +\"?acc\.serial", result) for result in results)
    ours, real = printed(results, *tidied(name)), printed(texts, f"--{name}", *tidied(name))
    changed = sum(result != text for result, text in zip(results, texts, strict=True))
    return [text for text, one, other in zip(texts, ours, real, strict=True) if one != other], changed


def _without_constant_order(module):
    """Writes each constant where it is used, and renumbers the other values."""
    constants, numbers, lines = {}, {}, []
    for line in module.splitlines():
        if "func.func" in line:
            constants, numbers = {}, {}
        if found := re.match(r' *(%\d+) = "arith.constant"\(\) (.*)', line):
            constants[found[1]] = found[2]
        else:
            lines.append(
                re.sub(r"%\d+", lambda m, c=constants, n=numbers: c.get(m[0]) or f"%{n.setdefault(m[0], len(n))}", line)
            )
    return lines


def random_function(seed):
    """Returns data regions, compute constructs and unstructured lifetimes, nested at random over several blocks."""
    choose, numbers = random.Random(seed), iter(range(1000))

    def entry(name):
        result = f"%d{next(numbers)}"
        line = f"{result} = acc.{name} varPtr(%{choose.choice('ab')} : memref<f32>) -> memref<f32>\n"
        return line, f"dataOperands({result} : memref<f32>)"

    def body(depth):
        return "".join(statement(depth) for _ in range(choose.randint(1, 3)))

    def statement(depth):
        kind = choose.choice(
            ["store", "data", "compute", "compute", "host_data", "enter", "declare"] if depth else ["store"]
        )
        line, operands = entry("use_device" if kind == "host_data" else "copyin")
        condition = choose.choice(["", "if(%c)", "if(%yes)", "if(%no)"])
        if kind == "store":
            return f"memref.store %v, %{choose.choice('ab')}[] : memref<f32>\n"
        if kind == "enter":
            return (
                f"{line}acc.enter_data {condition} {operands}\n{body(depth - 1)}acc.exit_data {condition} {operands}\n"
            )
        if kind == "declare":
            token = f"%t{next(numbers)}"
            end = choose.choice([f"acc.declare_exit token({token})\n"] * 3 + [""])
            return f"{line}{token} = acc.declare_enter {operands}\n{body(depth - 1)}{end}"
        name = choose.choice(["parallel", "serial", "kernels"]) if kind == "compute" else kind
        operands = choose.choice([operands, ""]) if kind == "compute" else operands
        return f"{line}acc.{name} {operands} {{\n{body(depth - 1)}acc.terminator\n}}\n"

    line, operands = entry("create")
    leave = "acc.declare_exit token(%token)\n"
    return (
        "func.func @f(%a: memref<f32>, %b: memref<f32>, %c: i1, %v: f32) {\n%yes = arith.constant true\n"
        f"%no = arith.constant false\n{body(2)}{line}%token = acc.declare_enter {operands}\n{body(2)}"
        f"cf.cond_br %c, ^one, ^other\n^one:\n{body(2)}{choose.choice(['cf.br ^other', 'return', leave + 'return'])}\n"
        f"^other:\n{body(2)}{leave}{body(1)}return\n}}\n"
    )


@pytest.mark.parametrize("name", PASSES)
def test_on_random_functions(name):
    wrong, changed = differences([random_function(seed) for seed in range(40)], name)
    assert wrong[:1] == []
    assert changed > 20


@pytest.mark.parametrize("name", PASSES)
def test_on_the_fixtures_in_both_forms(name):
    custom = [chunk for chunk in fixture_chunks() if "acc." in chunk]
    generic = chunks(llvm.printed("\n// -----\n".join(custom), "--split-input-file", GENERIC))
    assert differences(custom + generic, name)[0] == []


@pytest.mark.parametrize("name", PASSES)
def test_on_llvm_23(name):
    texts = [*map(random_function, range(15)), *(chunk for chunk in fixture_chunks(23) if "acc." in chunk)]
    wrong, changed = differences(texts, name, 23)
    assert wrong[:1] == []
    assert changed > 5


@pytest.mark.parametrize("program", flang.programs("openacc"))
def test_on_flang_output(program):
    assert [name for name in (DATA, SERIAL) if differences([flang.hlfir(program)], name)[0]] == []
    # `fir-opt` lacks the third, so it can only say that the result is valid.
    assert not re.search(r"acc\.(enter_data|exit_data|update) .*if\(", llvm.printed(lowered(flang.hlfir(program), SCF)))


@pytest.mark.parametrize("name", PASSES)
@pytest.mark.slow
def test_on_a_corpus(name):
    files = required_corpus()
    texts = [
        chunk
        for file in files
        for chunk in chunks(file.read_text(encoding="utf-8"))
        if re.search(r"(?m)^ *acc\.", chunk)
    ]
    usable = [
        text
        for text in texts
        if not any(d.severity == "error" for d in Analysis(text, 22).diagnostics)
        and lowered(text, name) != text
        and llvm.verify(text, f"--{name}").outcome == "accepts"
    ]
    assert differences(usable, name)[0] == []


@pytest.mark.also_with_llvm
def test_a_serial_construct_keeps_its_body_and_gets_a_constant():
    before = "func.func @f() {\n  acc.serial async {\n    // kept\n    acc.yield\n  } loc(unknown)\n  return\n}\n"
    after = lowered(before, SERIAL)
    sizes = "num_gangs({%c1_i32 : i32}) num_workers(%c1_i32 : i32) vector_length(%c1_i32 : i32)"
    assert after == before.replace(
        "acc.serial async", f"%c1_i32 = arith.constant 1 : i32\n  acc.parallel async {sizes}"
    )
    if llvm_is_enabled():
        assert llvm.generic_form(after) == llvm.printed(before, f"--{SERIAL}", GENERIC)


def test_a_copy_of_another_type_is_refused():
    text = """func.func @f(%a: !fir.ref<f32>) {
      %p = acc.private varPtr(%a : !fir.ref<f32>) -> !fir.ref<i32>
      acc.parallel private(%p : !fir.ref<i32>) {
        %v = fir.load %a : !fir.ref<f32>
        acc.yield
      }
      return
    }"""
    with pytest.raises(RefusedError, match=r"cannot handle `acc\.private`"):
        lowered(text, DATA)


@pytest.mark.parametrize("name", PASSES)
def test_a_pass_applies_to_a_function_exactly_if_it_changes_it(name):
    [pass_] = passes_named([name])
    for text in [*map(random_function, range(5)), *(chunk for chunk in fixture_chunks() if "acc." in chunk)]:
        snapshot = Analysis(text, 22).snapshot
        roots = [op for op in all_ops(snapshot) if op.parent is None]
        assert any(pass_.applies_at(op, snapshot) for op in roots) == (lowered(text, name) != text)


@pytest.mark.parametrize("name", PASSES)
def test_new_lines_end_as_the_others_do(name):
    texts = [random_function(seed) for seed in range(10)]
    results = [lowered(text, name) for text in texts]
    assert results != texts
    assert [lowered(text.replace("\n", "\r\n"), name) for text in texts] == [
        result.replace("\n", "\r\n") for result in results
    ]


def test_the_constructs_of_a_function_share_one_substitution_that_visits_each_use_once(monkeypatch):
    construct = """
  %copy{0} = acc.copyin varPtr(%a : memref<f32>) -> memref<f32>
  acc.parallel dataOperands(%copy{0} : memref<f32>) {{
    %value = memref.load %a[] : memref<f32>
    acc.yield
  }}"""
    text = f"func.func @f(%a: memref<f32>) {{{''.join(map(construct.format, range(50)))}\n  return\n}}\n"
    visited = []
    monkeypatch.setattr(acc_legalize_data_values, "is_inside", lambda op, _: visited.append(op) or True)
    snapshot, pass_ = Analysis(text).snapshot, passes_named([DATA])[0]
    constructs = [op for op in snapshot.op_at(0).walk() if op.name == "acc.parallel"]
    assert all(pass_.applies_at(op, snapshot) for op in constructs)
    assert len(visited) == len(constructs) == 50
