"""Keeps the emitter from writing an op that the user's own LLVM tree has changed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from omp_acc_grammar.registry import Registry
from omp_acc_lsp.lowering.emitter.frontend.directive import Directive, DirectiveError
from omp_acc_lsp.text.phrases import quoted


@contextmanager
def refusing_changed_ops(directive: Directive, registry: Registry, *outputs: Sequence[str]) -> Iterator[None]:
    """Raises `DirectiveError` if the code inside needs a changed op. That code adds lines to `outputs`."""
    differences = registry.differences
    if differences is None:
        yield
        return
    try:
        yield
    except LookupError:
        raise DirectiveError(directive.span, "this needs an op that is not in your LLVM as we know it") from None
    changed = {*differences.removed_ops, *differences.redefined_ops, *differences.lost_fields}
    for name, added in differences.added_fields.items():
        op = registry.table.ops[name]
        required = [group.name for group in op.operands.values() if group.arity == "one"]
        required += [slot.name for slot in op.attributes.values() if slot.required]
        if not added.isdisjoint(required):
            changed.add(name)
    for name in re.findall(r"\bacc\.[\w.]+", "\n".join(line for lines in outputs for line in lines)):
        if name in changed:
            raise DirectiveError(directive.span, f"this needs {quoted(name)}, which your LLVM has changed")
