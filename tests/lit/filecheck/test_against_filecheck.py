"""We report an error for a generated test exactly if FileCheck refuses it. `FILECHECK_CASES` makes the sweep longer."""

import os
import random
import shlex
import subprocess

import pytest

from support.marks import reported
from support.tools import llvm_tool

CASES = int(os.environ.get("FILECHECK_CASES", 60))

REGEX_PARTS = [
    *"ab.*+?|()^$-,0 ",
    *("[a-z]", "[z-a]", "[^]]", "[", "]", "[a-]", "[a-c-e]", "[[:digit:]]", "[[:foo:]]", "[[.a.]]", "[[=a=]]"),
    *("{2}", "{1,3}", "{3,1}", "{256}", "{2,}", "{", "}", "{a", "\\", "\\(", "\\1", "(a)", "()", "(a|b)", ".*", ".*"),
]
NUMERIC_PARTS = [
    *("N", "M", "X", "N:", "M:", "X:", "%u,", "%x,", "%#x,", "%#d,", "%.4X,", "%.2,", "%q,", "%,", "@LINE", "@FOO"),
    *("+", "-", "*", "1", "0x1F", "09", "-3", "==", " ", "(", ")", ",", "add(N,1)", "min(M)", "foo(1,2)", "$G"),
]
OTHER_PARTS = [
    *("text", " ", "[[", "]]", "[", "]", "{{", "}}", "[[X]]", "[[Y]]", "[[N]]", "[[ X]]", "[[X Y]]", "[[1]]", "[[]]"),
    *("[[$G:.*]]", "[[@LINE]]", "[[@LINE+1]]", "[[@LINE + 1]]", "[[@LINE*2]]", "[[@X]]", "[[[X]]]", "[[X-1]]", "|"),
    "[[A:(a)(b)(c)(d)(e)(f)(g)]]",
]
ENDINGS = [
    *[":"] * 12,
    *("-NEXT:", "-SAME:", "-NOT:", "-DAG:", "-LABEL:", "-EMPTY:", "-COUNT-2:", "{LITERAL}:", "-NOT{ LITERAL }:"),
    *("-COUNT-0:", "-COUNT-x:", "-COUNT-2 ", "-COUNT:", "-COUNT-2{X}:", "_NEXT:", "_FOO:", "-NOT-DAG:", "-LABEL-NOT:"),
    *(" :", "-FOO:", "{FOO}:", "-A:", "-A-NEXT:"),
]
FLAGS = [
    *[""] * 20,
    *("--check-prefixes=CHECK,CHECK-A", "--check-prefix CHECK-A", "--check-prefixes=CHECK,B --allow-unused-prefixes"),
    *("--check-prefixes=CHECK,CHECK", "--check-prefixes=CHECK,", "--check-prefix=COM", "--check-prefix=A.B", "extra"),
    *("--comment-prefixes=CHECK", "--implicit-check-not=zzz", "--check-prefix=B --implicit-check-not=zzz"),
    *("-DX=1", "-DX", "-D=1", "-D1X=1", "-D#N=1", "-D#%x,N=1", "-D X=1", "--check-prefx=CHECK", "-allow-unused-prefix"),
    "--strict-whitespace --match-full-lines",
]


def some(rng, parts, most):
    return "".join(rng.choices(parts, k=rng.randint(0, most)))


def piece(rng):
    regex, number = some(rng, REGEX_PARTS, 3), some(rng, NUMERIC_PARTS, 3)
    return rng.choice([f"{{{{{regex}}}}}", f"[[X:{regex}]]", f"[[#{number}]]", rng.choice(OTHER_PARTS)])


def any_syntax(rng):
    """Returns flags, directives and an input, of which FileCheck's parser may refuse any part."""
    lines = [
        f"// {rng.choice(['COM: ', 'x', *[''] * 20])}CHECK{rng.choice(ENDINGS)} "
        + "".join(piece(rng) for _ in range(rng.choice([0, 1, 1, 1, 1, 1, 2, 2, 3])))
        for _ in range(rng.choice([1, 1, 2]))
    ]
    return rng.choice(FLAGS), lines, "nothing\n"


def any_variables(rng):
    """The same, with directives that match as long as each variable has a value."""
    lines, output = [], ""
    for number in range(rng.randint(2, 6)):
        suffix = rng.choice(["", "", "-NOT", "-NOT", "-DAG", "-DAG", "-LABEL"])
        name = rng.choice(["A", "A", "$G", "#N"])
        variable = rng.choice([f"[[{name}]]", f"[[{name}:{'' if name == '#N' else '7'}]]"]) * (suffix != "-LABEL")
        lines.append(f"// CHECK{suffix}: line{number} {variable}")
        output += f"line{number} 7\n" * (suffix != "-NOT")
    return " ".join(rng.sample(["--enable-var-scope", "-DA=7", "-D#N=7", "", "", ""], 2)), lines, f"{output}end\n"


@pytest.mark.parametrize(("generate", "refusals"), [(any_syntax, {2}), (any_variables, {1, 2})])
def test_errors_are_what_filecheck_refuses(generate, refusals, tmp_path):
    filecheck, file, rng = llvm_tool("FileCheck"), tmp_path / "test.mlir", random.Random(16)
    wrong, verdicts = [], set()
    for _ in range(CASES):
        flags, lines, output = generate(rng)
        text = "".join(f"{line}\n" for line in [f"// RUN: mlir-opt %s | FileCheck %s {flags}", *lines])
        file.write_text(text)
        real = subprocess.run([filecheck, file, *shlex.split(flags)], input=output, text=True, capture_output=True)
        # These two errors end FileCheck with the code of a failed match.
        is_refused = real.returncode in refusals or any(
            map(real.stderr.__contains__, ("missing closing", "FileCheck:"))
        )
        errors = [one for one in reported(text) if one.severity == "error"]
        # An input that does not match hides whether a variable is defined.
        errors = [one for one in errors if 1 in refusals or one.code != "undefined-check-variable"]
        verdicts.add(is_refused)
        if is_refused != bool(errors):
            wrong.append(f"{text}{real.stderr.partition(chr(10))[0]}\n{[one.message for one in errors]}\n")
    assert not wrong, "\n".join(wrong)
    assert verdicts == {True, False}
