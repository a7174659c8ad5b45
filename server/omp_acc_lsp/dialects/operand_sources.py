"""The operand groups that take only the results of certain ops."""

from __future__ import annotations

from omp_acc_grammar.behaviours import Verifies
from omp_acc_grammar.registry import Registry
from omp_acc_lsp.dialects.acc.constructs import DATA_SOURCES, PRIVATIZING
from omp_acc_lsp.dialects.omp.maps import MAP_GROUPS


def required_sources(op_name: str, group: str, registry: Registry) -> tuple[str, ...]:
    """Returns the ops whose results a group takes, or nothing if it takes any value."""
    if group == "map_vars" or (group in MAP_GROUPS and registry.holds(Verifies.DEVICE_ADDRESSES_ARE_MAPS)):
        return ("omp.map.info",)
    if group in PRIVATIZING and registry.holds(Verifies.PRIVATE_OPERANDS_ARE_DATA_OPS):
        return (PRIVATIZING[group][0],)
    if group == "map_iterated":
        return ("omp.iterator",)
    if group == "launchArgs":
        return ("acc.par_width",)
    return DATA_SOURCES.get(op_name, ()) if group == "dataClauseOperands" else ()
