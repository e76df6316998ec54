"""`stationary X`."""

from __future__ import annotations

from symbn.model.network import Network
from symbn.model.slices import Slices
from symbn.planners.arithmetic import put_together
from symbn.planners.kind import Kind
from symbn.planners.proof import Proof
from symbn.planners.sequences.recursions import recursion
from symbn.proof.derivation import Lemma
from symbn.proof.rules.sequences_stationary import stationary_question
from symbn.prose import Cite, Detail, Prose, joined
from symbn.terms.types import Phrase, Prob, Symbol, Term, Var, as_vars
from symbn.terms.walk import variables_in


def _applies(network: Network, term: Term) -> bool:
    return isinstance(term, Phrase) and term.words == ("stationary",)


def _derive(proof: Proof, term: Term) -> Lemma:
    assert isinstance(term, Phrase)
    asked, slices = stationary_question(proof.network, term)
    if not slices.memory:
        proof.say("No step depends on an earlier one.")
        return put_together(proof.chain(term).apply("memoryless", detail=Detail.BRIEF))
    chain = Prob(as_vars(slices.carried(slices.at(0))))
    lemmas = [proof.known(chain) or _one_step(proof, slices, chain, ("One step of the chain gives",))]
    if not set(variables_in(asked)) <= set(variables_in(chain)):
        lemmas.append(_one_step(proof, slices, asked, ("and in the same way",)))
    both = ("both sides of ", Cite(lemmas[0].number))
    proof.say("A stationary distribution ", Symbol("pi"), " is one that can stand on ", *both, ":")
    lemma = proof.chain(term).apply("balance", lemmas=lemmas).finish(show=False, final=False)
    proof.show(lemma, equations=False)
    return lemma


def _one_step(proof: Proof, slices: Slices, wanted: Prob, lead: Prose) -> Lemma:
    proof.say(*lead)
    return recursion(proof, slices, wanted, slices.at(0))


def _heading(term: Term) -> Prose:
    assert isinstance(term, Phrase)
    items = term.after("stationary")
    what = "distribution" if all(isinstance(item, Var | Symbol) for item in items) else "probability"
    return (f"Find the stationary {what} of ", *joined(items), ".")


STATIONARY = Kind(_applies, _derive, heading=_heading)
