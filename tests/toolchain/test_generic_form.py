"""Ops that LLVM prints and cannot read back reach the tools in generic form."""

import pytest

from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.toolchain.checking import Checker, new_diagnostics
from omp_acc_lsp.toolchain.discovery import Toolchain
from omp_acc_lsp.toolchain.generic_form import readable_by_llvm
from support.fake_tools import real_folder

BOX = "!fir.box<!fir.array<?xf32>>"
DESCRIPTOR = f"""\
  %map = omp.map.info var_ptr(%p : !fir.ref<{BOX}>, {BOX}) map_clauses(to) capture(ByRef) -> !fir.ref<f32>
  omp.target // the header has two lines
      map_entries(%map -> %v : !fir.ref<f32>) {{
    %address = fir.box_addr %v : ({BOX}) -> !fir.ref<!fir.array<?xf32>>
    omp.terminator
  }}
"""
DEVICE_TYPES = "  acc.serial async([#acc.device_type<radeon>]) {\n    acc.yield\n  }\n"


def module(body, attributes='attributes {llvm.ident = "flang version 22.1.0"} '):
    return f"module {attributes}{{\nfunc.func @f(%p: !fir.ref<{BOX}>) {{\n{body}  return\n}}\n}}\n"


@pytest.mark.parametrize(
    ("body", "generic"), [(DESCRIPTOR, f"{{ ^bb0(%v: {BOX}):\n"), (DEVICE_TYPES, '"acc.serial"() <{asyncOnly = ')]
)
def test_only_a_compilers_output_is_rewritten_and_its_lines_stay(body, generic):
    text = module(body)
    assert generic in readable_by_llvm(text)
    assert readable_by_llvm(text).count("\n") == text.count("\n")
    assert readable_by_llvm(module(body, "")) == module(body, "")


async def test_the_check_on_save_gets_past_them():
    async def lines_found(text):
        tool = Toolchain(real_folder()).require_optimizer(text)
        found = new_diagnostics(await Checker().check(tool, text), Analysis(text))
        return [text.count("\n", 0, each.span.start) + 1 for each in found]

    text = module(DESCRIPTOR + DEVICE_TYPES)
    assert await lines_found(text) == []
    assert await lines_found(text.replace("  return", "  vector.nothing\n  return")) == [12]
