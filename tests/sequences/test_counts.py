"""`parameters` in closed form, against a count of the unrolled tables' free entries."""

import math

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import symbn
from tests.sequences.chains import chains

K, M = sympy.symbols("K M")
MODEL = "X[t]: K states\nZ[t]: K states\nu[t]: 0, 1\ny: 0, 1\nX[t-1] -> X[t]"


@pytest.mark.parametrize(
    ("asked", "count"),
    [
        ("X[1..M]", K**2 - 1),
        ("X[1..M] unshared", K - 1 + (M - 1) * K * (K - 1)),
        ("X[1..M] joint", K**M - 1),
        ("Z[1..M] unshared", M * (K - 1)),
        ("Z[1..M]", K - 1),
        ("X[1..1]", K - 1),
        ("X[3..M+1] unshared", (M - 1) * K * (K - 1)),
        ("X[1], X[3], X[4] unshared", K - 1 + 2 * K * (K - 1)),
        ("X[1..M], Z[1..M], y joint", 2 * K ** (2 * M) - 1),
        ("logistic(u[1..M])", M + 1),
        ("logistic(u[1..40])", 41),
        ("noisy_or(u[1..M])", M),
        ("P(y | u[1..M])", 2**M),
        ("P(X[1] | Z[1..M])", K**M * (K - 1)),
    ],
)
def test_closed_forms(asked, count):
    assert sympy.expand(symbn.solve(symbn.parse(MODEL), f"parameters of {asked}").answer - count) == 0


def test_a_shared_table_counts_only_if_the_range_reaches_it():
    assert symbn.solve(symbn.parse(MODEL), "parameters of X[1..M]").conditions == (sympy.Ge(M, 2),)
    assert (
        symbn.answer(symbn.parse(f"{MODEL}\n? parameters of X[1..M]").let({"M": 1, "K": 3}), "parameters of X[1..M]")
        == 2
    )


@settings(max_examples=25)
@given(chains(), st.booleans())
def test_counts_agree_with_the_unrolled_network(chain, symbolic):
    model, world = symbn.parse(chain.text), chain.world
    firsts = {base: min(int(name[2]) for name in world.sizes if name[0] == base) for base in chain.bases}
    named = [f"{base}[{first}..{'M' if symbolic else chain.last}]" for base, first in firsts.items()]
    named += ["C"] * ("C" in world.sizes)

    def count(ending):
        return symbn.answer(model, f"parameters of {', '.join(named)} {ending}").subs(M, chain.last)

    def free(tables):
        return sum(len(row) - 1 for table in tables for row in table.values())

    assert count("unshared") == free(world.rows.values())
    assert (
        count("")
        == symbn.answer(model, "parameters")
        == free({id(rows): rows for rows in world.rows.values()}.values())
    )
    assert count("joint") == math.prod(world.sizes.values()) - 1


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("parameters joint", "needs a range"),
        ("parameters of X[1..M], X[2]", "one range of X"),
        ("parameters of X[1..3], X[2]", "twice"),
        ("parameters of X[N..M]", "starts at a number"),
        ("parameters of logistic(X[1..M])", "two states"),
        ("parameters of exp(y)", "is not a variable"),
    ],
)
def test_refusals(question, message):
    with pytest.raises(symbn.SymbnError, match=message):
        symbn.answer(symbn.parse(MODEL), question)
