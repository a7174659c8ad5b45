"""Applies a fix, and checks the result with our verifier and with LLVM's."""

from textwrap import dedent

from omp_acc_lsp.text.spans import apply_edits
from support import llvm
from support.marks import findings

END = "{\n  omp.terminator\n}"


def function(body, parameters="%x: !llvm.ptr, %n: i32, %c: i1", before=""):
    inside = "".join(f"  {line}\n" for line in dedent(body).strip("\n").splitlines())
    return f"{dedent(before).strip()}\nfunc.func @f({parameters}) {{\n{inside}  return\n}}\n".lstrip()


def fixes_of(text, release=22):
    return [fix for diagnostic in findings(text, release) for fix in diagnostic.fixes]


def titles(text, release=22):
    return [fix.title for fix in fixes_of(text, release)]


def applied(text, title, *, safe=False, release=22):
    """Returns the text after the first fix whose title starts with `title`."""
    fix = next((fix for fix in fixes_of(text, release) if fix.title.startswith(title)), None)
    assert fix, [(found.message, [fix.title for fix in found.fixes]) for found in findings(text, release)]
    assert fix.is_safe == safe
    return apply_edits(text, fix.edits)


def check_valid(text, release=22):
    assert [found.message for found in findings(text, release) if found.severity == "error"] == [], text
    llvm.assert_verifier("accepts", text, release=release)
    return text


def fixed(text, title, *, safe=False, release=22):
    """Applies the fix, and asserts that it leaves no error and adds no warning."""
    before = findings(text, release)
    result = check_valid(applied(text, title, safe=safe, release=release), release)
    untouched = {found.code for found in before if not any(fix.title.startswith(title) for fix in found.fixes)}
    assert [f.message for f in findings(result, release) if f.severity == "warning" and f.code not in untouched] == []
    return result


def generic(text, release=22):
    return llvm.generic_form(text, release)
