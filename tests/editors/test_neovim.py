import json
import os
import subprocess
from pathlib import Path

from support.samples import MINE_HOVER
from support.tools import PRODUCT, neovim

# Non-ASCII text comes before the finding, the cursor and the definition.
SOURCE = """\
omp.private {type = private} @counter : i32
func.func @"é𝛑"(%n: !llvm.ptr) { omp.parallel private(@counter %n -> %mine : !llvm.ptr) {
    "test.use"() {note = "é𝛑並列"} : () -> () "test.use"(%mine, %absent) : (!llvm.ptr, i32) -> ()
    omp.terminator
  }
  return
}
"""


def test_neovim_shows_a_diagnostic_a_hover_and_a_definition(tmp_path):
    file, script = tmp_path / "a.mlir", Path(__file__).with_name("neovim.lua")
    file.write_bytes(SOURCE.encode())
    done = subprocess.run(
        [neovim(), "--clean", "--headless", "-n", "-l", script, file, "3", "%mine", *PRODUCT],
        env=os.environ | {f"XDG_{kind}_HOME": str(tmp_path) for kind in ("CACHE", "DATA", "STATE")},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        timeout=240,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {
        "diagnostics": [
            {"line": 3, "text": "%absent", "code": "undefined-value", "message": "`%absent` is not defined"}
        ],
        "hover": MINE_HOVER.splitlines(),
        "jump": {"line": 2, "text": "%mine : !llvm.ptr) {"},
    }
