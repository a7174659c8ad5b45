"""A preview takes the module that the test's `RUN` lines make of the text at the cursor."""

import pytest

from support.fake_tools import real_folder
from support.previewing import previewing

PARTS = "// RUN: split-file %s %t\n// RUN: mlir-opt %t/a.mlir\n//--- a.mlir\n"


def function(name):
    return f"func.func @{name}() {{\n  %unused = arith.constant 1 : i32\n  return\n}}"


@pytest.mark.parametrize(
    ("head", "separator", "constants_left"),
    [
        ("// RUN: mlir-opt %s\n", "\n// -----\n", 0),
        ("// RUN: mlir-opt -split-input-file %s\n", " // ----- // title\n", 1),
        ("// RUN: mlir-opt -split-input-file='// ''====' %s\n", "\n// ====\n", 1),
        (PARTS, "\n//--- b.mlir\n", 1),
    ],
)
async def test_a_chain_of_the_users_passes(head, separator, constants_left):
    async with previewing(environment={"PATH": str(real_folder())}) as editor:
        editor.open(f"{head}{function('a')}{separator}{function('b')}\n")
        result = await editor.preview({"pipeline": "cse"}, {"pipeline": "canonicalize"}, line=head.count("\n"))
    assert result["text"].startswith(head)
    assert separator in result["text"]
    assert [result["text"].count(word) for word in ("@a", "@b", "constant")] == [1, 1, constants_left]
