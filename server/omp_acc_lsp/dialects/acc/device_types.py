"""The acc clauses that can have a different value for each device type."""

from __future__ import annotations

from typing import NamedTuple

from omp_acc_lsp.ir.core import Op, Use


class TaggedClause(NamedTuple):
    """The operand group of a clause, and the attributes that go with it."""

    keyword: str
    group: str
    sizes: str = ""  # the attribute with the number of operands for each device type, if there can be several
    bare: tuple[str, ...] = ()  # the possible names of the attribute that lists the device types with no operand

    @property
    def devices(self) -> str:
        return f"{self.group}DeviceType"


ASYNC = TaggedClause("async", "asyncOperands", bare=("asyncOnly", "async"))
WAIT = TaggedClause("wait", "waitOperands", "waitOperandsSegments", ("waitOnly",))
NUM_GANGS = TaggedClause("num_gangs", "numGangs", "numGangsSegments")
NUM_WORKERS = TaggedClause("num_workers", "numWorkers")
VECTOR_LENGTH = TaggedClause("vector_length", "vectorLength")
GANG = TaggedClause("gang", "gangOperands", "gangOperandsSegments", ("gang",))
WORKER = TaggedClause("worker", "workerNumOperands", bare=("worker",))
VECTOR = TaggedClause("vector", "vectorOperands", bare=("vector",))
TILE = TaggedClause("tile", "tileOperands", "tileOperandsSegments")

TAGGED_CLAUSES = (ASYNC, WAIT, NUM_GANGS, NUM_WORKERS, VECTOR_LENGTH, GANG, WORKER, VECTOR, TILE)


def device_types(op: Op, attribute: str) -> list[str]:
    """Returns the names in a list of device types. A clause without a device type is listed as `none`."""
    return [item.text for item in op.items(attribute)]


def bare_device_types(op: Op, clause: TaggedClause) -> list[str]:
    return [device for name in clause.bare for device in device_types(op, name)]


def operands_by_device_type(op: Op, clause: TaggedClause) -> list[tuple[str, list[Use]]]:
    """Returns each device type with its operands, in the order written. A device type may appear twice."""
    uses, devices = op.group(clause.group), device_types(op, clause.devices)
    sizes = [item.integer or 0 for item in op.items(clause.sizes)] if clause.sizes else [1] * len(uses)
    found, start = [], 0
    for device, size in zip(devices, sizes, strict=False):
        found.append((device, uses[start : start + size]))
        start += size
    return found
