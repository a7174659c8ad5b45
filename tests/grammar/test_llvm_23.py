"""The table of LLVM 23 is derived from a list of changes and not from ODS, so the real verifier checks each fact."""

import re
import subprocess
import sys
from collections import Counter
from dataclasses import astuple

import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_grammar.table import TABLES, load_table
from omp_acc_lsp.ir.snapshot import Snapshot
from support import newer_llvm
from support.fixtures import chunks, fixture_chunks, required_corpus

OLD, NEW = load_table(22), load_table(23)
CHANGED_OPS = sorted(
    name for name in NEW.omp_acc_ops if name not in OLD.ops or astuple(OLD.ops[name]) != astuple(NEW.ops[name])
)

# Each type, with the families that have it.
TYPES = {
    "i1": {"integer", "signless_integer", "integer_or_index", "number"},
    "i64": {"integer", "signless_integer", "integer_or_index", "number"},
    "ui8": {"integer", "integer_or_index", "number"},
    "index": {"integer_or_index"},
    "f32": {"number"},
    "!llvm.ptr": {"omp_pointer", "acc_pointer", "acc_variable"},
    "memref<i32>": {"omp_pointer", "acc_pointer", "acc_variable", "memref"},
    "!acc.private_type<i32>": {"acc_pointer", "acc_variable", "!acc.private_type"},
    "!omp.iterated<i32>": {"!omp.iterated"},
    "!omp.affinity_entry_ty<!llvm.ptr, i64>": {"!omp.affinity_entry_ty"},
}
VALUES = {"unit": "unit", "type": "i32", "string": '"a"', "symbol_name": '"a"', "flat_symbol": "@a", "symbol": "@a"}


def first_error(text):
    return newer_llvm.run(text).stderr.partition("\n")[0]


def allows(group, type_):
    return type_ == group.type if group.type else not group.constraint or group.constraint in TYPES[type_]


def value_of(slot):
    if slot.depth:
        return f"[{value_of(slot._replace(depth=slot.depth - 1))}]"
    if slot.kind == "dialect":
        attribute = NEW.attributes[slot.detail]
        words = [getattr(one, "text", None) or (*attribute.cases, "")[0] for one in attribute.syntax]
        return "#{}<{} {}>".format(*slot.detail.split("."), " ".join(words))
    return {"integer": f"1 : {slot.detail}", "dense": f"array<{slot.detail}>", **VALUES}.get(slot.kind, "true")


def generic_op(op, types=(), attributes=()):
    """Writes the op with what it must have, and an operand or result for each of `types`. None drops an attribute."""
    types = dict(types)

    def members(group):
        if group.name not in types and group.arity != "one":
            return []
        return [types.get(group.name) or group.type or next(type_ for type_ in TYPES if allows(group, type_))]

    operands, results = (
        [one for group in part.values() for one in members(group)] for part in (op.operands, op.results)
    )
    properties = {name: value_of(slot) for name, slot in op.attributes.items() if slot.required} | dict(attributes)
    if "AttrSizedOperandSegments" in op.traits:
        sizes = ", ".join(str(len(members(group))) for group in op.operands.values())
        properties["operandSegmentSizes"] = f"array<i32: {sizes}>"
    entries = ", ".join(f"{name} = {value}" for name, value in properties.items() if value)
    regions = ", ".join([f'{{ "{op.implicit_terminator or "test.end"}"() : () -> () }}'] * len(op.regions))
    return "".join(f'%{i} = "test.value"() : () -> ({type_})\n' for i, type_ in enumerate(operands)) + (
        f'"{op.name}"({", ".join(f"%{i}" for i in range(len(operands)))}) {entries and f"<{{{entries}}}>"} '
        f"{regions and f'({regions})'} : ({', '.join(operands)}) -> ({', '.join(results)})"
    )


def test_the_table_is_what_the_changes_make(tmp_path):
    changes = TABLES.parent / "extract/llvm-23.toml"
    subprocess.run([sys.executable, "-m", "omp_acc_grammar.extract", changes, "--output", tmp_path], check=True)
    made = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    assert made == {name: (TABLES / name).read_bytes() for name in ("llvm-23.json", "host-23.json")}


def test_it_has_the_ops_that_llvm_has():
    names = OLD.omp_acc_ops | NEW.omp_acc_ops | (NEW.ops.keys() - OLD.ops.keys()) | {"omp.error"}
    registered = {name for name in names if "unregistered operation" not in first_error(f'"{name}"() : () -> ()')}
    assert registered == names & NEW.ops.keys()
    assert Counter(name.partition(".")[0] for name in NEW.omp_acc_ops) == {"omp": 66, "acc": 67}


def test_each_op_has_as_many_operand_groups_as_llvm_wants():
    for op in map(NEW.ops.get, sorted(NEW.omp_acc_ops)):
        found = re.search(
            r"0 vs (\d+)", first_error(f'"{op.name}"() <{{operandSegmentSizes = array<i32>}}> : () -> ()')
        )
        wanted = len(op.operands) if "AttrSizedOperandSegments" in op.traits else None
        assert (found and int(found[1])) == wanted, op.name


@pytest.mark.parametrize("name", CHANGED_OPS)
def test_attributes(name):
    op = NEW.ops[name]
    for key in op.attributes.keys() | (OLD.ops[name].attributes.keys() if name in OLD.ops else set()):
        is_known = "Invalid attribute" in first_error(f'"{name}"() <{{{key} = 1.0}}> : () -> ()')
        assert is_known == (key in op.attributes), key
    every = {key: value_of(slot) for key, slot in op.attributes.items()}
    for attributes in ({}, every):
        assert not re.search("(?:requires|Invalid|op) attribute", first_error(generic_op(op, attributes=attributes)))
    for key, slot in op.attributes.items():
        if slot.required:
            assert f"requires attribute '{key}'" in first_error(generic_op(op, attributes={key: None}))
        if slot.kind == "integer" and not slot.depth:
            is_too_small = "failed to satisfy" in first_error(generic_op(op, attributes={key: f"0 : {slot.detail}"}))
            assert is_too_small == (slot.minimum == 1), key


def wrong_constraints(op, groups):
    for group in groups:
        for type_ in dict.fromkeys([*TYPES, group.type or "i1"]):
            is_refused = re.search(
                r"op (operand|result) #\d+ must be", first_error(generic_op(op, {group.name: type_}))
            )
            if bool(is_refused) == (type_ == group.type or (type_ in TYPES and allows(group, type_))):
                yield group.name, type_


@pytest.mark.parametrize("name", [name for name in CHANGED_OPS if not NEW.ops[name].parents])
def test_types_of_new_operands_and_results(name):
    op, old = NEW.ops[name], OLD.ops.get(name)
    known = [*old.operands.values(), *old.results.values()] if old else []
    groups = [group for group in (*op.operands.values(), *op.results.values()) if group not in known]
    assert list(wrong_constraints(op, groups)) == []


def test_parents():
    for op in map(NEW.ops.get, sorted(NEW.omp_acc_ops)):
        found = re.search(r"expects (?:parent|ancestor) op.*'(.*)'", first_error(generic_op(op)))
        assert (tuple(found[1].split(", ")) if found else ()) == op.parents + op.ancestors, op.name


def test_the_cases_of_each_enum():
    for name, attribute in NEW.attributes.items():
        if attribute.cases and name.startswith(("omp.", "acc.")) and name != "acc.par_dim":
            words = " ".join(getattr(one, "text", "wrong") for one in attribute.syntax)
            text = '"test.op"() {{a = #{}<{} {}>}} : () -> ()'.format(*name.split("."), words)
            assert first_error(text).partition("one of: ")[2].split(", ") == list(attribute.cases), name
    dimensions = ", ".join(NEW.attributes["acc.par_dim"].cases)
    assert dimensions in newer_llvm.printed(f'"test.op"() {{a = #acc<par_dims[{dimensions}]>}} : () -> ()')


def test_which_ops_can_be_combined():
    """LLVM refuses `omp.composite` on exactly these, unless they are loop wrappers or `omp.parallel`."""
    judged = 0
    for op in map(NEW.ops.get, sorted(NEW.omp_acc_ops - {"omp.parallel"})):
        if op.regions and not first_error(text := generic_op(op)):
            head, _, type_ = text.rpartition(" : ")
            is_refused = "cannot be composite" in first_error(f"{head} {{omp.composite}} : {type_}")
            assert is_refused == ("ComposableOpInterface" in op.traits), op.name
            judged += 1
    assert judged > 10


# ---- What LLVM prints is read


def ops_of(text):
    modules = (module for chunk in Snapshot(text, bundled(23)).chunks for module in chunk.modules)
    return [op for module in modules for unit in module.units for op in unit.ops]


def facts(op):
    """Returns what both forms of an op must agree on. Generic form spells out defaults, `varType` and empty lists."""
    sizes = {group: len(members) for group, members in op.fields.groups.items() if members}
    slots = op.definition.attributes
    stated = (key for key in slots if key in op.attributes and not slots[key].default and key != "varType")
    values = {key: op.attributes[key] for key in stated}
    items = {
        key: len(value.items) for key, value in values.items() if value.items or value.kind not in ("array", "dense")
    }
    return op.name, sizes, items, [len(region.blocks[0].arguments) for region in op.regions if region.blocks]


def check_parsing(text):
    forms = [ops_of(form) for form in (newer_llvm.printed(text), newer_llvm.generic_form(text))]
    for op in (op for ops in forms for op in ops if op.dialect in ("omp", "acc")):
        assert op.is_readable, op.whole_place.text
    # Custom form leaves implicit terminators out.
    custom, generic = (
        [facts(op) for op in ops if op.name in NEW.omp_acc_ops and op.name not in NEW.terminators] for ops in forms
    )
    assert custom == generic


@pytest.mark.parametrize("text", fixture_chunks(23), ids=lambda text: re.search(r"@(\w+)", text)[1])
def test_a_fixture_is_read_as_written_and_as_llvm_prints_it(text):
    assert [op.whole_place.text for op in ops_of(text) if not op.is_readable] == []
    check_parsing(text)


def test_the_fixtures_use_everything_that_is_new():
    ops = [op for text in fixture_chunks(23) for op in ops_of(text)]
    used = {(op.name, field) for op in ops for field in ("", *op.fields.groups, *op.attributes)}

    def fields(table):
        return {(name, field) for name, op in table.ops.items() for field in ("", *op.operands, *op.attributes)}

    new = {(name, field) for name, field in fields(NEW) - fields(OLD) if name in NEW.omp_acc_ops or not field}
    # No clause sets these two, and LLVM does not look at them.
    assert new - used == {("omp.declare_simd", "linear_var_types"), ("omp.iterator", "loop_inclusive")}


def test_what_llvm_23_still_accepts_of_the_fixtures_of_22_is_read():
    accepted = [text for text in fixture_chunks(22) if newer_llvm.run(text).outcome == "accepts"]
    assert len(accepted) > len(fixture_chunks(22)) / 2
    for text in accepted:
        check_parsing(text)


def test_what_llvm_23_accepts_of_the_corpus_of_main_is_read():
    files = [file for file in required_corpus() if "llvm-main" in file.parent.name]
    texts = [text for file in files for text in chunks(file.read_text(encoding="utf-8"))]
    for text in texts:
        if newer_llvm.run(text).outcome == "accepts":
            check_parsing(text)


# ---- The verifiers themselves


@pytest.mark.parametrize("release", [23, "main"])
def test_the_newer_verifiers_accept_and_reject(release):
    target = "func.func @f() {{\n  omp.target {} {{\n    omp.terminator\n  }}\n  return\n}}"
    rejected = newer_llvm.run(target.format(""), release=release)
    assert (rejected.outcome, rejected.line) == ("rejects", 2)
    assert '"omp.target"' in newer_llvm.generic_form(target.format("kernel_type(generic)"), release=release)


def test_a_crash_costs_only_its_own_input():
    loop = "omp.loop_nest (%i) : i32 = (%n) to (%n) step (%n) { omp.yield }"
    text = f"func.func @f(%n: i32) {{ omp.wsloop linear(%n : i32 = %n : i32) {{ {loop} }} return }}"
    assert newer_llvm.run(text, release="main").outcome == "crashes"
    assert newer_llvm.run("", release="main").outcome == "accepts"
