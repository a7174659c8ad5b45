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
from omp_acc_grammar.table import HOST_RELEASE, REMOVED, TABLES, Sections, dialect_of, host_sections, table_of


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


def _write_host(host: Sections, release: int, folder: Path) -> None:
    if release == HOST_RELEASE:
        _write(folder / "host.json", host | {"forms": form_rows(Formats(release))})
        (folder / "attributes.json").write_text(parse_table(), encoding="utf-8")
        return
    # A dialect whose ODS files are missing keeps its rows, and is only struck from `dialects`.
    changes: Sections = {}
    for key, rows in json.loads(json.dumps(host)).items():
        base = host_sections(HOST_RELEASE)[key]
        known = (name for name in base if key == "dialects" or dialect_of(name) in host["dialects"])
        changes[key] = {name: REMOVED for name in known if name not in rows}
        changes[key] |= {name: row for name, row in rows.items() if row != base.get(name)}
    _write(folder / f"host-{release}.json", changes)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m omp_acc_grammar.extract", description=__doc__)
    parser.add_argument("source", type=Path, help="an install prefix, a build folder, or a .toml file of changes")
    parser.add_argument(
        "--host", action="store_true", help="also write the host dialects, as far as the folder has them"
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
            _write_host(_extract(tree, tree.host_sources(), release), release, arguments.output)
    _write(arguments.output / f"llvm-{release}.json", own)
    for owner, part in table_of(own, release).opaque_parts():
        print(f"opaque in {owner}: {part}")


if __name__ == "__main__":
    main()
