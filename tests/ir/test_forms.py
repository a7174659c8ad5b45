"""The custom and the generic form of an op give the same model. LLVM itself makes the generic form."""

import pytest

from omp_acc_grammar.table import RELEASES, load_table
from omp_acc_lsp.analysis.document import Analysis
from support import flang, llvm
from support.dumps import ops_in_text_order
from support.fixtures import chunks, fixture_files

FIXTURES = [
    pytest.param(file, release, id=f"{release}-{file.stem}") for release in RELEASES for file in fixture_files(release)
]


def structure(type_):
    return type_.name, type_.dimensions, type_.parameters, list(map(structure, type_.inner + type_.results))


def plain(attribute, types):
    if attribute.items or attribute.kind in ("array", "dense"):
        return [plain(item, types) for item in attribute.items if attribute.kind != "struct" or item.text != "false"]
    return (
        structure(types.parse(attribute.text))
        if attribute.kind == "type"
        else attribute.integer or attribute.text.strip("@0")
    )


def is_default(op, name, value):
    slot = op.definition.attributes.get(name)
    return value == [] or (slot is not None and slot.default != "" and value in (slot.default.strip("0"), 1, "false"))


def types_in(op):
    def canonical(text):
        return structure(op.context.types.parse(text))

    return (
        {name: [canonical(use.type) for use in op.group(name)] for name in op.definition.operands},
        [canonical(source(op.node.tokens)) for source in op.node.layout.result_types],
        {r.name: [canonical(argument.type) for argument in r.arguments] for r in op.regions if r.blocks},
    )


def assert_same_model(custom_text, generic_text, release=22):
    def ops_of(text):
        snapshot = Analysis(text, release).snapshot
        ops = ops_in_text_order(snapshot)
        return [
            op
            for op in ops
            if op.name.startswith(("omp.", "acc.")) and op.name not in ("omp.terminator", "acc.terminator")
            if op.operands or not op.parent or op.name != getattr(op.parent.definition, "implicit_terminator", "")
        ]

    for custom, generic in zip(ops_of(custom_text), ops_of(generic_text), strict=True):
        where = custom.whole_place.text[:300]
        assert (custom.name, custom.is_readable, generic.is_readable) == (generic.name, True, True), where

        assert types_in(custom) == types_in(generic), where
        # Only the generic form has these, which the custom form leaves to be worked out.
        derived = {"operandSegmentSizes"} | ({"varType"} - custom.attributes.keys())
        # LLVM's parser forgets the device types without an operand if others have one. We keep them.
        derived |= {name for name in ("asyncOnly", "waitOnly", "worker", "vector") if name not in generic.attributes}
        attributes = [
            {
                name: value
                for name, attribute in op.attributes.items()
                if name not in derived and not is_default(op, name, value := plain(attribute, op.context.types))
            }
            for op in (custom, generic)
        ]
        assert attributes[0] == attributes[1], where


@pytest.mark.parametrize(("file", "release"), FIXTURES)
def test_on_every_op_and_clause(file, release):
    printed = llvm.printed(file.read_text(), "--split-input-file", "--mlir-print-op-generic", release=release)
    for custom, generic in zip(chunks(file.read_text()), chunks(printed), strict=True):
        assert_same_model(custom, generic, release)


@pytest.mark.parametrize("program", flang.programs())
def test_on_flang_output(program):
    assert_same_model(llvm.printed(flang.hlfir(program)), flang.generic(program))


@pytest.mark.parametrize("program", flang.programs())
def test_the_types_of_host_ops_are_right_where_we_claim_to_know_them(program):
    custom, generic = (
        ops_in_text_order(Analysis(text).snapshot) for text in (flang.hlfir(program), flang.generic(program))
    )
    results = [[result.type for op in ops for result in op.results] for ops in (custom, generic)]
    known = [(ours, real) for ours, real in zip(*results, strict=True) if ours is not None]
    assert [pair for pair in known if pair[0] != pair[1]] == []
    assert len(known) > 0.95 * len(results[0])


def test_the_fixtures_use_every_op():
    used = {op.name for file in fixture_files() for op in ops_in_text_order(Analysis(file.read_text()).snapshot)}
    assert load_table(22).omp_acc_ops - used == set()
