"""Hover, completion and symbol search in a real VS Code, beside another extension for MLIR."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from editors.vscode.code_server import serving
from support.tools import chromium, node

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("vscode")]

HERE = Path(__file__).parent
INPUTS = HERE.with_name("inputs")
# Like LLVM's extension, it has the language `mlir`, a grammar for it, and answers of its own. It is a Fortran
# extension too.
NEIGHBOUR = {
    "package.json": {
        "name": "neighbour",
        "publisher": "test",
        "version": "1.0.0",
        "engines": {"vscode": "^1.67.0"},
        "main": "./extension.js",
        "activationEvents": ["onLanguage:mlir"],
        "capabilities": {"untrustedWorkspaces": {"supported": True}},
        "contributes": {
            "languages": [
                {"id": "mlir", "extensions": [".mlir", ".mlirbc"], "configuration": "./language.json"},
                {"id": "FortranFreeForm", "extensions": [".f90"]},
            ],
            "grammars": [
                {"language": "mlir", "scopeName": "source.mlir", "path": "./grammar.json"},
                {"language": "FortranFreeForm", "scopeName": "source.fortran.free", "path": "./fortran.json"},
            ],
        },
    },
    "language.json": {"comments": {"lineComment": "//"}, "brackets": [["{", "}"], ["(", ")"]]},
    "grammar.json": {"scopeName": "source.mlir", "patterns": [{"match": "//.*", "name": "comment.line.mlir"}]},
    "fortran.json": {
        "scopeName": "source.fortran.free",
        "patterns": [{"begin": "!", "end": "$", "name": "comment.line.fortran"}],
    },
}
NEIGHBOUR_CODE = """
const { languages, Hover, TextEdit } = require("vscode");
exports.activate = () => {
  languages.registerHoverProvider("mlir", { provideHover: () => new Hover("The neighbour") });
  languages.registerDocumentFormattingEditProvider("FortranFreeForm", {
    provideDocumentFormattingEdits: (document) => [TextEdit.insert(document.positionAt(0), "! formatted\\n")],
  });
};
"""


def neighbour(path):
    with ZipFile(path, "w") as package:
        package.writestr("extension/extension.js", NEIGHBOUR_CODE)
        for name, content in NEIGHBOUR.items():
            package.writestr(f"extension/{name}", json.dumps(content))
    return path


def test_typing_in_the_output_of_flang(vsix, tmp_path):
    (project := tmp_path / "project").mkdir()
    file = Path(shutil.copy(INPUTS / "typing.fir", project))
    shutil.copy(INPUTS / "crew.f90", project / "crew[1].f90")
    (project / "other.cir").write_text("func.func @from_clang() {\n  omp.barier\n  return\n}\n")
    environment = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath])}
    others = [neighbour(tmp_path / "neighbour.vsix")]

    with serving(vsix, file, tmp_path / "home", environment, {"files.autoSave": "off"}, others) as address:
        command = [node(), HERE / "typing.mjs", chromium(), address, tmp_path / "end.png"]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=1200)
    assert done.returncode == 0, done.stderr

    seen = json.loads(done.stdout)
    hover = seen.pop("hover")
    assert ("The neighbour" in hover, "!$omp parallel private(total)" in hover) == (True, True)
    assert seen.pop("headingGap") > 10
    assert seen.pop("otherFile").startswith("other.cir")
    assert seen == {
        "afterEnter": ["// next", "// next"],
        "afterPart": "Ln 12, Col 14",
        "filled": "omp.parallel private(@_QFsaxpyEn_private_i32 %0 -> %private_arg : !fir.ref<i32>)",
        "byName": ["%1", "total", "!fir.ref<f32>"],
        "firstSymbol": "saxpy (@_QPsaxpy)",
        "fortran": {"colours": 4, "function": "Ln 6, Col 12", "formatted": "! formatted"},
    }
