"""Chooses the lines of an output that are worth a check."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from omp_acc_lsp.toolchain.update_checks.output import Line, Output, Section
from omp_acc_lsp.toolchain.update_checks.sources import Source

_DECLARES = ("hlfir.declare", "fir.declare")
_ATTRIBUTE = re.compile(r"[{ ](?:omp|acc)\.(?!var_name)\w+(?: =|[,}])")
_SYMBOL = re.compile(r"@([\w$.-]+)")
_RUNTIME_GLOBAL = re.compile(r"@(\.offload_(?:sizes|maptypes)|\w+_kernel_environment)(?![\w.])")
_NOISE = re.compile(r"source_filename = |target (?:datalayout|triple) = |attributes #|!llvm\.(?:ident|module\.flags) ")
# In LLVM IR, constructs have become calls of the runtime, atomic instructions, and hints for loops.
_LOWERED = re.compile(
    r"@(?:__kmpc_|__tgt_|omp_|__atomic|llvm\.assume)|\b(?:atomicrmw|cmpxchg|fence|atomic)\b"
    r"|!(?:llvm\.loop|nontemporal)\b|^br i1 |^%\.?omp\S* = alloca "
)
# These blocks hold what a privatizer or a reduction does.
_CLAUSE_BLOCK = re.compile(r"(?:omp\.(?:private|reduction|copy)|reduce\.|omp_loop\.linear|\.omp\.)[\w.]*:$")


def is_construct(line: Line, output: Output) -> bool:
    """Returns whether a line is an omp or acc op, has such an attribute, or is what one was lowered to."""
    if line.is_module:
        return "omp.requires" in line.code and "clause_requires none" not in line.code
    if output.is_llvm_ir:
        return line.parent is not None and bool(_LOWERED.search(line.code))
    return line.op.startswith(("omp.", "acc.")) or bool(_ATTRIBUTE.search(line.code))


def is_bare(line: Line) -> bool:
    """Returns whether a line only closes or opens regions, and so cannot be told from many others."""
    return line.closes is not None and not re.search(r"[a-z]", line.code.partition(" : ")[0])


def everything(output: Output, sections: Iterable[Section]) -> set[int]:
    lines = ((number, output.lines[number]) for section in sections for number in section.lines)
    return {
        number
        for number, line in lines
        if line.code and not _NOISE.match(line.code) and (not line.is_module or is_construct(line, output))
    }


def selected(output: Output, sections: Iterable[Section]) -> set[int]:
    """Returns the constructs and their declarations."""
    chosen: set[int] = set()
    for section in sections:
        is_declaration = section.name and output.lines[section.head].op.startswith(("omp.", "acc."))
        chosen.update(everything(output, [section]) if is_declaration else _seeds(output, section))
    return chosen


def has_lost_constructs(output: Output, section: Section, source: Source) -> bool:
    """Returns whether a pass has erased or replaced a construct. Only a check of every line can show its absence."""
    printed = Counter(line.op for number in section.lines if (line := output.lines[number]).closes is None)
    is_missing = not output.is_llvm_ir and bool(Counter(source.ops) - printed)
    return is_missing or (source.has_constructs and not _seeds(output, section))


def with_inputs(output: Output, lines: Iterable[int], checked: set[int]) -> set[int]:
    """Returns the lines with those that feed or enclose them, as far as they have no check yet."""
    chosen = set(lines) - checked
    pending = list(chosen)
    while pending:
        needed = set(_needed_by(output, output.lines[pending.pop()])) - chosen - checked
        chosen |= needed
        pending += needed
    return chosen


def declarations(output: Output, sections: Iterable[Section]) -> set[Section]:
    """Returns the omp and acc declarations that some sections use, and the functions that are outlined from them."""
    heads = {section.name: section for section in output.sections if section.name}
    found, pending = set[Section](), list(sections)
    while pending:
        for number in pending.pop().lines:
            for name in _SYMBOL.findall(output.lines[number].code):
                used = heads.get(name)
                if used and used not in found and ("omp" in name if used.is_function else _seeds(output, used)):
                    found.add(used)
                    pending.append(used)
    return found


def _seeds(output: Output, section: Section) -> list[int]:
    seeds, is_in_clause = [], False
    for number in section.lines:
        line = output.lines[number]
        if output.is_llvm_ir and line.code.endswith(":"):
            is_in_clause = bool(_CLAUSE_BLOCK.match(line.code))
        elif line.is_message or is_construct(line, output) or (is_in_clause and line.op not in ("", "br", "define")):
            seeds.append(number)
        elif line.op in _DECLARES and len(line.mentions) > 1:
            # This is the variable as the construct's region knows it.
            source = output.lines[line.mentions[1].value.line]
            owner = output.lines[source.parent] if source.code.startswith("^") and source.parent else source
            seeds += [number] if owner.op.startswith(("omp.", "acc.")) else []
    return seeds


def _needed_by(output: Output, line: Line) -> Iterator[int]:
    if line.is_module:
        return
    yield from (one for one in (line.parent, line.closes) if one is not None)
    # Beyond its variable, a declaration has only the long computation of its shape.
    for _, _, value in line.mentions[:2] if line.op in _DECLARES else line.mentions:
        if output.is_llvm_ir and (value.token[0] == "#" or output.lines[value.line].code.endswith(":")):
            continue  # a group of attributes, or a block
        yield value.line
        # The runtime takes most of its arguments through memory.
        if output.is_llvm_ir and output.lines[value.line].op in ("alloca", "getelementptr"):
            users = (mention.line for mention in value.mentions)
            yield from (user for user in users if output.lines[user].op in ("store", "getelementptr"))
    if output.is_llvm_ir and (used := _RUNTIME_GLOBAL.findall(line.code)):
        heads = (section.head for section in output.sections)
        yield from (head for head in heads if output.lines[head].code.partition(" ")[0][1:] in used)
