"""A value is suggested only where it may be used."""

import pytest

from rules.fixes.helpers import fixed, function, titles

pytestmark = pytest.mark.also_with_llvm

COUNT = "%count = arith.constant 4 : i32"
USE = "omp.parallel num_threads(%cuont : i32) {\n  omp.terminator\n}"


@pytest.mark.parametrize(
    "body",
    [
        f"cf.cond_br %c, ^then, ^join\n^then:\n{COUNT}\ncf.br ^join\n^join:\n{USE}",
        f"cf.cond_br %c, ^then(%n : i32), ^else\n^then(%count: i32):\nreturn\n^else:\nscf.if %c {{\n{USE}\n}}",
        f"{USE}\n{COUNT}",
        f"scf.if %c {{\n{COUNT}\n}}\n{USE}",
    ],
)
def test_a_value_that_does_not_dominate_the_use(body):
    assert titles(function(body)) == []


def test_a_value_of_a_dominating_block():
    body = f"cf.br ^head\n^head:\n{COUNT}\ncf.cond_br %c, ^then, ^join\n^then:\ncf.br ^join\n^join:\n{USE}"
    fixed(function(body), "Change to `%count`")
