"""Shows what a pass changed, without the noise of renumbered values, moved locations and renumbered aliases."""

from __future__ import annotations

from collections.abc import Iterable

from omp_acc_lsp.dumps.contents import NAMES
from omp_acc_lsp.dumps.matching import Alignment, Name, aligned
from omp_acc_lsp.dumps.states import Change, State
from omp_acc_lsp.text.differences import hunks_between


def compared(before: State | None, after: State | None) -> tuple[str, str]:
    """Returns two texts that differ only where the IR does. Values have the names that they have in `after`."""
    if before is None or after is None:
        return (f"{before.content.readable}\n" if before else "", f"{after.content.readable}\n" if after else "")
    alignment = aligned(before.content, after.content)
    old, new = alignment.old, alignment.new
    spellings = _new_spellings(alignment)
    left, right = before.content.readable.split("\n"), after.content.readable.split("\n")
    # A tool prints IR that fails verification in generic form. Only the names of the ops can be compared then.
    is_other_form = before.content.is_generic != after.content.is_generic
    for line, names in enumerate(old.names):
        renamed = [spellings[name] for name in names]
        left[line] = _respelled(left[line], renamed)
        if (other := alignment.pairs.get(line)) is None:
            continue
        whole = _respelled(old.texts[line], renamed)
        if is_other_form or whole.lstrip() == new.texts[other].lstrip():
            left[line] = right[other]
        elif left[line] == right[other]:  # the difference is in the value of an alias
            left[line], right[other] = whole, new.texts[other]
    return "\n".join([*left, ""]), "\n".join([*right, ""])


def _new_spellings(alignment: Alignment) -> dict[Name, str]:
    """Names each old value as its counterpart is named. One that has none gets a name that the new state lacks."""
    old, new = alignment.old, alignment.new
    spellings: dict[Name, str] = {}
    for line, other in alignment.pairs.items():
        defined = ([name for name in side.names[at] if name.line == at] for side, at in ((old, line), (new, other)))
        spellings.update((name, twin.spelling) for name, twin in zip(*defined, strict=False))
    taken = {name.spelling for names in new.names for name in names}
    for name in (name for names in old.names for name in names if name not in spellings):
        sigil, suffix = name.spelling[0], name.spelling[1:]
        spellings[name] = f"{sigil}old_{suffix}" if name.spelling in taken else name.spelling
    return spellings


def _respelled(line: str, spellings: Iterable[str]) -> str:
    remaining = iter(spellings)
    return NAMES.sub(lambda match: match[0] if match[0][0] == '"' else next(remaining, match[0]), line)


def unified(change: Change) -> str:
    """Returns the hunks of a unified diff. Their lines count from the first of the op."""
    return hunks_between(*compared(change.before, change.after))
