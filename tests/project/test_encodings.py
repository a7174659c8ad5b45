"""Text that is read or written without an encoding gets the locale's, which on Windows is not UTF-8.

Ruff's rule for this must infer that a value is a path, and so misses most such calls.
"""

import ast

import pytest

from support.tools import ROOT

FILE_OPENERS = ("open", "fdopen")
PROCESS_STARTERS = ("run", "Popen", "check_output")


def is_for_text(call):
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", None)
    if name in FILE_OPENERS:
        strings = [
            node.value for node in ast.walk(call) if isinstance(node, ast.Constant) and isinstance(node.value, str)
        ]
        modes = [string for string in strings if string and set(string) <= set("rwaxbt+")]
        return any("b" not in mode for mode in modes) if modes else isinstance(call.func, ast.Name) or not call.args
    if name in PROCESS_STARTERS:
        return any(keyword.arg in ("text", "universal_newlines") for keyword in call.keywords)
    return name in ("read_text", "write_text", "TextIOWrapper")


def lines_without_an_encoding(source):
    calls = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Call) and is_for_text(node))
    return [call.lineno for call in calls if not any(keyword.arg == "encoding" for keyword in call.keywords)]


@pytest.mark.parametrize(
    "call", ["p.read_text()", "p.open()", "p.open('w')", "open(p)", "subprocess.run(c, text=True)"]
)
def test_such_a_call_is_noticed(call):
    assert lines_without_an_encoding(call) == [1]


def test_the_product_names_every_encoding():
    files = [*ROOT.glob("server/**/*.py"), *ROOT.glob("grammar/**/*.py"), ROOT / "editors/vscode/launch.py"]
    assert [f"{file}:{line}" for file in files for line in lines_without_an_encoding(file.read_bytes())] == []
