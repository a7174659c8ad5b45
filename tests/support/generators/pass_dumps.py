"""Writes small dumps, laid out as MLIR's printer does."""

from textwrap import indent

from omp_acc_lsp.analysis.dumps.dump import Dump
from omp_acc_lsp.analysis.reporting.settings import Settings

PRIVATIZER = "omp.private {type = private} @p : i32"
BARRIER, FLUSH = "omp.barrier", "omp.flush"
PRIVATE = "omp.parallel private(@p %arg0 -> %arg1 : !llvm.ptr) {\n  omp.terminator\n}"
FAULT = "omp.section {\n  omp.terminator\n}"  # it must be in `omp.sections`


def function(*ops, name="f"):
    return f"func.func @{name}(%arg0: !llvm.ptr) {{\n" + indent("\n".join([*ops, "return"]), "  ") + "\n}"


def module(*ops, head="module"):
    return f"{head} {{\n" + indent("\n".join(ops), "  ") + "\n}"


def after(flag, ir, *, on=None, when="After", failed=False):
    anchor = f" ('func.func' operation: @{on})" if on else ""
    return f"// -----// IR Dump {when} {flag.title()}{' Failed' * failed} ({flag}){anchor} //----- //\n{ir}\n\n"


def before(flag, ir, **options):
    return after(flag, ir, when="Before", **options)


def steps(text):
    dump = Dump(text, Settings())
    return [dump.step(section.index) for section in dump.sections]


def changes(text):
    return [(one.pass_name, one.symbol, one.summary()) for step in steps(text) for one in step.changes]


def diagnostics(text):
    """Asks for the last section first, since an editor may ask in any order."""
    dump = Dump(text, Settings())
    return sorted(found for section in reversed(dump.sections) for found in dump.diagnostics(section.index))
