"""`parameters`."""

from __future__ import annotations

from symbn.exact.ratio import Value
from symbn.exact.values import value_of
from symbn.model.network import Network
from symbn.planners.kind import Kind
from symbn.planners.proof import Proof
from symbn.proof.derivation import Lemma
from symbn.proof.rules.counting import counted_nodes, joint_parameters, node_parameters
from symbn.prose import Detail, Prose, joined
from symbn.terms.text import text
from symbn.terms.types import Compare, Items, Phrase, Term, sum_of
from symbn.terms.walk import symbols_in

_MOST_COUNTS_ADDED = 20


def _asks_for_parameters(network: Network, term: Term) -> bool:
    return isinstance(term, Phrase) and term.words[0] == "parameters" and not network.templates


def _count(network: Network, term: Term) -> Value:
    assert isinstance(term, Phrase)
    nodes = counted_nodes(network, term)
    if "joint" in term.words:
        return value_of(joint_parameters(nodes))
    return value_of(sum_of(node_parameters(network, node) for node in nodes))


def _parameters(proof: Proof, term: Term) -> Lemma:
    assert isinstance(term, Phrase)
    if "joint" in term.words:
        return _count_joint(proof, term)
    nodes = counted_nodes(proof.network, term)
    if any(node.law is None or node.law.parameter_count() is None for node in nodes):
        proof.say("A table has one row for each combination of the parents' states.")
        proof.say("Each row sums to 1, so one of its entries is not free.")
    else:
        proof.say("Count the free parameters of each variable's distribution.")
    draft = proof.chain(term).apply("count_parameters", detail=Detail.BRIEF).calculate()
    lemma = draft.finish(show=False)
    proof.show(lemma, equations=False)
    total = lemma.steps[0].result
    shown = Compare("=", total, lemma.end) if total != lemma.end and len(nodes) <= _MOST_COUNTS_ADDED else lemma.end
    proof.say("In all, the number of free parameters is ", shown, ".")
    if len(nodes) > 1 and not proof.network.joint and not any(node.continuous for node in nodes):
        words = (*(word for word in term.words if word != "unshared"), "joint")
        _count_joint(proof, Phrase(words, (*term.groups[: len(words) - 1], Items(()))))
    return lemma


def _count_joint(proof: Proof, term: Phrase) -> Lemma:
    lemma = proof.chain(term).apply("count_joint").calculate().finish(show=False)
    formula = lemma.steps[0].result
    shown = formula if len(text(lemma.end)) > 15 or symbols_in(formula) else Compare("=", formula, lemma.end)
    proof.say("A full joint table needs one number for each joint state but the last: ", shown, ".")
    return lemma


def _parameters_heading(term: Term) -> Prose:
    assert isinstance(term, Phrase)
    named = joined(term.after("of"))
    if "joint" in term.words:
        return ("How many free parameters has a joint table", *((" on ", *named) if named else ()), "?")
    return ("How many free parameters ", *(("belong to ", *named) if named else ("has the model",)), "?")


KINDS = (Kind(_asks_for_parameters, _parameters, _count, _parameters_heading),)
