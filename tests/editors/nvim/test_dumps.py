import shutil

import pytest

from editors.nvim.test_plugin import ON_RUNTIME_PATH, run
from lsp.handlers.dumps.opened_dump import DUMP, MINUS, PATH
from support.fake_tools import fake_tool


@pytest.mark.slow
def test_a_log_is_read_as_a_dump_and_fortran_is_compiled_to_one(tmp_path):
    tools, fortran = fake_tool(tmp_path / "bin", "flang", f"sys.stderr.write({DUMP!r})").parent, tmp_path / "a.f90"
    fortran.write_text("end\n")
    seen = run("dumps.lua", tmp_path, shutil.copy(PATH, tmp_path), fortran, tools, options=ON_RUNTIME_PATH)

    cse = f"|28| cse: @sum: {MINUS}1 `arith.addi`, {MINUS}1 `arith.muli`"
    assert seen == {
        "compiled": cse,
        "passes": [
            "|1| strip-debuginfo: first state in the dump",
            cse,
            f"|47| symbol-dce: @unused: {MINUS}1 `func.func`",
            f"|68| canonicalize: @sum: {MINUS}1 `arith.addi`, {MINUS}1 `arith.constant`",
        ],
        "history": [
            "|11| strip-debuginfo: first state in the dump",
            "|33| cse: changed `arith.addi`",
            "|69| canonicalize: removed `arith.addi`",
        ],
        "step": "cse: changed `arith.addi`; this may be another op: the match is not certain",
        "cursor": [30, 2],
        "token": "keyword",
        "before": "func.func @sum",
        "is_diff": True,
        "is_replaced": True,
        "extracted": ["mlir", True],
    }
