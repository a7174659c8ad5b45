"""How `omp-to-runtime` declares the runtime's functions for each target, and which targets it refuses."""

import re
import subprocess

import pytest

from lowering.to_runtime.helpers import BARRIER, function, loop, lower, refusal, region, valid
from support import running
from support.tools import llvm_tool

CONSTRUCTS = function(
    "\n".join(
        [
            region("omp.parallel num_threads(%n : i32) proc_bind(close)", region("omp.task")),
            region("omp.critical(@lock)"),
            region("omp.masked filter(%n : i32)"),
            region("omp.single"),
            region("omp.taskgroup"),
            "omp.taskwait\nomp.taskyield\nomp.barrier",
        ]
    ),
    "omp.critical.declare @lock hint(contended)\n",
)
SIGN, ZERO = " {llvm.signext}", " {llvm.zeroext}"
# The attributes of a signed parameter, of an unsigned one and of a result.
EXTENSIONS = {
    "x86_64-unknown-linux-gnu": ("", "", ""),
    "arm64-apple-macosx14.0.0": ("", "", ""),
    "powerpc64le-unknown-linux-gnu": (SIGN, ZERO, SIGN),
    "ppc64-ibm-aix": (SIGN, ZERO, SIGN),
    "s390x-ibm-linux": (SIGN, ZERO, SIGN),
    "sparcv9-sun-solaris2.11": (SIGN, ZERO, SIGN),
    "riscv64-unknown-linux-gnu": (SIGN, SIGN, SIGN),
    "loongarch64-unknown-linux-gnu": (SIGN, SIGN, SIGN),
    "mips64el-unknown-linux-gnuabi64": (SIGN, SIGN, ""),
}
NARROW = [
    "i386-unknown-linux-gnu", "i686-pc-windows-msvc", "x86_64-unknown-linux-gnux32", "arm-none-eabi",
    "armv7a-unknown-linux-gnueabihf", "thumbv8m.main-none-eabi", "arm64_32-apple-watchos", "aarch64-linux-gnu_ilp32",
    "powerpc-ibm-aix", "riscv32", "loongarch32", "mipsel-linux-gnu", "mipsisa32r6el-linux-gnu",
    "mips64-linux-gnuabin32", "sparc-sun-solaris", "wasm32-wasi", "hexagon", "avr",
]  # fmt: skip


def module(attributes, body=BARRIER):
    return f"module attributes {{{attributes}}} {{\n{body}}}\n"


def on(triple, body=BARRIER):
    return module(f'llvm.target_triple = "{triple}"', body)


def declarations(llvm_ir):
    """Maps each function of the runtime to the types and extensions of its result and parameters."""
    found = re.findall(r"(?m)^declare (.*)@(__kmpc\w+)(\(.*\))", llvm_ir)
    return {name: re.findall(r"\b(?:i[0-9]+|ptr|signext|zeroext)\b", head + rest) for head, name, rest in found}


@pytest.mark.parametrize("triple", EXTENSIONS)
def test_integers_are_extended_as_the_target_needs(triple):
    signed, unsigned, result = EXTENSIONS[triple]
    text = lower(on(triple, CONSTRUCTS)).text
    assert f"@__kmpc_critical_with_hint(!llvm.ptr, i32{signed}, !llvm.ptr, i32{unsigned})\n" in text
    assert f"@__kmpc_fork_call(!llvm.ptr, i32{signed}, !llvm.ptr, ...)\n" in text
    assert f"@__kmpc_global_thread_num(!llvm.ptr) -> {f'(i32{result})' if result else 'i32'}\n" in text


@pytest.mark.parametrize("triple", EXTENSIONS)
def test_the_declarations_are_those_of_mlir_translate(triple):
    source = on(triple, CONSTRUCTS)
    theirs = declarations(running.llvm_ir(source))
    assert len(theirs) > 10
    assert declarations(running.llvm_ir(lower(source).text)) == theirs


@pytest.mark.also_with_llvm
def test_the_declarations_of_an_earlier_run_are_used_again():
    source = on("riscv64", function("‸omp.taskwait\nomp.taskwait\n" + loop("omp.wsloop")))
    assert valid(lower(source).text).count("llvm.func @__kmpc_omp_taskwait(") == 1


def test_a_nested_module_has_the_target_of_the_one_around_it():
    assert SIGN in lower(on("riscv64", f"module {{\n{BARRIER}}}\n")).text


@pytest.mark.parametrize("triple", NARROW)
def test_a_triple_with_narrow_pointers_is_refused(triple):
    assert "`llvm.target_triple` says that its pointers are not 64 bits wide" in refusal(on(triple))[1]


def test_llvm_agrees_on_which_triples_have_narrow_pointers():
    def is_narrow(triple):
        command = [llvm_tool("opt"), "-S", f"-mtriple={triple}"]
        done = subprocess.run(command, input=b"", capture_output=True, check=True)
        return re.search(rb"-p:(?:16|32):", done.stdout) is not None

    assert [triple for triple in [*NARROW, *EXTENSIONS] if is_narrow(triple)] == NARROW


@pytest.mark.parametrize(
    "source",
    [
        module('llvm.data_layout = "p:WIDTH:64-p270:32:32"'),
        module("dlti.dl_spec = #dlti.dl_spec<!llvm.ptr<270> = dense<32> : vector<4xi64>, !llvm.ptr = dense<WIDTH> : vector<4xi64>>"),
        module("dlti.dl_spec = #dlti.dl_spec<#dlti.dl_entry<!llvm.ptr<0>, dense<[WIDTH, 64, 64]> : vector<3xi64>>>"),
        "!p = !llvm.ptr\n#entry = #dlti.dl_entry<!p, dense<WIDTH> : vector<4xi64>>\n#spec = #dlti.dl_spec<#entry>\n" + module("dlti.dl_spec = #spec"),
    ],
)  # fmt: skip
@pytest.mark.also_with_llvm
def test_a_layout_is_refused_only_if_its_default_pointer_is_narrow(source):
    assert "not 64 bits wide" in refusal(source.replace("WIDTH", "32"))[1]
    assert "@__kmpc_barrier" in valid(source.replace("WIDTH", "64"))
