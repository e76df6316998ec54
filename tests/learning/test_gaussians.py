"""Least squares against sympy on the raw cases, and conjugate updates against Bayes' rule."""

import json
import math
from fractions import Fraction

import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import symbn

numbers = st.integers(-30, 30).map(lambda tenths: Fraction(tenths, 10))
LINE = {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5], "C": list("aabbb")}


def solved(text, data, question):
    model = symbn.fit(symbn.parse(text), data)
    solution = symbn.solve(model, question)
    symbn.verify(solution.json())
    assert symbn.answer(symbn.parse(str(model)), question) == solution.answer
    return solution


@settings(max_examples=20)
@given(st.lists(st.tuples(numbers, numbers, numbers), min_size=4, max_size=8, unique=True))
def test_least_squares(cases):
    design, targets = sympy.Matrix([[1, u, v] for u, v, _ in cases]), sympy.Matrix([y for *_, y in cases])
    assume(design.rank() == 3)
    weights = design.pinv() * targets
    text = "u ~ N()\nv ~ N()\ny ~ N()\nu -> y <- v"
    mean, variance = solved(text, [("u", "v", "y"), *cases], "estimate y").answer.args
    assert mean == weights.dot([1, *sympy.symbols("u v")])
    assert variance == sum(residual**2 for residual in targets - design * weights) / len(cases)


def test_questions_use_the_fit():
    text = "x ~ N()\ny ~ N()\nx -> y"
    assert solved(text, LINE, "E(y | x=10)").answer == Fraction(82, 10)
    assert solved(text, LINE, "Cov(x, y)").answer == Fraction(6, 5)


@pytest.mark.parametrize(
    ("law", "mean", "variance"),
    [("N(w*x + b, v)", "11/5 + 3*x/5", "12/25"), ("N(w*x, v)", "6*x/5", "34/25"), ("N(x + b, 2)", "1 + x", "2")],
)
def test_the_parameters_of_a_written_gaussian_are_fitted(law, mean, variance):
    assert solved(f"x ~ N()\ny ~ {law}", LINE, "estimate y").answer.args == (sympy.S(mean), sympy.S(variance))


def test_a_variance_shared_by_the_classes():
    fits = solved("C: a, b\ny | C=a ~ N(m1, v)\ny | C=b ~ N(m2, v)", LINE, "estimate y").answer
    assert (fits["a"].args, fits["b"].args) == ((3, Fraction(8, 15)), (Fraction(14, 3), Fraction(8, 15)))


def test_a_class_with_no_cases_has_no_gaussian():
    model = symbn.fit(symbn.parse("C: a, b, c\ny ~ N()\nC -> y"), LINE, prior=1)
    assert symbn.answer(model, "E(y | C=a)") == 3
    for question in ("E(y)", "P(C=a | y=1)"):
        with pytest.raises(symbn.SymbnError, match=r"P\(y \| C=c\).*no estimate"):
            symbn.answer(model, question)


def is_proportional(posterior, prior_times_likelihood, points):
    """Of logarithms, at several points."""
    gaps = [posterior(*point) - prior_times_likelihood(*point) for point in points]
    return max(gaps) - min(gaps) < 1e-8


def log_normal(x, mean, precision):
    gap = sympy.Matrix(x) - sympy.Matrix(mean)
    return math.log(precision.det()) / 2 - float((gap.T * precision * gap)[0]) / 2


@settings(max_examples=10)
@given(st.lists(numbers, min_size=1, max_size=6))
def test_the_posterior_of_a_mean(xs):
    text = "x ~ N(mu, 4)\nprior N(1, 3) for mu"
    mean, variance = solved(text, {"x": xs}, "posterior mu").answer.args
    assert is_proportional(
        lambda mu: float(-((mu - mean) ** 2) / (2 * variance)),
        lambda mu: -((mu - 1) ** 2) / 6 - sum((x - mu) ** 2 for x in xs) / 8,
        [(0,), (1,), (3,)],
    )
    assert solved(text, {"x": xs}, "Var(x)").answer == variance + 4


def test_a_symbolic_update_of_a_mean():
    n, s, v, m0, v0 = sympy.symbols("n s v m0 v0")
    model = symbn.parse("x ~ N(mu, v)\nprior N(m0, v0) for mu\ncount(x) = n\ntotal(x) = s")
    mean, variance = symbn.solve(model, "posterior mu").answer.args
    assert sympy.simplify(1 / variance - 1 / v0 - n / v) == sympy.simplify(mean / variance - m0 / v0 - s / v) == 0


@settings(max_examples=10)
@given(st.lists(numbers, min_size=1, max_size=6))
def test_normal_gamma(xs):
    def log_density(m, kappa, a, b):
        return lambda mu, p: float((a - 0.5) * math.log(p) - b * p - kappa * p * (mu - m) ** 2 / 2)

    posterior = solved("x ~ N()\nprior normal_gamma(1, 2, 3, 4) for x", {"x": xs}, "posterior x").answer
    assert is_proportional(
        log_density(*posterior.args),
        lambda mu, p: log_density(1, 2, 3, 4)(mu, p) + sum(math.log(p) / 2 - p * (x - mu) ** 2 / 2 for x in xs),
        [(mu, p) for mu in (0, 1, 3) for p in (1, 2, 5)],
    )


@settings(max_examples=6)
@given(st.lists(st.tuples(numbers, numbers), min_size=1, max_size=5))
def test_normal_wishart(cases):
    def log_density(m, kappa, scale, nu):
        return lambda mu, p: (
            log_normal(mu, m, kappa * p) + float((nu - 3) * math.log(p.det()) - (scale.inv() * p).trace()) / 2
        )

    text = "x ~ N()\ny ~ N()\nprior normal_wishart([1, 0], 2, [[2, 1], [1, 3]], 4) for x, y"
    prior = log_density([1, 0], 2, sympy.Matrix([[2, 1], [1, 3]]), 4)
    precisions = map(sympy.Matrix, ([[1, 0], [0, 1]], [[2, 1], [1, 1]], [[3, -1], [-1, 5]]))
    assert is_proportional(
        log_density(*solved(text, [("x", "y"), *cases], "posterior x, y").answer.args),
        lambda mu, p: prior(mu, p) + sum(log_normal(case, mu, p) for case in cases),
        [(mu, p) for p in precisions for mu in ([0, 0], [1, 2], [-3, 1])],
    )


def test_a_new_case_under_an_unknown_precision():
    model = symbn.fit(symbn.parse("x ~ N()\nprior normal_gamma(0, 1, 2, 3) for x"), {"x": [1, 2, 3, 4]})
    assert "8 degrees of freedom, centre 2 and squared scale 2.4" in " ".join(
        str(symbn.solve(model, "posterior x")).split()
    )
    with pytest.raises(symbn.SymbnError, match="not Gaussian"):
        symbn.answer(model, "density(x=1)")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x ~ N()\ny ~ N(a*b*x, v)", "not linear"),
        ("x ~ N()\ny ~ N(a*x + b*x, v)", "no unique least-squares fit"),
        ("x ~ N(m, v)\ny ~ N(b, v)", "cannot share the parameter v"),
        ("x ~ N(m, 1/s)", "one parameter"),
        ("C: a, b\nx ~ N()\nx -> C", "C is discrete and its parent x is continuous"),
        ("x ~ N()\nprior N(0, 1) for x", "use normal_gamma"),
        ("x ~ N()\nprior dirichlet(1) for x", "x is continuous"),
        ("x ~ N()\nprior normal_gamma(0, 1, 1, 1)", "say which variables"),
        ("x ~ N()\nprior normal_gamma(0, 0, 1, 1) for x", "positive"),
        ("x ~ N()\ny ~ N()\nprior normal_wishart([0, 0], 1, [[1, 2], [2, 1]], 3) for x, y", "positive definite"),
        ("x ~ N()\ny ~ N()\nprior normal_wishart([0], 1, [[1, 0], [0, 1]], 3) for x, y", "vector of 2"),
        ("x ~ N()\ny ~ N()\nprior normal_wishart([0, 0], 1, [[1, 0], [0, 1]], 1) for x, y", "more than 1"),
    ],
)
def test_refusals(text, cause):
    with pytest.raises(symbn.SymbnError, match=cause):
        symbn.fit(symbn.parse(text), LINE)


@pytest.mark.parametrize(
    ("totals", "cause"),
    [
        ("count(x) = 2\ntotal(x) = 4", r"total\(x\^2\) is missing"),
        ("count(x) = 2\ntotal(x) = 4\ntotal(x^2) = 7", "no cases of x have"),
        ("total(x) = 4", "number of cases"),
        ("count(x) = 2\ntotal(x^3) = 4", "a total is of"),
    ],
)
def test_totals_that_no_cases_have(totals, cause):
    with pytest.raises(symbn.SymbnError, match=cause):
        symbn.parse(f"x ~ N()\n{totals}")


@pytest.mark.parametrize(
    ("text", "question", "old", "new"),
    [
        ("x ~ N()\ny ~ N()\nx -> y", "estimate y", "total(x*y) = 66", "total(x*y) = 65"),
        ("x ~ N()\ny ~ N()\nx -> y", "estimate y", "0.48", "0.6"),
        ("x ~ N()\nprior normal_gamma(0, 1, 2, 3) for x", "posterior x", "[1, 2, 3, 4]", "[2, 1, 3, 4]"),
        ("x ~ N(mu, 4)\nprior N(0, 1) for mu", "posterior mu", "4/9", "5/9"),
    ],
)
def test_forgeries_fail(text, question, old, new):
    saved = json.dumps(json.loads(solved(text, LINE, question).json()))
    assert old in saved
    with pytest.raises(symbn.SymbnError, match="chain"):
        symbn.verify(saved.replace(old, new))


def test_continuous_variables_keep_their_place_when_written_back():
    model = symbn.parse("y ~ N(0, 1)\nP(A=1) = 0.5\nx ~ N()\nB -> A2")
    assert symbn.parse(str(model)).variables == model.variables == ("y", "A", "x", "B", "A2")


def test_a_variance_written_as_a_square_is_fitted():
    assert solved("x ~ N(mu, sigma^2)", LINE, "estimate x").answer.args == (3, 2)


@pytest.mark.parametrize(
    ("model", "question", "cause"),
    [
        ("x ~ N(mu, 4)\nprior N(0, 1) for mu", "E(mu)", "posterior mu"),
        ("x ~ N(m, v)", "E(x) - m", "estimate x"),
        ("x ~ N()\ny ~ N()\nprior normal_wishart([0, 0], 1, [[1, 0], [0, 2]], 3) for x, y", "posterior y, x", "order"),
    ],
)
def test_questions_that_would_mislead_are_refused(model, question, cause):
    with pytest.raises(symbn.SymbnError, match=cause):
        symbn.answer(symbn.fit(symbn.parse(model), LINE), question)


def test_a_learned_mean_is_no_free_parameter_of_another_variable():
    with pytest.raises(symbn.SymbnError, match="cannot share"):
        symbn.parse("x ~ N(mu, 4)\ny ~ N(mu, 1)\nprior N(0, 1) for x\ncount(x) = 2\ntotal(x) = 3")


def test_data_that_nothing_would_use_is_refused(tmp_path):
    (tmp_path / "x.csv").write_text("x\n1\n2\n")
    (tmp_path / "x.bn").write_text('mu ~ N(0, 1)\nx ~ N(mu, 4)\ndata "x.csv"')
    with pytest.raises(symbn.SymbnError, match="nothing is learned"):
        symbn.load(tmp_path / "x.bn")


def test_the_general_formulas_avoid_the_models_own_names():
    model = "x ~ N()\nprior normal_gamma(m0, k, a0, b0) for x\ncount(x) = N\ntotal(x) = S\ntotal(x^2) = Q"
    words = " ".join(str(symbn.solve(symbn.parse(model), "posterior x")).split())
    assert "sum to T = (N*Q - S^2)/N" in words and "b0 + T/2" in words
    assert "m0 = m0" not in words and "N = N cases" not in words
