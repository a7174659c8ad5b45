"""Hover on the maps that flang adds for descriptors and components."""

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.ide.hover import hover
from support import flang
from support.tools import ROOT

PROGRAM = ROOT / "tests/fortran/unreadable/openmp/components.f90"
INNER = "!fir.type<inner{n:i32,v:f32}>"
NESTED = f"""\
!cell = !fir.type<cell{{w:f32,in:{INNER}}}>
func.func @f(%c: !fir.ref<!cell>) {{
  %0 = fir.coordinate_of %c, in : (!fir.ref<!cell>) -> !fir.ref<{INNER}>
  %1 = "fir.coordinate_of"(%0) <{{baseType = !fir.ref<{INNER}>, field_indices = array<i32: 1>}}> : (!fir.ref<{INNER}>) -> !fir.ref<f32>
  %2 = omp.map.info var_ptr(%1 : !fir.ref<f32>, f32) map_clauses(to) capture(ByRef) var_ptr_ptr(%1 : !fir.ref<f32>) -> !fir.ref<f32> {{name = ""}}
  %3 = omp.map.info var_ptr(%1 : !fir.ref<f32>, f32) map_clauses(always, to) capture(ByRef) members(%2 : [0] : !fir.ref<f32>) -> !fir.ref<f32> {{name = "c.v.implicit_map"}}
  omp.target map_entries(%3 -> %there : !fir.ref<f32>) {{
    omp.terminator
  }}
  return
}}
"""


def hovers(text, word):
    snapshot, found, at = Analysis(text).snapshot, [], 0
    while (at := text.find(word, at + 1)) > 0:
        found.append(hover(snapshot, at + 1).markdown)
    return found


def test_a_descriptor_has_its_own_map_type_and_a_component_its_whole_path():
    data, descriptor = hovers(NESTED, "omp.map.info")
    assert "- Map type: `to`\n- Maps: the data of `c%in%v`\n- Clause: `map(to: c%in%v)`" in data
    assert "- Map type: `always, to`\n- Maps: the descriptor of `c%in%v`\n- Added for: `map(to: c%in%v)`" in descriptor
    assert "- Variable: `%1` (`c%in%v`)" in hovers(NESTED, "%there")[0]


@pytest.mark.parametrize("flags", [(), ("-mmlir", "--mlir-print-op-generic")], ids=["custom", "generic"])
def test_in_the_output_of_flang(flags):
    text = flang.hlfir(PROGRAM, *flags)
    assert ('"omp.target"(' in text) == bool(flags)
    assert "! implicit: map(tofrom: c%w, c%in%v)" in hovers(text, '"omp.target"' if flags else "omp.target ")[0]
    maps = "\n".join(hovers(text, "omp.map.info"))
    assert "implicit_map" not in maps
    for facts in (
        "`always, implicit, to`\n- Maps: the descriptor of `c%w`",
        "`always, to`\n- Maps: the descriptor of `a`\n- Added for: `map(from: a)`",
        "`from`\n- Maps: the data of `a`\n- Clause: `map(from: a)`",
        "`always, to`\n- Maps: the descriptor of `d`\n- Added for: `map(alloc: d)`",
    ):
        assert facts in maps


@pytest.mark.parametrize(("address", "name"), [("%0", "c%v"), ("%1", "c%…%v")])
def test_the_llvm_dialect_has_lost_the_names_between_a_variable_and_its_component(address, name):
    text = f"""
        llvm.func @f(%c: !llvm.ptr) {{
          %0 = llvm.getelementptr %c[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(struct<(f32)>)>
          %1 = llvm.getelementptr %0[0, 0] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(f32)>
          %2 = omp.map.info var_ptr({address} : !llvm.ptr, f32) map_clauses(to) capture(ByRef) -> !llvm.ptr {{name = "c.v.implicit_map"}}
          omp.target_enter_data map_entries(%2 : !llvm.ptr)
          llvm.return
        }}"""
    assert f"map(to: {name})" in hovers(text, "omp.target_enter_data")[0]
