"""`solve ... for p`, against trying values."""

from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy import FiniteSet, Interval, Rational

import symbn
from symbn.loading import parse_network
from symbn.model.resolve import resolve
from symbn.syntax.parser import parse_term
from symbn.terms.types import Prob
from tests.oracle import RELATIONS, worlds

SCREENING = "P(D=1) = p\nP(T=1 | D=1) = 0.9\nP(T=1 | D=0) = f"
P, F = sympy.symbols("p f")


@given(
    worlds(most=3, parameters=("p",)),
    st.sampled_from(sorted(RELATIONS)),
    st.sampled_from(["P(A=1)", "P(A=0 | B=1)"]),
    st.integers(0, 6),
)
def test_the_set_holds_exactly_the_values_that_work(world, relation, quantity, sixths):
    source = world.text() + "\nP(Z=1) = p"
    term = resolve(parse_network(source), parse_term(quantity))
    try:
        solution = symbn.solve(symbn.parse(source), f"solve {quantity} {relation} {sixths}/6 for p")
    except symbn.SymbnError as error:
        assert "impossible" in str(error)
        return
    assert solution.answer.is_subset(Interval(0, 1))
    points = [point for point in solution.answer.boundary if point.is_Rational] + [Rational(n, 6) for n in range(7)]
    for point in points:
        world.parameters = {"p": Fraction(point.p, point.q)}
        if world.value(Prob(term.given)) == 0:
            assert point not in solution.answer or not all(
                condition.subs(P, point) for condition in solution.conditions
            )
        elif all(condition.subs(P, point) for condition in solution.conditions):
            assert (point in solution.answer) == RELATIONS[relation](world.value(term), Fraction(sixths, 6))


@pytest.mark.parametrize(
    ("question", "settings", "answer"),
    [
        ("P(D=1 | T=1) = 1/2", {"f": 0.1}, FiniteSet(Rational(1, 10))),
        ("P(D=1 | T=1) > 1/2", {"f": 0.1}, Interval.Lopen(Rational(1, 10), 1)),
        ("P(D=1 | T=1) = 1", {"f": 0}, Interval.Lopen(0, 1)),
        ("P(T=1) = 0.95", {"f": 0.1}, sympy.EmptySet),
        ("P(D=1)^2 = 1/2", {}, FiniteSet(sympy.sqrt(2) / 2)),
        ("P(D=1)^3 + p = 1", {}, FiniteSet(sympy.CRootOf(P**3 + P - 1, 0))),
        ("P(D=1) * P(D=0) = 0", {}, FiniteSet(0, 1)),
        ("P(D=1 | T=1) = 1/2", {}, FiniteSet(10 * F / (9 + 10 * F))),
    ],
)
def test_known_solutions(question, settings, answer):
    assert symbn.answer(symbn.parse(SCREENING, let=settings), f"solve {question} for p") == answer


def test_a_cancelled_factor_leaves_its_condition():
    solution = symbn.solve(symbn.parse(SCREENING), "solve P(D=0, T=1) = f/2 for p")
    assert (solution.answer, solution.conditions) == (FiniteSet(Rational(1, 2)), (sympy.Ne(F, 0),))


def test_the_answer_is_boxed_and_given_in_figures():
    solution = symbn.solve(symbn.parse(SCREENING), "P(D=1)^3", "solve P(D=1)^3 + p > 1 for p")
    assert r"\boxed{" in solution.latex().split("For which")[1]
    assert "is about 0.682" in " ".join(str(solution).split())


def test_a_parameter_called_p_is_not_also_the_letter_for_probability():
    page = symbn.solve(symbn.parse(SCREENING), "P(T=1)").latex()
    assert "P(T{=}1)" in page and "p(T{=}1)" not in page


def test_a_logistic_weight():
    model = symbn.parse("x ~ bernoulli(1/2)\ny ~ logistic(1 + w*x)")
    assert symbn.answer(model, "solve P(y=1 | x=1) = 3/4 for w") == FiniteSet(sympy.log(3) - 1)
    assert symbn.answer(model, "solve P(y=1 | x=1) > 3/4 for w") == Interval.open(sympy.log(3) - 1, sympy.oo)


@pytest.mark.parametrize(
    ("question", "message"),
    [
        ("solve P(T=1) > 1/2 for p", "depends on the sign of .*set f with --let"),
        ("solve P(T=1) = 1/2 for pp", "did you mean p"),
        ("solve P(T=1) for p", "one equation"),
        ("solve P(T) = 1/2 for p", "a state for every variable"),
    ],
)
def test_refusals(question, message):
    with pytest.raises(symbn.SymbnError, match=message):
        symbn.answer(symbn.parse(SCREENING), question)
