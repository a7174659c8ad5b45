"""Makes changed LLVM trees: as ODS files that `llvm-tblgen` reads, or, much more cheaply, as edited tables."""

import json
import shutil
import subprocess

from omp_acc_grammar.extract.sections import sections_of
from omp_acc_grammar.extract.tree import HOST_SOURCES, VERIFIED_SOURCES, find_tree
from omp_acc_grammar.registry import registry_of_tree
from omp_acc_grammar.table import TABLES
from support.tools import llvm_tool

OMP_OPS = "include/mlir/Dialect/OpenMP/OpenMPOps.td"
OMP_CLAUSES = "include/mlir/Dialect/OpenMP/OpenMPClauses.td"


def copied_tree(folder, release=22, host=()):
    """Makes `folder` an install prefix with a release's ODS files of omp, acc and the `host` dialects."""
    tree = find_tree(llvm_tool("llvm-tblgen", release).parent)
    for file in tree.files([*VERIFIED_SOURCES, *(source for source in HOST_SOURCES if source[0] in host)]):
        copy = folder / "include" / file.relative_to(tree.include_folders[0])
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    (folder / "bin").mkdir()
    (folder / "bin/llvm-tblgen").symlink_to(tree.tblgen)
    return folder


def edit(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")


def with_renamed(old, new):
    """Returns the tables of 22 with an op, a field, a keyword or an enum case renamed wherever it appears."""
    text = (TABLES / "llvm-22.json").read_text(encoding="utf-8")
    assert f'"{old}"' in text
    return registry_of_tree(json.loads(text.replace(f'"{old}"', f'"{new}"')), "22.1.0")


def extracted(folder, version):
    """Returns the tables of a tree as if it had this version."""
    dumps = [(dialect, subprocess.check_output(command)) for dialect, command in find_tree(folder).commands()]
    return registry_of_tree(json.loads(json.dumps(sections_of(dumps, 22, for_user=True))), version)
