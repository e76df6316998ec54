"""The Python interface."""

from decimal import Decimal
from fractions import Fraction

import pytest
import sympy
from sympy import Rational

import symbn
from tests.samples import FUEL_GAUGE, SYMBOLIC_FUEL_GAUGE

GAUGE = {(0, 0): 0.1, (0, 1): "20%", (1, 0): Decimal("0.2"), (1, 1): [Fraction(1, 5), Rational(4, 5)]}


def fuel_gauge(battery):
    return symbn.network(
        symbn.discrete("B", battery), symbn.discrete("F", 0.9), symbn.discrete("G", GAUGE, parents=["B", "F"])
    )


def test_a_network_built_in_code_takes_every_kind_of_number():
    answer = symbn.answer(fuel_gauge(Rational(9, 10)), "P(F=0 | G=0)")
    assert answer == Rational(9, 35) and isinstance(answer, Rational)


def test_a_parameter_comes_back_as_the_users_own_symbol():
    b = sympy.Symbol("b", real=True)
    solution = symbn.solve(fuel_gauge(b), "P(B=1 | G=1)", "P(F=0 | G=0, B=1)")
    assert solution.answers[0].free_symbols == {b}
    assert solution.answer == Rational(4, 13)
    assert [(condition.rel_op, *condition.args) for condition in solution.conditions] == [("!=", b, 0)]
    assert symbn.answer(symbn.parse("P(A=1) = E"), "P(A=1)") == sympy.Symbol("E")


def test_a_distribution_knows_its_variables():
    found = symbn.answer(symbn.parse(FUEL_GAUGE), "P(F | G=0)")
    assert found.variables == ("F",)
    assert dict(found) == {("0",): Rational(9, 35), ("1",): Rational(26, 35)}
    assert found[0] == found["0"] == found[("0",)]


def test_let_sets_parameters_and_entries():
    x = sympy.Symbol("x", positive=True)
    model = symbn.parse(SYMBOLIC_FUEL_GAUGE)
    assert symbn.answer(model.let({"b": 0.9}).let({sympy.Symbol("f"): "9/10"}), "P(F=0 | G=0) + f") == Rational(
        9, 35
    ) + Rational(9, 10)
    assert symbn.answer(model.let({"P(F=1)": x}), "P(F=0)") == 1 - x
    assert symbn.answer(symbn.parse("P(A) = a, b", let={"a": 0.25, "b": 0.75}), "P(A=1)") == Rational(3, 4)
    with pytest.raises(symbn.SymbnError, match="no parameter ff; did you mean f"):
        model.let({"ff": 1})
    with pytest.raises(symbn.SymbnError, match="outside"):
        model.let({"f": 2})


def test_normalise_divides_each_row_by_its_sum():
    assert symbn.answer(symbn.parse("P(A) = 10, 30", normalise=True), "P(A=1)") == Rational(3, 4)


@pytest.mark.parametrize(
    "build",
    [
        lambda: symbn.discrete("A", float("nan")),
        lambda: symbn.discrete("A", sympy.sin(1)),
        lambda: symbn.discrete("A", [0.5, 0.5], parents=["B"]),
        lambda: symbn.discrete("A", {(0, 1): 0.5}, parents=["B"]),
        lambda: symbn.discrete("A", 0.3, states=["yes", "no"]),
        lambda: symbn.discrete("two\nlines"),
        lambda: symbn.network(
            symbn.discrete("A", sympy.Symbol("p")), symbn.discrete("B", sympy.Symbol("p", real=True))
        ),
        lambda: symbn.network(3),
        lambda: symbn.answer("fuel_gauge.bn", "P(F=0)"),
        lambda: symbn.load("no such file.bn"),
        lambda: symbn.solve(symbn.parse("a -> b")),
    ],
)
def test_every_refusal_is_a_symbn_error(build):
    with pytest.raises(symbn.SymbnError):
        build()


def test_every_exported_name_exists():
    assert all(callable(getattr(symbn, name)) for name in symbn.__all__)
