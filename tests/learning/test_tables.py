"""Tables learned from counts, against counting by brute force."""

import json
import math
import shutil
from fractions import Fraction

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import symbn
from tests.learning.oracle import PRIORS, all_graphs, events, no_prior, tables
from tests.samples import GALLERY

FRAUD = GALLERY / "fraud_maximum_likelihood.bn"
graphs = st.sampled_from(all_graphs("abc"))
COIN = "count(X=1) = 3\ncount(X=0) = 1\n"
PAIR = "count(A) = 4, 1\ncount(B | A=0) = 3, 1\ncount(B | A=1) = 0, 1\n"


def checked(model, *questions):
    solution = symbn.solve(model, *questions)
    symbn.verify(solution.json())
    assert solution.answers == tuple(symbn.answer(model, question) for question in questions)
    return solution


@settings(max_examples=120)
@given(tables(most=6), graphs, st.sampled_from(["", "", *PRIORS]), st.data())
def test_a_question_is_answered_exactly_if_it_needs_no_empty_row(data, graph, prior, draw):
    case = draw.draw(st.sampled_from(data.assignments("abc")))
    target, *others = draw.draw(st.permutations("abc"))
    evidence = {name: case[name] for name in others[: draw.draw(st.integers(0, 2))]}

    def probability(filling):
        def entry(child, one):
            found = data.entry(PRIORS.get(prior, no_prior), child, graph[child], one)
            shift = filling * (1 + ord(child) + sum(3**at * one[parent] for at, parent in enumerate(graph[child])))
            weights = [shift + state**2 + 1 for state in range(data.sizes[child])]
            return Fraction(weights[one[child]], sum(weights)) if found is None else found

        def total(states):
            cases = (one for one in data.assignments("abc") if states.items() <= one.items())
            return sum(math.prod(entry(child, one) for child in graph) for one in cases)

        return total({**evidence, target: case[target]}) / total(evidence) if total(evidence) else None

    model = symbn.parse(data.model(graph, prior))
    question = f"P({target}={case[target]}{' | ' * bool(evidence)}{events(evidence)})"
    values = {probability(filling) for filling in (0, 1, 7)}
    if len(values) > 1 or None in values:
        with pytest.raises(symbn.SymbnError, match="impossible|no estimate" if None in values else "no estimate"):
            symbn.answer(model, question)
    else:
        assert checked(model, question).answer == values.pop()


def test_an_empty_row_is_named():
    model = symbn.load(FRAUD)
    with pytest.raises(symbn.SymbnError, match=r'P\(Jewelry \| Fraud=no, Age=">50", Sex=female\).*add a prior'):
        symbn.answer(model, "P(Jewelry=yes | Fraud=no)")
    assert checked(model, 'P(Jewelry=yes | Fraud=no, Age="30-50")').answer == sympy.Rational(1, 4)
    assert checked(model, 'P(Fraud=yes | Gas=no, Sex=female, Jewelry=yes, Age="30-50")').answer == 0


@pytest.mark.parametrize(
    "question",
    [
        "P(Jewelry)",
        "P(Jewelry=yes | do(Fraud=yes))",
        "2 * P(Jewelry=yes)",
        "argmax P(Jewelry)",
        "Gas _|_ Jewelry",
        "sensitivity P(Jewelry=yes)",
    ],
)
def test_no_kind_of_question_fills_an_empty_row(question):
    with pytest.raises(symbn.SymbnError, match=r"Jewelry.*prior"):
        symbn.solve(symbn.load(FRAUD), question)


def test_a_state_that_never_occurs_is_kept():
    model = symbn.parse("X: a, b, c\ncount(X=a) = 2\ncount(X=b) = 1")
    assert dict(symbn.answer(model, "P(X)")) == {("a",): Fraction(2, 3), ("b",): Fraction(1, 3), ("c",): 0}
    assert symbn.answer(symbn.parse(f"{model}prior dirichlet(1)"), "P(X=c)") == Fraction(1, 6)


def test_maximum_likelihood_is_shown_as_count_over_count():
    solution = checked(symbn.parse(PAIR), "likelihood", "P(B=1 | A=0)")
    answer = json.loads(solution.json())["solutions"][0]["answer"].replace(" * ", "*")
    assert answer == "theta(A=0)^4*theta(A=1)*theta(B=0 | A=0)^3*theta(B=1 | A=0)*theta(B=1 | A=1)"
    assert "1 / (3 + 1)" in str(solution)


def test_the_likelihood_of_a_table_that_is_given():
    p = sympy.Symbol("p")
    model = symbn.parse("X ~ bernoulli(p)\n" + COIN)
    assert checked(model, "likelihood").answer == p**3 * (1 - p)
    assert checked(model.let({"p": 0.5}), "P(data)").answer == Fraction(1, 16)


def test_symbolic_counts_under_a_beta_prior():
    a, b, m, n = sympy.symbols("a b m n")
    model = symbn.parse("count(X=1) = m\ncount(X=0) = n\nprior beta(a, b)")
    posterior, next_case, _ = checked(model, "posterior X", "P(X=1)", "P(data)").answers
    assert (posterior.name, posterior.args) == ("beta", (a + m, b + n))
    assert sympy.simplify(next_case - (a + m) / (a + b + m + n)) == 0
    assert symbn.answer(model.let({"a": 2, "b": 3, "m": 1, "n": 0}), "P(data)") == Fraction(2, 5)


@pytest.mark.parametrize("states", ["no, yes", "yes, no"])
def test_the_first_argument_of_beta_is_for_on(states):
    model = symbn.parse(f"X: {states}\ncount(X=yes) = 1\nprior beta(3, 1)")
    assert checked(model, "P(X=yes)").answer == Fraction(4, 5)


def test_the_narrowest_prior_holds():
    model = symbn.parse(PAIR + "prior dirichlet(1)\nprior dirichlet(2) for B\nprior dirichlet(3, 4) for P(B | A=1)")
    whole, row, root = checked(model, "posterior B", "posterior P(B | A=1)", "posterior A").answers
    assert (whole[0].args, whole[1].args, row.args, root.args) == ((5, 3), (3, 5), (3, 5), (5, 2))
    assert symbn.parse(str(model)) == model
    assert checked(model, "P(B=1 | do(A=1))").answer == Fraction(5, 8)


def test_a_prior_on_one_row_leaves_the_others_to_maximum_likelihood():
    model = symbn.parse(PAIR + "prior dirichlet(1) for P(B | A=1)")
    assert checked(model, "P(B=1 | A=0)", "P(B=1 | A=1)").answers == (Fraction(1, 4), Fraction(2, 3))


def test_the_prior_as_an_extra_parent():
    solution = symbn.solve(symbn.parse(PAIR + "prior dirichlet(1) for B"), "factorise with prior")
    assert json.loads(solution.json())["solutions"][0]["answer"] == "P(A) * P(theta(B)) * P(B | A, theta(B))"


def test_a_markov_chain_from_counts():
    model = symbn.parse("P(X[1]=1) = 1\ncount(X[t] | X[t-1]=0) = 3, 1\ncount(X[t] | X[t-1]=1) = 1, 2")
    assert checked(model, "P(X[3]=1)").answer == Fraction(4, 9) + Fraction(1, 12)


@pytest.mark.parametrize(
    ("text", "question", "cause"),
    [
        ("count(X=1) = -1", "P(X)", "whole number"),
        ("count(X=1) = 1.5", "P(X)", "whole number"),
        (COIN + "count(X=1) = 4", "P(X)", ":3: this count is given twice"),
        (COIN + "prior dirichlet(0)", "P(X)", ":3: a pseudo-count has to be positive"),
        (COIN + "prior dirichlet(1, 2, 3)", "P(X)", "3 pseudo-counts"),
        (COIN + "prior dirichelt(1)", "P(X)", "did you mean dirichlet"),
        (COIN + "prior bdeu", "P(X)", "brackets"),
        (COIN + "prior dirichlet(1) for Y", "P(X)", "no variable Y"),
        (COIN + "prior dirichlet(1)\nprior dirichlet(2)", "P(X)", "two different priors"),
        (COIN + "P(Y=1) = 0.5\nprior dirichlet(1) for Y", "P(X)", "Y is not learned"),
        (COIN, "posterior X", "add a prior"),
        (COIN, "P(data)", "add a prior"),
        (COIN, "factorise with prior", "add a prior"),
        ("P(X=1) = 0.5", "P(data)", "give the model `data"),
        (PAIR + "prior 1", "posterior P(A | B=1)", "not a row"),
        (PAIR + "P(B=1 | A=0) = 0.5\nP(B=1 | A=1) = 0.5", "P(B)", "both a distribution and counts"),
        ("count(A=0, B=0) = 1\ncount(A=0, C=1) = 1", "P(A)", ":2: each count of whole cases"),
        ("count(A=0, B=0) = 1\ncount(A=0) = 1", "P(A)", "as well as in the data"),
        ("count(A=0, B=0) = 1\nhidden H\nH -> A", "P(A)", "H is hidden"),
    ],
)
def test_refusals(text, question, cause):
    with pytest.raises(symbn.SymbnError, match=cause):
        symbn.solve(symbn.parse(text), question)


def test_a_saved_derivation_needs_no_data_file(tmp_path, run):
    for name in ("fraud_dirichlet.bn", "fraud.csv"):
        shutil.copy(GALLERY / name, tmp_path)
    saved = tmp_path / "saved.json"
    for question, counts in (
        ("P(data)", "count(Gas | Fraud=no) = 7, 2"),
        ("best structure", "count(Fraud=no, Age="),
        ("bayes factor [Sex][Gas|Sex] against [Sex][Gas]", "count(Sex=male, Gas=yes) = 2"),
    ):
        shutil.copy(GALLERY / "fraud.csv", tmp_path)
        assert run("solve", tmp_path / "fraud_dirichlet.bn", question, "-o", saved)[0] == 0
        (tmp_path / "fraud.csv").unlink()
        assert counts in json.loads(saved.read_text())["model"]
        assert run("verify", saved)[0] == 0


def test_verify_opens_no_file_that_a_derivation_names():
    document = json.loads(symbn.solve(symbn.load(FRAUD), "P(Fraud=yes)").json())
    document["model"] = FRAUD.read_text().replace("fraud.csv", str(GALLERY / "fraud.csv"))
    with pytest.raises(symbn.SymbnError, match="no data file is opened"):
        symbn.verify(json.dumps(document))


@pytest.mark.parametrize(
    ("prior", "question", "old", "new"),
    [
        ("", "P(B=1 | A=0)", "= 3, 1", "= 2, 1"),
        ("", "P(B=1 | A=0)", "count(A) =", "prior 1\\ncount(A) ="),
        ("", "likelihood", "^4", "^5"),
        ("prior 1", "P(B=1 | A=0)", "prior 1", "prior 2"),
        ("prior 1", "P(B=1 | A=0)", "dirichlet(4, 2)", "dirichlet(2, 4)"),
        ("prior 1", "P(B=1 | A=0)", '"arguments": ["P(B | A=0)"]', '"arguments": ["P(B | A=1)"]'),
        ("prior 1", "posterior B", "dirichlet(1, 2)", "dirichlet(1, 3)"),
        ("prior 1", "P(data)", "1/30", "1/31"),
        ("prior 1", "P(data)", "beta_function(5, 2)", "beta_function(6, 2)"),
    ],
)
def test_forgeries_fail(prior, question, old, new):
    saved = json.dumps(json.loads(symbn.solve(symbn.parse(PAIR + prior), question).json()))
    assert old in saved
    with pytest.raises(symbn.SymbnError, match="chain"):
        symbn.verify(saved.replace(old, new))


def test_a_mean_cannot_cite_the_posterior_of_another_row():
    document = json.loads(symbn.solve(symbn.parse(PAIR + "prior 1"), "P(B=1 | A=0)", "P(B=1 | A=1)").json())
    document["solutions"][1]["chains"][-1]["steps"][1]["lemmas"] = [1]
    with pytest.raises(symbn.SymbnError, match="another row"):
        symbn.verify(json.dumps(document))


def test_the_logarithm_of_the_marginal_likelihood_under_an_irrational_prior():
    a = math.e
    expected = math.log(a * (a + 1) * (a + 2) * a / math.prod(2 * a + step for step in range(4)))
    assert float(symbn.solve(symbn.parse(COIN + "prior exp(1)"), "log(P(data))").answer) == pytest.approx(expected)


GAP = "A: a, b, c\ncount(A) = 4, 0, 0\ncount(B | A=a) = 3, 1\n"


def test_setting_an_entry_leaves_no_row_without_an_estimate(run, tmp_path):
    (model := tmp_path / "gap.bn").write_text(GAP)
    asked = ("solve", model, "P(B=1 | A=a)", "--answers", "--let", "P(B=1 | A=b) = 0.5")
    status, _, message = run(*asked)
    assert status == 2 and "P(B | A=c) has no estimate" in message
    assert run(*asked, "--let", "P(B=1 | A=c) = 0.5")[1] == "1/4\n"


@pytest.mark.parametrize(
    ("model", "question"),
    [
        (GAP, "perfect map"),
        (GAP, "imap B, A"),
        ("X[t]: a, b\nP(X[1]) = 0.5, 0.5\ncount(X[t] | X[t-1]=a) = 3, 1", "stationary X"),
    ],
)
def test_questions_on_the_whole_model_need_every_row(model, question):
    with pytest.raises(symbn.SymbnError, match="has no estimate"):
        symbn.answer(symbn.parse(model), question)


def test_an_unused_prior_is_reported():
    assert "prior is not used" in symbn.parse("A -> B\nprior 1").notes[0]


def test_the_marginal_likelihood_keeps_the_order_of_a_beta_prior():
    text = symbn.solve(symbn.parse("count(X=1) = m\ncount(X=0) = l\nprior beta(a, b)"), "P(data)").json()
    assert "beta_function(a + m, b + l) / beta_function(a, b)" in text


def test_fit_writes_the_format_that_the_name_shows(run, tmp_path):
    assert run("fit", FRAUD, GALLERY / "fraud.csv", "--prior", "1", "-o", saved := tmp_path / "fraud.bif")[0] == 0
    assert "probability ( Gas | Fraud )" in saved.read_text()
    assert float(symbn.answer(symbn.load(saved), "P(Fraud=yes)")) == pytest.approx(1 / 6)


def test_the_logarithm_of_a_long_marginal_likelihood_is_one_term():
    answer = symbn.solve(symbn.parse("count(X) = 700, 500\nprior 1"), "log(P(data))").answer
    assert answer.count(sympy.log) == 1
    assert float(answer) == pytest.approx(math.lgamma(701) + math.lgamma(501) - math.lgamma(1202))
