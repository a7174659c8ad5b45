"""Write the table of an LLVM install, from its ODS files."""

from __future__ import annotations

import argparse
import json
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from omp_acc_grammar.definitions import CHECKED_DIALECTS
from omp_acc_grammar.extract.formats import Formats
from omp_acc_grammar.extract.parse_table import parse_table
from omp_acc_grammar.extract.records import Records
from omp_acc_grammar.extract.rows import Row, attribute_row, form_rows, op_row
from omp_acc_grammar.table import TABLES

Sections = dict[str, dict[str, Row]]

_VERIFIED_SOURCES = [
    ("omp", "mlir/Dialect/OpenMP/OpenMPOps.td"),
    ("acc", "mlir/Dialect/OpenACC/OpenACCOps.td"),
]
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


def _extract(prefix: Path, sources: Sequence[tuple[str, str]], formats: Formats) -> Sections:
    sections: Sections = {"ops": {}, "attributes": {}, "types": {}}
    for dialect, file in sources:
        records = Records(prefix / "bin/llvm-tblgen", prefix / "include", file)
        for op in records.instances("Op", dialect):
            sections["ops"][records.name(op)] = op_row(records, op, formats)
        for attribute in records.instances("AttrDef", dialect) if dialect in CHECKED_DIALECTS else ():
            sections["attributes"][records.name(attribute)] = attribute_row(records, attribute, formats)
        for type_ in records.instances("TypeDef", dialect):
            sections["types"][records.name(type_)] = {}
    return sections


def _write(file: Path, sections: Sections) -> None:
    """One row a line, so that a diff of two tables names what changed."""

    def section(key: str) -> str:
        rows = (f'"{name}":{json.dumps(row, separators=(",", ":"))}' for name, row in sorted(sections[key].items()))
        return f'"{key}":{{\n' + ",\n".join(rows) + "\n}"

    file.write_text("{\n" + ",\n".join(map(section, sections)) + "\n}\n", encoding="utf-8")
    print(f"{file}: " + ", ".join(f"{len(rows)} {key}" for key, rows in sections.items()))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m omp_acc_grammar.extract", description=__doc__)
    parser.add_argument("prefix", type=Path, help="the folder that has bin/llvm-tblgen and include/mlir")
    parser.add_argument(
        "--host", action="store_true", help="also write what all releases share, which needs include/flang"
    )
    parser.add_argument("--output", type=Path, default=TABLES, help="the folder to write to")
    arguments = parser.parse_args()

    banner = subprocess.check_output([arguments.prefix / "bin/llvm-tblgen", "--version"], encoding="utf-8")
    release = int(re.findall(r"version (\d+)", banner)[0])
    formats = Formats(release)
    _write(arguments.output / f"llvm-{release}.json", _extract(arguments.prefix, _VERIFIED_SOURCES, formats))
    if arguments.host:
        host = _extract(arguments.prefix, _HOST_SOURCES, formats)
        _write(arguments.output / "host.json", host | {"forms": form_rows(formats)})
        (arguments.output / "attributes.json").write_text(parse_table(), encoding="utf-8")


if __name__ == "__main__":
    main()
