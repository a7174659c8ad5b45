"""Reads the command line and starts a command."""

from __future__ import annotations

import argparse
import gc
import os
from collections.abc import Sequence
from pathlib import Path

from omp_acc_lsp import __version__
from omp_acc_lsp.analysis.document import RELEASE_CHOICES
from omp_acc_lsp.analysis.reporting.settings import TOOLCHAIN
from omp_acc_lsp.cli.exit_codes import print_error
from omp_acc_lsp.cli.signals import exit_on_signals
from omp_acc_lsp.cli.streams import standard_streams


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a number from 1, not {text!r}")
    return int(text)


def _folder(text: str) -> Path:
    if not (text and os.path.isdir(text)):  # noqa: PTH112 - unlike `Path.is_dir`, this never raises
        raise argparse.ArgumentTypeError(f"expected a folder, not {text!r}")
    return Path(text).absolute()


def _parser() -> argparse.ArgumentParser:
    # These have no default, because a subcommand's default would override a flag given before the subcommand.
    release = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    release.add_argument(
        "--llvm",
        choices=(*RELEASE_CHOICES, TOOLCHAIN),
        help="the LLVM release whose syntax and rules apply; toolchain uses the ODS files of --toolchain "
        "(default: from .omp-acc-lsp.toml, or else auto)",
    )
    release.add_argument(
        "--toolchain",
        type=_folder,
        metavar="DIR",
        help="an install prefix or a build folder of LLVM, which is searched for tools before PATH",
    )

    parser = argparse.ArgumentParser(
        prog="omp-acc-lsp",
        parents=[release],
        description="A language server for MLIR's omp and acc dialects, and for the FIR, HLFIR and core dialects "
        "around them. It also reads pass dumps and lit tests, and needs no LLVM. With no command, it serves LSP on "
        "standard input and output.",
        epilog="Run omp-acc-lsp COMMAND --help for the options of a command.",
    )
    parser.add_argument("--version", action="version", version=f"omp-acc-lsp {__version__}")
    parser.add_argument("--stdio", action="store_true", help="serve LSP on standard input and output (the default)")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    check = commands.add_parser(
        "check",
        parents=[release],
        help="report faults in modules, lit tests and pass dumps",
        description="Reports the errors and warnings in modules, lit tests and pass dumps. Exits with 1 if there is an "
        "error, and with 2 if a file or its settings cannot be read.",
    )
    check.add_argument(
        "paths",
        nargs="+",
        metavar="PATH",
        help="a file, a folder of MLIR files and Fortran tests, or - for standard input",
    )
    check.add_argument(
        "--format",
        choices=["text", "json", "github", "sarif"],
        default="text",
        help="the output format (default: text)",
    )
    check.add_argument(
        "--color", choices=["auto", "always", "never"], default="auto", help="when to use colour (default: auto)"
    )
    check.add_argument("--strict", action="store_true", help="exit with 1 for a warning too")
    check.add_argument("--fix", action="store_true", help="apply the safe fixes in place; for -, print the result")
    check.add_argument(
        "--unsafe-fixes", action="store_true", help="with --fix, also apply the fixes that change what the program does"
    )
    check.add_argument(
        "--with-toolchain", action="store_true", help="also have your mlir-opt or fir-opt verify each file"
    )
    check.add_argument(
        "--jobs", type=_positive, metavar="N", help="the number of processes (default: depends on the input size)"
    )

    lower = commands.add_parser("lower", parents=[release], help="print a module after bundled passes")
    lower.add_argument("file", nargs="?", metavar="FILE", help="a file, or - for standard input")
    lower.add_argument("--pass", dest="passes", action="append", metavar="NAME", help="a pass to run; may be repeated")
    lower.add_argument("--diff", action="store_true", help="print only what changes, as a unified diff")
    lower.add_argument(
        "--with-toolchain",
        action="store_true",
        help="have your tco convert FIR before omp-to-runtime; --toolchain DIR implies this",
    )
    lower.add_argument("--list", action="store_true", help="list the bundled passes")

    emit = commands.add_parser("emit", parents=[release], help="print a module for an OpenACC directive")
    emit.add_argument(
        "directive", metavar="DIRECTIVE", help="a directive in C or Fortran syntax, such as 'data copy(a[:n])'"
    )

    dump_help = "a dump, a folder of --mlir-print-ir-tree-dir, or - for standard input"
    history = commands.add_parser(
        "history",
        parents=[release],
        help="list the passes in a dump that changed something",
        description="Reads the output of --mlir-print-ir-after-all and the like. Exits with 2 if it cannot.",
    )
    history.add_argument("file", metavar="DUMP", help=dump_help)
    history.add_argument("--symbol", metavar="NAME", help="only this symbol, also after a pass has renamed it")
    history.add_argument("--op", metavar="NAME", help="only the passes that add, remove or modify such an op")
    history.add_argument("--diff", action="store_true", help="show each change, without renumbering and locations")
    history.add_argument("--format", choices=["text", "json"], default="text", help="the output format (default: text)")
    history.add_argument(
        "--color", choices=["auto", "always", "never"], default="auto", help="when to use colour (default: auto)"
    )

    extract = commands.add_parser("extract", parents=[release], help="print a module with one symbol and all it needs")
    extract.add_argument("file", metavar="FILE", help=f"a module, {dump_help}")
    extract.add_argument("--symbol", metavar="NAME", required=True, help="a function or another symbol, without @")
    point = extract.add_mutually_exclusive_group()
    point.add_argument("--after", metavar="PASS", help="in a dump, take what this pass's last run left")
    point.add_argument("--before", metavar="PASS", help="in a dump, take what this pass's last run was given")
    point.add_argument("--line", type=_positive, metavar="N", help="in a dump, take the symbol as it is at this line")

    transfers = commands.add_parser(
        "transfers", parents=[release], help="list what each construct moves between host and device"
    )
    transfers.add_argument("file", metavar="FILE", help="a module, or - for standard input")
    transfers.add_argument("--symbol", metavar="NAME", help="only this function, without @")
    transfers.add_argument(
        "--format", choices=["text", "json"], default="text", help="the output format (default: text)"
    )

    update = commands.add_parser(
        "update-checks",
        parents=[release],
        help="run lit tests, and write or refresh their CHECK lines",
        description="Runs each test's RUN lines with your LLVM tools. A file is written only if FileCheck passes the "
        "result. Exits with 1 if a test cannot be updated, and with 2 if a file cannot be read or written.",
    )
    update.add_argument("files", nargs="+", metavar="FILE", help="a lit test in MLIR or Fortran")
    update.add_argument("--diff", action="store_true", help="print the changes as a unified diff, and write nothing")
    update.add_argument(
        "--all", action="store_true", help="check every line, not only omp and acc ops and their inputs"
    )

    commands.add_parser(
        "doctor",
        parents=[release],
        help="show the version, the settings in force and the LLVM tools found",
        description="Shows the settings of the current folder. Exits with 2 if they cannot be read.",
    )
    return parser


def _run(arguments: argparse.Namespace) -> int:
    release = getattr(arguments, "llvm", None)
    if arguments.command is None:
        from omp_acc_lsp.lsp.server.startup import serve

        return serve(release, getattr(arguments, "toolchain", None))
    exit_on_signals()
    if arguments.command == "doctor":
        from omp_acc_lsp.cli.doctor import doctor

        return doctor(release, getattr(arguments, "toolchain", None))
    if release == TOOLCHAIN:
        from omp_acc_lsp.cli.own_tables import tables_of

        release, error = tables_of(arguments.toolchain)
        if error:
            print_error(error)
    if arguments.command == "emit":
        from omp_acc_lsp.cli.emit import emit

        return emit(arguments.directive, release)
    if arguments.command == "update-checks":
        from omp_acc_lsp.cli.update_checks import update_files

        folder = getattr(arguments, "toolchain", None)
        return update_files(arguments.files, release, folder, as_diff=arguments.diff, checks_all=arguments.all)
    if arguments.command == "history":
        from omp_acc_lsp.cli.dumps.history import Query, history

        query = Query(arguments.symbol, arguments.op, arguments.diff)
        return history(arguments.file, release, query, arguments.format, arguments.color)
    if arguments.command == "extract":
        from omp_acc_lsp.cli.dumps.extract import Point, extract

        point = Point(arguments.after, arguments.before, arguments.line)
        return extract(arguments.file, release, arguments.symbol, point)
    if arguments.command == "transfers":
        from omp_acc_lsp.cli.transfers import transfers

        return transfers(arguments.file, release, arguments.symbol, arguments.format)
    if arguments.command == "check":
        from omp_acc_lsp.cli.check import Options, check

        options = Options(
            release,
            arguments.format,
            arguments.color,
            arguments.strict,
            arguments.fix,
            arguments.jobs,
            arguments.unsafe_fixes,
            arguments.with_toolchain,
            getattr(arguments, "toolchain", None),
        )
        return check(arguments.paths, options)
    from omp_acc_lsp.cli.lower import list_passes, lower

    if arguments.list:
        return list_passes()
    return lower(
        arguments.file,
        release,
        arguments.passes,
        as_diff=arguments.diff,
        with_toolchain=arguments.with_toolchain,
        folder=getattr(arguments, "toolchain", None),
    )


def _arguments(argv: Sequence[str] | None) -> argparse.Namespace:
    parser = _parser()
    arguments = parser.parse_args(argv)
    if arguments.command == "lower" and not (arguments.list or (arguments.file and arguments.passes)):
        parser.error("lower needs a FILE and a --pass, or --list")
    if arguments.command == "check" and arguments.unsafe_fixes and not arguments.fix:
        parser.error("--unsafe-fixes needs --fix")
    # The server may be told the folder by the editor.
    if arguments.command and getattr(arguments, "llvm", None) == TOOLCHAIN and "toolchain" not in arguments:
        parser.error("--llvm toolchain needs --toolchain DIR")
    return arguments


def main(argv: Sequence[str] | None = None) -> int:
    # An analysis is a great many objects that all stay alive, and the default thresholds scan them again and again.
    gc.set_threshold(200_000, 20, 20)
    try:
        with standard_streams():
            status = _run(_arguments(argv))
    except KeyboardInterrupt:
        return 130
    gc.freeze()  # otherwise the collector scans every object again at exit
    return status
