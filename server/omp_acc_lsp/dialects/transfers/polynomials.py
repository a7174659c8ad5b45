"""Sizes and indices as polynomials in the values that are known only at run time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field

from omp_acc_lsp.ir.core import Use

_MAX_TERMS = 16
_MAX_DEGREE = 16
_MAX_FACTOR = 2**64


@dataclass(frozen=True)
class Unknown:
    """A number that is known only at run time. Two with the same key are equal."""

    key: Hashable
    use: Use | None = field(default=None, compare=False)
    variable: str = field(default="", compare=False)  # the one that holds it, or that `inquiry` is about
    inquiry: str = field(default="", compare=False)  # such as `size({}, 2)`


Powers = frozenset[tuple[Unknown, int]]


@dataclass(frozen=True)
class Polynomial:
    terms: frozenset[tuple[Powers, int]] = frozenset()

    @staticmethod
    def of(value: int | Unknown) -> Polynomial:
        return _collected([(frozenset(), value) if isinstance(value, int) else (frozenset({(value, 1)}), 1)])

    @property
    def constant(self) -> int | None:
        return None if any(powers for powers, _ in self.terms) else sum(factor for _, factor in self.terms)

    @property
    def unknowns(self) -> set[Unknown]:
        return {unknown for powers, _ in self.terms for unknown, _ in powers}

    @property
    def is_unwieldy(self) -> bool:
        return len(self.terms) > _MAX_TERMS or any(
            abs(factor) > _MAX_FACTOR or sum(power for _, power in powers) > _MAX_DEGREE
            for powers, factor in self.terms
        )

    def __add__(self, other: Polynomial) -> Polynomial:
        return _collected([*self.terms, *other.terms])

    def __sub__(self, other: Polynomial) -> Polynomial:
        return _collected([*self.terms, *((powers, -factor) for powers, factor in other.terms)])

    def __mul__(self, other: Polynomial) -> Polynomial:
        return _collected(
            (frozenset((Counter(dict(left)) + Counter(dict(right))).items()), one * another)
            for left, one in self.terms
            for right, another in other.terms
        )


def _collected(terms: Iterable[tuple[Powers, int]]) -> Polynomial:
    factors: dict[Powers, int] = {}
    for powers, factor in terms:
        factors[powers] = factors.get(powers, 0) + factor
    return Polynomial(frozenset(term for term in factors.items() if term[1]))


ZERO, ONE = Polynomial(), Polynomial.of(1)


def product(factors: Iterable[Polynomial | None]) -> Polynomial | None:
    """Returns None if a factor is not known, or if nobody could read the result."""
    result = ONE
    for factor in factors:
        if factor is None or (result := result * factor).is_unwieldy:
            return None
    return result


def is_below(one: Polynomial, other: Polynomial) -> bool:
    """Returns whether `one < other` is certain."""
    return ((other - one).constant or 0) > 0


def is_at_most(one: Polynomial, other: Polynomial) -> bool:
    return one == other or is_below(one, other)
