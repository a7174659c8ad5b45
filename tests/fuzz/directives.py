"""A directive is refused with a place and a short reason, or becomes ops without errors."""

import re

from fuzz.analyses import check_spans
from fuzz.rewrites import errors_in
from fuzz.texts import modules
from omp_acc_grammar.registry import bundled
from omp_acc_lsp.analysis.document import Analysis
from omp_acc_lsp.lowering.emitter.expansion import expansion_at
from omp_acc_lsp.lowering.emitter.frontend import vocabulary as words
from omp_acc_lsp.lowering.emitter.frontend.directive import DirectiveError
from omp_acc_lsp.lowering.emitter.whole_module import module_for
from omp_acc_lsp.text.spans import apply_edits

_NAMES = ("a", "b", "n", "m", "trips", "c1", "%a", "%0", "%arg0", "%1#1")
_NUMBERS = ("0", "1", "2", "3", "-1", "007", "0x10", "4_8", "2147483648", "9223372036854775807", ".true.", "false")
_OPERATORS = ("+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "<", "==", "/=", "&&", ".or.", ".eqv.")
_LABELS = ("readonly", "zero", "force", "num", "dim", "static", "length", "devnum: 1", "queues", "always")
_SNIPPETS = (*"()[]:,*%&!\\\n\r\t\x00é😀²İ", "/*", "//", " &\n!$acc& ", " \\\n", "(" * 200, "9" * 5000, "-" * 300)
_LONGEST_MESSAGE = 600


def _expression(random, is_fortran, depth=0):
    def inner():
        return _expression(random, is_fortran, depth + 1)

    match random.randrange(9 if depth < 3 else 4):
        case 0 | 1:
            return random.choice(_NUMBERS)
        case 2 | 3:
            return random.choice(_NAMES)
        case 4:
            return _variable(random, is_fortran, depth + 1)
        case 5:
            return f"{random.choice(['-', '!', '.not. ', ''])}({inner()})"
        case 6:
            return f"{random.choice(['min', 'max', 'mod', 'size'])}({inner()}, {inner()})"
    return f"{inner()} {random.choice(_OPERATORS)} {inner()}"


def _variable(random, is_fortran, depth=0):
    def subscript():
        bounds = [random.choice(["", _expression(random, is_fortran, depth + 1)]) for _ in range(2)]
        return random.choice([":".join(bounds), _expression(random, is_fortran, depth + 1)])

    def part(name):
        subscripts = [subscript() for _ in range(random.choice([0, 0, 1, 1, 2]))]
        if is_fortran and subscripts:
            return f"{name}({', '.join(subscripts)})"
        return name + "".join(f"[{each}]" for each in subscripts)

    fields = [part(random.choice("xy")) for _ in range(random.choice([0, 0, 0, 1, 2]))]
    return ("%" if is_fortran else random.choice([".", "->"])).join([part(random.choice(_NAMES)), *fields])


def _clause(random, name, is_fortran):
    keyword = random.choice(words.CLAUSES[name])
    argument = _variable if words.lists_variables(keyword, name) else _expression
    arguments = ", ".join(argument(random, is_fortran) for _ in range(random.choice([1, 1, 1, 2, 3])))
    if keyword == "reduction":
        return f"reduction({random.choice(list(words.REDUCTIONS))}: {arguments})"
    if keyword in ("device_type", "default"):
        return f"{keyword}({random.choice([*words.DEVICE_TYPES, 'none', 'present'])})"
    if keyword in (*words.MODES, "finalize", "if_present") or (argument is _expression and random.random() < 0.2):
        return keyword
    return f"{keyword}({f'{random.choice(_LABELS)}: ' * (random.random() < 0.1)}{arguments})"


def mistyped(directive, random):
    start = random.randint(0, len(directive))
    return directive[:start] + random.choice(["", *_SNIPPETS]) + directive[start + random.choice([0, 1, 5]) :]


def any_directive(random):
    name, is_fortran = random.choice(list(words.CLAUSES)), random.random() < 0.5
    clauses = [_clause(random, name, is_fortran) for _ in range(random.choice([1, 1, 2, 3, 5]))]
    directive = " ".join(["!$acc" if is_fortran else "#pragma acc", name, *clauses])
    return mistyped(directive, random) if random.random() < 0.2 else directive


def _check_expansion(directive, release, random):
    """Expands the directive in a comment on a random line of a random module, using that module's values."""
    lines = (module := random.choice(modules())).split("\n")
    row = random.randrange(len(lines))
    values = re.findall(r"%[\w$]+", "\n".join(lines[max(row - 10, 0) : row])) or ["%0"]
    comment = re.sub(r"(?<![\w%$])%?\b[abnm]\b|%\w\w+", lambda _: random.choice(values), directive)
    lines.insert(row, "// " + comment.replace("\r", "").replace("\n", "\n// "))
    analysis = Analysis(text := "\n".join(lines), release)
    expansion = expansion_at(analysis.snapshot, analysis.buffer, analysis.buffer.line_span(row).start)
    if expansion and expansion.edits and not errors_in(module, release):
        found = errors_in(apply_edits(text, expansion.edits), release)
        assert not found, f"the expansion leaves {found} on line {row + 1} of\n{text}"


def check_directive(directive, random):
    release = random.choice([20, 21, 22])
    try:
        module = module_for(directive, bundled(release))
    except DirectiveError as error:
        check_spans(error.span, directive)
        assert 0 < len(str(error)) <= _LONGEST_MESSAGE  # noqa: PT017
        return
    assert not (found := errors_in(module, release)), f"the module has {found}"
    for _ in range(3):
        _check_expansion(directive, release, random)
