"""Gaussian questions as a user asks them: known results, the page, refusals, and Python."""

import pickle

import pytest
import sympy

import symbn

CHAIN = "x1 ~ N(b1, v1)\nx2 ~ N(w21*x1 + b2, v2)\nx3 ~ N(w32*x2 + b3, v3)"
RIVER = "A ~ N(3, 4)\nB ~ N(A + 1, 1)\nC ~ N(2*A + 3, 4)\nD ~ N(B + C + 1, 1)"
DRAWS = "mu ~ N(m0, s0)\nx[n] ~ N(mu, s)"
KALMAN = "x[0] ~ N(0, 1)\nx[t] ~ N(x[t-1], 2)\ny[t] ~ N(x[t], 1)"
VECTORS = "x ~ N([0, 1], [[2, 1], [1, 2]])\ny ~ N([[1, 1], [0, 2]]*x + [1, 0], identity(2))"
SYMBOLS = "matrix m, b, c: [n], S, A, R: [n, n]\nx ~ N(m, S)\ny ~ N(A*x + b, R)\nu ~ N(0, S)"
SINGULAR = "x ~ N(0, 1)\ny ~ N(2*x, 0)\nz ~ N(x, 1)\nu ~ N([x, 3*x], 0)"


def complete(size):
    means = (" + ".join([*(f"w{i}{j}*x{j}" for j in range(1, i)), "0"]) for i in range(1, size + 1))
    return "\n".join(f"x{i} ~ N({mean}, v{i})" for i, mean in enumerate(means, 1))


def page(source, *questions):
    return " ".join(str(symbn.solve(symbn.parse(source), *questions)).split())


@pytest.mark.parametrize(
    ("source", "question", "expected"),
    [
        (RIVER, "E(D | A=7, C=17)", "26"),
        (RIVER, "E(A | B + C = 3)", "3/41"),
        (RIVER, "E(D | A)", "5 + 3*A"),
        (RIVER, "E(A*B)", "16"),
        (RIVER, "E((D - 1)^2 | A=1)", "55"),
        (RIVER, "Cov(A, D)^2/(Var(A)*Var(D))", "6/7"),
        (RIVER, "density(A=1)", "exp(-1/2)/(2*sqrt(2*pi()))"),
        (RIVER, "density(A=3, B=4)", "1/(4*pi())"),
        (RIVER, "density(A=3, B=4, C=9)", "1/(8*pi()*sqrt(2*pi()))"),
        (RIVER, "P(D | do(B=1))", "N(D | 11, 21)"),
        (RIVER, "E(A | do(D=20))", "3"),
        (RIVER, "E(D | do(B=a), C=2) - E(D | do(B=0), C=2)", "a"),
        (RIVER, "parameters", "12"),
        (DRAWS, "Var(mu | mean(x[1..N])=xbar)", "s*s0/(s + N*s0)"),
        (KALMAN, "E(x[2] | y[1..2]=(1, 3))", "12/5"),
        (KALMAN, "P(x[1] | y[1..2]=(1, 3))", "N(x[1] | 6/5, 3/5)"),
        (KALMAN, "Var(x[4] | y[1..2]=(1, 3))", "71/15"),
        (VECTORS, "Cov(y, x)", "[[3, 3], [2, 4]]"),
        (VECTORS, "E(x*transpose(y))", "[[3, 2], [5, 6]]"),
        (VECTORS, "Var(x)*Var(y) - Var(y)*Var(x)", "[[0, 2], [-2, 0]]"),
        (VECTORS, "E(y | do(x=[1, 1]))", "[3, 2]"),
        (
            "x ~ N([0, 1], identity(2))\ny ~ N(0, identity(2))",
            "E(x | y) + [[1, 0], [0, 0]]*E([[0, 0], [0, 1]]*y | y)",
            "[0, 1]",
        ),
        (VECTORS, "parameters", "14"),
        (SYMBOLS, "Var(y)", "R + A*S*transpose(A)"),
        (SYMBOLS, "Cov(y, x)", "A*S"),
        (SYMBOLS, "Cov(x, u)", "zeros(n, n)"),
        (SYMBOLS, "A*S - S*A", "A*S - S*A"),
        (SYMBOLS, "E(y | do(x=c))", "b + A*c"),
        (SYMBOLS, "precision(x | y=c)", "inverse(S) + transpose(A)*inverse(R)*A"),
        (
            "matrix m, u, w: [n], S: [n, n]\nx ~ N(m, S)\na ~ N(transpose(w)*x + b, 1)\ny ~ N(u*a, S)",
            "E(y)",
            "u*(b + transpose(w)*m)",
        ),
        (SINGULAR, "E(z | x=a, y=2*a)", "a"),
        (SINGULAR, "P(z | u=[1, 3])", "N(z | 1, 1)"),
        (SINGULAR, "x _|_ z | y", "independent"),
        ("x ~ N(0, 1)\ny ~ N(2*x, 1)\nz ~ N(3*y - 6*x, 1)", "x _|_ z", "independent"),
    ],
)
def test_answers(run, tmp_path, source, question, expected):
    (model := tmp_path / "model.bn").write_text(source)
    assert run("solve", model, question, "--answers") == (0, expected + "\n", "")
    symbn.verify(symbn.solve(symbn.parse(source), question).json())


def test_the_chain_comes_out_as_in_bishop():
    solution = symbn.solve(symbn.parse(CHAIN), "P(x1, x2, x3)").json()
    assert (
        "[b1, b2 + w21*b1, b3 + w32*b2 + w32*w21*b1], [[v1, w21*v1, w32*w21*v1], "
        "[w21*v1, v2 + w21^2*v1, w32*(v2 + w21^2*v1)], "
        "[w32*w21*v1, w32*(v2 + w21^2*v1), v3 + w32^2*(v2 + w21^2*v1)]]"
    ) in solution
    assert solution.count('"start": "Var(x2)"') == 1


@pytest.mark.parametrize("question", ["log(P(A, B, C, D))", "log(P(B, D | C=2))"])
def test_log_density(question):
    model = symbn.parse(RIVER)
    names = sympy.symbols("A B C D" if "A" in question else "B D")
    mean, covariance = symbn.answer(model, question[4:-1])
    offset = sympy.Matrix(names) - mean
    expected = -(offset.T * covariance.inv() * offset)[0] / 2 - sympy.log((2 * sympy.pi * covariance).det()) / 2
    assert sympy.expand(sympy.expand_log(symbn.answer(model, question) - expected)) == 0


def test_a_long_nested_form_names_earlier_entries():
    text = page(complete(5), "Var(x5)")
    assert "w54*Cov(x4, x5)" in text.rpartition("Var(x5) =")[2]
    assert "too long to read" in text


def test_the_unknown_mean_is_explained():
    text = page(DRAWS, "x[1] _|_ x[2]", "Var(mu | x[1]=a, x[2]=b)")
    assert "integral(mu:" in text
    assert "is not the product of its marginals" in text
    assert "= 1/s0 + 2/s" in text


def test_the_kalman_recursion_is_stated_once():
    text = page(KALMAN, "P(x[2] | y[1..2]=(1, 3))", "E(x[6] | y[1..6]=(1, 3, 2, 2, 5, 4))")
    assert text.count("K[t] = Pbar[t]/(1 + Pbar[t])") == 1
    assert text.count("= 11/15") == 2  # K[2] and P[2], which the second question does not repeat


def test_conditions_on_parameters():
    v1, v2, w21 = sympy.symbols("v1 v2 w21")
    assert (
        len(symbn.solve(symbn.parse(complete(4)), "Var(x1 | x4=a)").conditions) == 1
    )  # though it is too long to print
    assert symbn.solve(symbn.parse(CHAIN), "E(x1 | x2=a)").conditions == (sympy.Ne(v2 + v1 * w21**2, 0),)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("x ~ N(0, -1)", "1: the variance of x, -1, is negative"),
        ("x ~ N(0, -1 - v^2)", "is negative"),
        ("x ~ N(0, v - 1)\ny ~ N(0, -v)", "no value of v"),
        ("x ~ N(0, 1)\ny ~ N(x^2, 1)", r"2: x\^2 is not linear"),
        ("x ~ N(0, 1)\nz ~ N(0, 1)\ny ~ N(x*z, 1)", "not linear"),
        ("x ~ N(0, 1)\ny ~ N(1/x, 1)", "not linear"),
        ("x ~ N(0, 1)\ny ~ N(0, x)", "variance of y depends on the variable x"),
        ("P(d=1) = 0.5\nx ~ N(d, 1)", "d is discrete"),
        ("x ~ N(1/0, 1)", "divides by zero"),
        ("x ~ N([0, 0], 1)", "dimensions of x do not match"),
        ("x ~ N([0, 0], [1, 1])", "square matrix"),
        ("x ~ N([0, 0], [[1, 0], [0]])", "rows differ in length"),
        ("x ~ N([0, 0], identity(2))\ny ~ N([[1, 2, 3]]*x, 1)", "1 x 3 matrix by a vector of length 2"),
        ("x ~ N([0, 0], [[1, 2], [3, 9]])", "not symmetric"),
        ("x ~ N([0, 0], [[1, 2], [2, 1]])", "not positive semi-definite"),
        ("x ~ N([0, 0], [[0, 1], [1, 1]])", "not positive semi-definite"),
        ("matrix A, S: [n, n]\nx ~ N(0, S*A)", "not symmetric"),
        ("matrix A: [n, d], S: [n, n]\nx ~ N(0, S)\ny ~ N(A*x, S)", "dimensions"),
        ("matrix A\nx ~ N(0, 1)", "give matrices their dimensions"),
        ("x ~ N(0, identity(1000000))", "limit"),
    ],
)
def test_bad_models(source, cause):
    with pytest.raises(symbn.SymbnError, match=cause):
        symbn.parse(source)


@pytest.mark.parametrize(
    ("source", "question", "cause"),
    [
        (SINGULAR, "E(z | x=1, y=3)", "y=3 is impossible: y has zero variance .* always 2"),
        (SINGULAR, "E(z | x=a, y=b)", r"impossible unless b - 2\*a = 0"),
        (SINGULAR, "E(z | u=[1, 2])", "impossible: u has a singular covariance"),
        (SINGULAR, "density(x=1, y=2)", "singular"),
        (SINGULAR, "precision(x, y)", "singular"),
        (RIVER, "P(A=1)", r"ask for density\(A=1\)"),
        (RIVER, "E(A | B > 1)", "observed at one value"),
        (RIVER, "Var(A*B)", "not linear"),
        (VECTORS, "E(x | y=1)", "dimensions"),
        (VECTORS, "E(y | do(x=1))", "dimensions"),
        (DRAWS, "E(x[1] | mean(x[1..N])=a)", "symbolic length"),
        (KALMAN, "E(x[1] | mean(y[1..N])=a)", "independent draws"),
        ("x[0] ~ N(0, 1)\nx[t] ~ N([1, 2]*x[t-1], identity(2))", "E(x[2])", "dimensions"),
    ],
)
def test_bad_questions(source, question, cause):
    for ask in (symbn.answer, symbn.solve):
        with pytest.raises(symbn.SymbnError, match=cause):
            ask(symbn.parse(source), question)


def test_let():
    assert symbn.answer(symbn.parse(CHAIN, let={"w21": 2, "v1": "1/2", "v2": 1}), "Var(x2)") == 3
    with pytest.raises(symbn.SymbnError, match="negative"):
        symbn.parse(CHAIN, let={"v1": -1})
    square = [[1, 2], [0, 1]]
    model = symbn.parse(SYMBOLS, let={"n": 2, "A": square, "S": "identity(2)", "R": [[1, 0], [0, 3]]})
    assert symbn.answer(model, "Var(y)") == sympy.Matrix([[6, 2], [2, 4]])
    with pytest.raises(symbn.SymbnError, match="dimensions"):
        symbn.parse(SYMBOLS, let={"n": 3, "A": square})


def test_a_model_of_sympy_values():
    x, w, v = sympy.Symbol("x"), sympy.Symbol("w", real=True), sympy.Symbol("v", positive=True)
    model = symbn.network(symbn.gaussian("x", 1, v), symbn.gaussian("y", (w - 3) * x / 2 + 2, 1))
    mean, covariance = symbn.answer(model, "P(x, y)")
    assert mean == sympy.Matrix([1, (w + 1) / 2]).expand()
    assert covariance == sympy.Matrix([[v, v * (w - 3) / 2], [v * (w - 3) / 2, 1 + v * (w - 3) ** 2 / 4]]).expand()
    assert symbn.solve(model, "P(x, y)").answer.covariance.expand() == covariance


def test_a_model_of_sympy_matrix_symbols():
    n = sympy.Symbol("n")
    x, b, a, s = (sympy.MatrixSymbol(*named) for named in [("x", n, 1), ("b", 2, 1), ("A", 2, n), ("S", n, n)])
    model = symbn.network(symbn.gaussian(x, 0, s), symbn.gaussian("y", a * x + b, sympy.eye(2)))
    assert symbn.answer(model, "Var(y)") == a * s * a.T + sympy.ImmutableMatrix(sympy.eye(2))
    assert symbn.answer(model, "E(y | x)") == a * x + b
    assert symbn.parse(str(model)) == model


def test_a_model_pickles_after_use():
    model = symbn.parse(VECTORS)
    expected = symbn.answer(model, "Var(y)")
    assert symbn.answer(pickle.loads(pickle.dumps(model)), "Var(y)") == expected


def test_large_matrices_stay_on_the_page(typeset):
    names = [f"x{i}" for i in range(1, 13)]
    lines = ["x1 ~ N(0, 1)", *(f"x{i} ~ N(x{i - 1}/3 + 1, 0.5)" for i in range(2, 13))]
    typeset(symbn.solve(symbn.parse("\n".join(lines)), f"P({', '.join(names)})").latex())


def test_a_density_under_matrix_symbols_comes_back_in_sympy():
    source = "x ~ N(m, S)\ny1 ~ N(a*x, 1)\ny2 ~ N(b*x, 1)"
    general = symbn.answer(symbn.parse("matrix S: [2, 2], m: [2], a, b: [1, 2]\n" + source), "density(y1=1, y2=2)")
    values = {"S": [[2, 1], [1, 2]], "m": [0, 1], "a": [[1, 0]], "b": [[1, 1]]}
    given = {symbol: sympy.ImmutableMatrix(values[symbol.name]) for symbol in general.atoms(sympy.MatrixSymbol)}
    # y has the mean (0, 1) and the covariance [[3, 3], [3, 7]].
    expected = sympy.exp(-sympy.Rational(1, 6)) / (2 * sympy.pi * sympy.sqrt(12))
    assert sympy.simplify(general.xreplace(given).doit() - expected) == 0
