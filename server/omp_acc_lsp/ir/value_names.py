"""The names that a new value may not have because of the module around it."""

from __future__ import annotations

import re

from omp_acc_lsp.ir.module import Module
from omp_acc_lsp.syntax.tokens import SUFFIX

VALUE_NAME = re.compile(rf"%{SUFFIX}")


def module_values(module: Module) -> frozenset[str]:
    """Returns the names defined directly in `module` or in one around it. No function may define them again."""
    # The ops that define them are all in the first unit.
    names = frozenset(result.name for unit in module.units[:1] for op in unit.roots for result in op.results)
    return names | module_values(module.parent) if module.parent else names


def names_inside(module: Module) -> frozenset[str]:
    """Returns the names of values at any depth, none of which a new value directly in `module` may have."""
    names = frozenset(name for op in module.ops for name in VALUE_NAME.findall(op.segment.text))
    return names.union(*map(names_inside, module.children))
