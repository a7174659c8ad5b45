"""Write the table of an LLVM install or build folder from its ODS files, or derive one from a file of changes."""

from __future__ import annotations

import argparse
import json
import subprocess
from pathlib import Path

from omp_acc_grammar.extract.changes import derived_sections
from omp_acc_grammar.extract.formats import Formats
from omp_acc_grammar.extract.parse_table import parse_table
from omp_acc_grammar.extract.rows import form_rows
from omp_acc_grammar.extract.sections import sections_of
from omp_acc_grammar.extract.tree import VERIFIED_SOURCES, OdsTree, Sources, TreeNotFoundError, find_tree, version_in
from omp_acc_grammar.table import TABLES, Sections, table_of

_HOST_SOURCES = [
    ("builtin", "mlir/IR/BuiltinOps.td"),
    ("func", "mlir/Dialect/Func/IR/FuncOps.td"),
    ("arith", "mlir/Dialect/Arith/IR/ArithOps.td"),
    ("math", "mlir/Dialect/Math/IR/MathOps.td"),
    ("llvm", "mlir/Dialect/LLVMIR/LLVMOps.td"),
    ("llvm", "mlir/Dialect/LLVMIR/LLVMTypes.td"),
    ("memref", "mlir/Dialect/MemRef/IR/MemRefOps.td"),
    ("scf", "mlir/Dialect/SCF/IR/SCFOps.td"),
    ("cf", "mlir/Dialect/ControlFlow/IR/ControlFlowOps.td"),
    ("fir", "flang/Optimizer/Dialect/FIROps.td"),
    ("hlfir", "flang/Optimizer/HLFIR/HLFIROps.td"),
]


def _extract(tree: OdsTree, sources: Sources, release: int) -> Sections:
    dumps = ((dialect, subprocess.check_output(command)) for dialect, command in tree.commands(sources))
    return sections_of(dumps, release)


def _write(file: Path, sections: Sections) -> None:
    """Writes one row on each line, so that a diff of two tables names what changed."""

    def section(key: str) -> str:
        rows = (f'"{name}":{json.dumps(row, separators=(",", ":"))}' for name, row in sorted(sections[key].items()))
        return f'"{key}":{{\n' + ",\n".join(rows) + "\n}"

    file.write_text("{\n" + ",\n".join(map(section, sections)) + "\n}\n", encoding="utf-8")
    print(f"{file}: " + ", ".join(f"{len(rows)} {key}" for key, rows in sections.items()))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m omp_acc_grammar.extract", description=__doc__)
    parser.add_argument("source", type=Path, help="an install prefix, a build folder, or a .toml file of changes")
    parser.add_argument(
        "--host", action="store_true", help="also write what all releases share, which needs include/flang"
    )
    parser.add_argument("--output", type=Path, default=TABLES, help="the folder to write to")
    arguments = parser.parse_args()

    if arguments.source.suffix == ".toml":
        release, own, host = derived_sections(arguments.source)
        _write(arguments.output / f"host-{release}.json", host)
    else:
        try:
            tree = find_tree(arguments.source)
        except TreeNotFoundError as error:
            parser.error(str(error))
        banner = subprocess.check_output(tree.version_command(), encoding="utf-8")
        version = version_in(banner) or parser.error(f"{tree.tblgen} does not state its version")
        release = int(version.partition(".")[0])
        own = _extract(tree, VERIFIED_SOURCES, release)
        if arguments.host:
            host = _extract(tree, _HOST_SOURCES, release)
            _write(arguments.output / "host.json", host | {"forms": form_rows(Formats(release))})
            (arguments.output / "attributes.json").write_text(parse_table(), encoding="utf-8")
    _write(arguments.output / f"llvm-{release}.json", own)
    for owner, part in table_of(own, release).opaque_parts():
        print(f"opaque in {owner}: {part}")


if __name__ == "__main__":
    main()
