import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import symbn
from symbn.exact.decimals import rounded as rounded_constant
from symbn.render.elision import DOTS, elided_items
from symbn.render.latex.formulas import Typesetter
from symbn.render.latex.names import escaped, unescaped
from symbn.render.notation import numbers_respelt
from symbn.render.style import Style
from symbn.syntax.parser import parse_term
from symbn.terms.types import Is, Items
from tests.sheets.common import GAUGE, GRASS, saved


def gauge(notation):
    return symbn.solve(symbn.load(GAUGE), notation=notation)


@pytest.mark.parametrize(
    ("notation", "present", "absent"),
    [
        ("", r"p(F{=}0 \mid G{=}0)", "P("),
        ("probability=P", r"P(F{=}0 \mid G{=}0)", "p("),
        ("probability=blackboard", r"\mathbb{P}(F{=}0 \mid G{=}0)", "p("),
        ("events=signs", r"p({-}f \mid {-}g)", "{=}"),
        ("events=negation", r"p(\neg f \mid \neg g)", "{=}"),
        ("events=superscript", r"p(f^{0} \mid g^{0})", "{=}"),
        ("numbers=fractions", r"\frac{81}{100}", "0.81"),
        ("numbers=decimals", r"\approx \boxed{0.257}", "{35}"),
        ("digits=5", r"\approx 0.25714", "0.257\n"),
        ("pictures=none", "tabular", "tikzpicture"),
    ],
)
def test_notation_changes_the_page_and_not_the_derivation(notation, present, absent):
    solution = gauge(notation)
    assert present in solution.latex()
    assert absent not in solution.latex()
    assert solution.json() == gauge("").json()


def test_each_level_of_detail_adds_lines():
    brief, normal, full = (str(gauge(f"detail={level}")).count(" = ") for level in ("brief", "normal", "full"))
    assert brief < normal < full


@pytest.mark.parametrize("numbers", ["mixed", "decimals", "fractions"])
def test_every_equals_sign_between_numbers_is_true(numbers):
    model = symbn.parse("P(A=1) = 1/3\nP(B=1 | A=1) = 1/4\nP(B=1 | A=0) = 0.15")
    page = str(symbn.solve(model, "P(A=1 | B=1)", "P(A | B=0)", notation=f"numbers={numbers}"))
    pairs = re.findall(r"(?<== )(?=([-+*/ ().\d]+) = ([-+*/().\d]+)(?:$|  | ≈))", page, re.M)
    assert pairs
    assert all(symbn.answer(model, left) == symbn.answer(model, right) for left, right in pairs)


def test_a_rounded_number_never_becomes_a_fraction():
    source = "count(A=0) = 3\ncount(A=1) = 4\nprior dirichlet(0.5)"
    page = str(symbn.solve(symbn.parse(source), "P(A=1)", notation="numbers=fractions"))
    assert "0.5" not in page
    rounded, exact = rounded_constant(parse_term("1/3")), parse_term("0.5")
    assert numbers_respelt(Items((rounded, exact)), Style(numbers="fractions"), {"0.5"}) == parse_term("0.333, 1/2")


def test_the_flag_overrules_the_file(run):
    assert "is a collider" in " ".join(run("solve", GRASS)[1].split())
    page = run("solve", GRASS, "--notation", "vocabulary=bishop")[1]
    assert ("head-to-head" in page, "collider" in page, "P(+s | +w)" in page) == (True, False, True)


@pytest.mark.parametrize(
    ("source", "question", "events", "heading"),
    [
        ("G: g1, g2, g3\nP(G) = 0.2, 0.3, 0.5", "P(G=g2)", "superscript", "P(g^2)"),
        ("G: g1, g2, g3\nP(G) = 0.2, 0.3, 0.5", "P(G=g2)", "signs", "P(G=g2)"),
        ("A: yes, no\nP(A) = 0.2, 0.8", "P(A=no)", "signs", "P(-a)"),
        ("P(a=1) = 0.2", "P(a=1)", "negation", "P(a=1)"),
        ("P(F=1) = f", "P(F=1)", "negation", "P(F=1)"),
        ("P(A=1) = 0.2\nP(a=1) = 0.3", "P(A=1, a=0)", "signs", "P(A=1, a=0)"),
    ],
)
def test_an_event_is_shortened_only_where_that_is_clear(source, question, events, heading):
    assert f"Find {heading}." in str(symbn.solve(symbn.parse(source), question, notation=f"events={events}"))


def test_a_density_keeps_its_small_letter():
    model = symbn.parse("P(C=1) = 0.5\nY | C=0 ~ N(0, 1)\nY | C=1 ~ N(1, 1)")
    page = symbn.solve(model, "P(C=1 | Y=2)", notation="probability=P").latex()
    assert (r"P(C{=}1 \mid Y{=}2)" in page, "p(Y" in page, "P(Y" in page) == (True, True, False)


@pytest.mark.parametrize(
    ("notation", "cause"),
    [
        ("event=signs", "did you mean events"),
        ("events=sings", "did you mean signs"),
        ("signs", "events=signs"),
        ("digits=0", "from 1 to 30"),
        ("digits=1e9", "from 1 to 30"),
    ],
)
def test_bad_notation_names_its_place(run, tmp_path, notation, cause):
    model = saved(tmp_path, f"P(A=1) = 0.5\nnotation {notation}\n? P(A=1)")
    for arguments, place in (((model,), f"{model}:2:"), ((GAUGE, "--notation", notation), notation)):
        status, _, message = run("solve", *arguments)
        assert (status, place in message, cause in message) == (2, True, True)


def test_the_story_follows_the_tables_and_survives_saving(run):
    assert "has run (+s) with probability 0.3 " in run("solve", GRASS, "--let", "P(S=1) = 0.3")[1]
    model = symbn.load(GRASS)
    assert str(symbn.solve(symbn.parse(str(model)))) == str(symbn.solve(model))
    assert "story" in json.loads(symbn.solve(model).json())["model"]


def test_a_story_may_only_quote_entries(run, tmp_path):
    model = saved(tmp_path, 'P(A=1) = 0.5\nstory "{x} `?!` {P(B=1)}"\n? P(A=1)')
    status, _, message = run("solve", model)
    assert (status, f"{model}:2: {{P(B=1)}}" in message) == (2, True)


@pytest.mark.parametrize(
    ("source", "sentence"),
    [
        ("a -> b", "Each variable has 2 states."),
        ("a: K states\nb: x, y, z\nc: 3 states\na -> b -> c", "a has K states; b and c have 3 states."),
        ("hidden a\na -> b", "a is never observed."),
    ],
)
def test_the_sheet_states_what_its_questions_rest_on(source, sentence):
    assert sentence in str(symbn.solve(symbn.parse(source), "parameters"))


def test_no_line_repeats_the_one_before():
    page = str(symbn.solve(symbn.parse("P(A=1) = a\nP(B=1) = b"), "P(A, B)"))
    assert ("= a*b" in page, "a*b = a*b" in page) == (True, False)


def test_a_verdict_follows_the_formal_question():
    page = " ".join(str(symbn.solve(symbn.load(GRASS))).split())
    assert "Is S _|_ N? Yes" in page


@given(st.lists(st.tuples(st.integers(1, 30), st.integers(1, 12), st.sampled_from("01")), min_size=1, max_size=3))
def test_dots_stand_for_exactly_what_they_suggest(stretches):
    items = [Is(f"X{first + step}", state) for first, length, state in stretches for step in range(length)]
    short, restored = elided_items(items), []
    for index, item in enumerate(short):
        if item != DOTS:
            restored.append(item)
            continue
        before, after = short[index - 1], short[index + 1]
        restored += [Is(f"X{n}", before.state) for n in range(int(before.variable[1:]) + 1, int(after.variable[1:]))]
    assert restored == items
    assert DOTS in short or all(length < 7 for _, length, _ in stretches)


def test_a_long_chain_is_printed_with_dots_and_one_table():
    rows = (f"P(X{n}=1 | X{n - 1}={state}) = 0.{2 + 5 * state}" for n in range(2, 13) for state in (0, 1))
    page = symbn.solve(symbn.parse("\n".join(["P(X1=1) = 0.5", *rows])), "P(X12=1)")
    assert r"p(X_{3} \mid X_{2}) \cdots" in page.latex()
    assert page.latex(questions_only=True).count(r"\toprule") == 2


@pytest.mark.parametrize(
    ("source", "latex"),
    [
        ("0 < p <= 1", r"0 < p \le 1"),
        ("q*q", r"q \times q"),
        ("inverse(transpose(A))", r"(A^{\mathsf{T}})^{-1}"),
        ("E([a, b])", r"\mathbb{E}{\left[\begin{pmatrix} a \\ b \end{pmatrix}\right]}"),
    ],
)
def test_mathematics(source, latex):
    assert Typesetter().latex(parse_term(source)) == latex


def test_each_sum_in_a_product_of_sums_has_brackets():
    assert Typesetter().latex(parse_term("sum(a: P(a)) * sum(b: P(b))")).count(r"\Bigl(") == 2


@given(st.text(r"""ab {}\$%&#_^~<>|"`-',éθ≤₂Дя""", max_size=12))
def test_escaping_loses_nothing(words):
    assert unescaped(escaped(words)) == words
