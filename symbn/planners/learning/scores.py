"""`P(data)` and Bayes factors."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from symbn.errors import SymbnError
from symbn.exact.ratio import Value
from symbn.exact.values import is_arithmetic, sign, value_of
from symbn.learning.counted import Counted
from symbn.learning.scores import Family, ScoredRow, check_size, has_whole_counts, score, scored_rows
from symbn.model.network import Network
from symbn.planners.kind import Kind
from symbn.planners.learning.tables import is_first_use
from symbn.planners.proof import Draft, Proof
from symbn.proof.derivation import Lemma
from symbn.proof.rules.learned_scores import FIRST, SECOND, beta_ratios_of, compared_graphs, own_families, score_term
from symbn.proof.rules.learned_tables import DATA, known_likelihood
from symbn.prose import Amount, Arrows, Detail, Prose, joined
from symbn.terms.types import Add, Call, Compare, Div, Mul, Phrase, Prob, Symbol, Term, product_of
from symbn.terms.walk import symbols_in

_MOST_ROWS_SHOWN = 16


def _is_known(network: Network, family: Family) -> bool:
    return not isinstance(network.node(family[0]).law, Counted)


def _rows(network: Network, families: Sequence[Family]) -> list[ScoredRow]:
    return [row for family in families if not _is_known(network, family) for row in scored_rows(network, *family)]


def _marginal_likelihood(network: Network, term: Term) -> Value | Term:
    families = own_families(network)
    rows = _rows(network, families)
    if not has_whole_counts(rows):
        return product_of(beta_ratios_of(scored_rows(network, *family)) for family in families)
    known = product_of(known_likelihood(network, family[0]) for family in families if _is_known(network, family))
    return score(rows) * value_of(known)


def _changed(network: Network, term: Term) -> tuple[list[Family], list[Family]]:
    first, second = compared_graphs(network, term)
    return [one for one in first if one not in second], [one for one in second if one not in first]


def _bayes_factor(network: Network, term: Term) -> Value:
    above, below = (_rows(network, families) for families in _changed(network, term))
    if not has_whole_counts([*above, *below]):
        raise SymbnError("a Bayes factor needs counts that are numbers")
    check_size([*above, *below])
    return score(above) / score(below)


def _score(proof: Proof, family: Family, whole: bool) -> Lemma:
    term = score_term(family)
    if earlier := next((lemma for lemma in proof.page.results if lemma.start == term), None):
        return earlier
    draft = proof.chain(term).apply("integrate_out", detail=Detail.BRIEF)
    long = len(draft.line.children()) > _MOST_ROWS_SHOWN
    if whole and not is_arithmetic(draft.line):
        draft.apply("beta_ratios", detail=Detail.NEVER if long else Detail.NORMAL)
    if long and whole:
        draft = proof.chain(term).apply("integrate_out", detail=Detail.NEVER)
        draft.attempt("beta_ratios", detail=Detail.NEVER)
        draft.apply("arithmetic")
    return (draft.calculate() if whole else draft).finish()


def _explain_scores(proof: Proof, families: Sequence[Family]) -> None:
    if not is_first_use(proof, "integrate_out") or all(_is_known(proof.network, family) for family in families):
        proof.say("The factors are")
        return
    a, n, a1, a2 = map(Symbol, ("a", "n", "a1", "a2"))
    ratio = Div(Call("beta_function", (Add((a, n)),)), Call("beta_function", (a,)))
    gammas = Div(Mul((Call("gamma", (a1,)), Call("gamma", (a2,)))), Call("gamma", (Add((a1, a2)),)))
    proof.say("Averaged over its prior, a row with pseudo-counts ", a, " and counts ", n, " contributes ", ratio, ",")
    proof.say("where ", Compare("=", Call("beta_function", (a1, a2)), gammas), ", and likewise for more states.")
    proof.say("A row with no cases contributes 1.")


def _from_scores(draft: Draft, families: Sequence[Family]) -> Lemma:
    proof = draft.proof
    whole = has_whole_counts(_rows(proof.network, families))
    if not all(any(lemma.start == score_term(family) for lemma in proof.page.results) for family in families):
        _explain_scores(proof, families)
    lemmas = [_score(proof, family, whole) for family in families]
    proof.say("So")
    return draft.apply("cite", lemmas=lemmas).calculate().finish()


def _data(proof: Proof, term: Term) -> Lemma:
    families = own_families(proof.network)
    proof.say(
        "The tables are independent under the prior, so there is one factor ",
        Symbol("m"),
        " for each variable: the probability of its column of the data, given its parents' columns.",
    )
    return _from_scores(proof.chain(term).apply("decompose_data"), families)


def edges_of(families: Sequence[Family]) -> Prose:
    edges = [Arrows((parent, child), (True,)) for child, parents in families for parent in parents]
    return ("the edges " if len(edges) > 1 else "the edge ", *joined(edges)) if edges else ("no edges",)


def _compare(proof: Proof, term: Term) -> Lemma:
    (first, second), (above, below) = compared_graphs(proof.network, term), _changed(proof.network, term)
    proof.say(
        "Let ", FIRST, " be the graph with ", *edges_of(first), ", and ", SECOND, " that with ", *edges_of(second), "."
    )
    proof.say(
        "The probability of the data under a graph has one factor ",
        Symbol("m"),
        " for each variable: the probability of its column, given its parents' columns.",
    )
    draft = proof.chain(term).apply("ratio_of_scores", detail=Detail.BRIEF)
    return _from_scores(draft, [*above, *below]) if above else draft.finish()


def _verdict(proof: Proof, term: Term, answer: Term) -> Prose:
    if symbols_in(answer):
        return ()
    value = value_of(answer)
    if value == 1:
        return ("The data is equally probable under both graphs.",)
    if sign(value - Fraction(1)) == 1:
        return ("The data favours ", FIRST, ": it is ", Amount(answer), " times as probable as under ", SECOND, ".")
    inverse = Div(*reversed(answer.children())) if isinstance(answer, Div) else answer
    return ("The data favours ", SECOND, ": it is ", Amount(inverse), " times as probable as under ", FIRST, ".")


KINDS = (
    Kind(
        lambda network, term: term == Prob((DATA,)),
        _data,
        _marginal_likelihood,
        heading=lambda term: ("Find the marginal likelihood ", term, "."),
        priority=95,
    ),
    Kind(
        lambda network, term: isinstance(term, Phrase) and term.words[0] == "bayes factor",
        _compare,
        _bayes_factor,
        heading=lambda term: ("Find the Bayes factor between two graphs.",),
        remark=_verdict,
    ),
)
