"""Variable elimination, shown: each new factor is named and has its table."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence

from symbn import limits
from symbn.errors import LimitError
from symbn.graph.elimination import elimination_order
from symbn.model.network import Network
from symbn.planners.arithmetic import substitute
from symbn.planners.proof import Draft, Proof
from symbn.progress import tracked
from symbn.proof.derivation import Lemma
from symbn.prose import Cite, Detail, counted, joined
from symbn.terms.binding import free_variables
from symbn.terms.types import Factor, Sum, Term, Var, as_vars, factors_of, product_of
from symbn.terms.walk import subterms

_DEEPEST_FORMULA = 25
_MOST_STAGES_SHOWN = 4
_MOST_FACTORS_INTRODUCED = 6


def size(network: Network, names: Sequence[str]) -> int:
    """The number of combinations of states. A symbolic number of states counts as two."""
    return math.prod(len(network.node(name).states) or 2 for name in names)


def chosen_order(proof: Proof) -> tuple[str, ...] | None:
    """The user's order of elimination, perhaps empty; None unless the user asked for elimination."""
    return proof.route.order if proof.route and proof.route.name == "eliminating" else None


def order_for(proof: Proof, total: Sum) -> list[str]:
    """The order in which to sum out, refused at once if its tables would be too much to work through."""
    scopes = [free_variables(factor) for factor in factors_of(total.body)]
    sizes = {name: size(proof.network, [name]) for scope in [total.variables, *scopes] for name in scope}
    first = [name for name in chosen_order(proof) or () if name in total.variables]
    try:
        order = elimination_order(scopes, total.variables, sizes, limits.DERIVATION, first)
        sums: list[Sum] = []
        for body in bucket_sums(total, order, lambda: Factor("", as_vars(free_variables(sums[-1])))):
            sums.append(body)
        cost = sum(size(proof.network, free_variables(body.body)) * len(factors_of(body.body)) for body in sums)
        limits.DERIVATION.check(cost, "a worked solution")
    except LimitError as error:
        error.cause += ", or ask for the answer alone with --answers"
        raise
    return order


def bucket_sums(total: Sum, order: Sequence[str], named: Callable[[], Term]) -> Iterator[Sum]:
    """Each variable's sum over the factors that mention it. `named` gives the factor that stands for the last one."""
    turn = {name: index for index, name in enumerate(order)}
    buckets: list[list[Term]] = [[] for _ in range(len(order) + 1)]

    def file(factor: Term) -> None:
        buckets[min((turn[name] for name in free_variables(factor) if name in turn), default=len(order))].append(factor)

    for factor in factors_of(total.body):
        file(factor)
    for name in tracked(order, "Eliminating"):
        yield Sum((name,), product_of(buckets[turn[name]]), total.operator)
        file(named())


def definitions_in(proof: Proof, term: Term) -> list[Lemma]:
    return [proof.page.kernel.definitions[part.name] for part in subterms(term) if isinstance(part, Factor)]


def eliminate(draft: Draft) -> Lemma:
    """Finish a chain whose line is one sum of products of entries."""
    proof, total = draft.proof, draft.line
    assert isinstance(total, Sum)
    order = order_for(proof, total)
    headline = draft.finish(final=False) if draft.steps else None
    definitions = new_factors(proof, total, order)
    draft = proof.chain(draft.start)
    if headline:
        draft.apply("cite", lemmas=[headline], detail=Detail.NEVER, explained=False)
    if proof.network.bare and len(order) > _DEEPEST_FORMULA:
        return (draft if headline else draft.apply("reorder", total)).finish(show=False)
    proof.say(*(("So ", Cite(headline.number), " becomes") if headline else ("So",)))
    few = len(order) <= _MOST_STAGES_SHOWN and len(factors_of(total.body)) <= _MOST_FACTORS_INTRODUCED
    for lemmas in [[lemma] for lemma in definitions] if few else [definitions]:
        draft.apply("name_factor", lemmas=lemmas)
    if not proof.network.bare:
        return substitute(draft, definitions_in(proof, draft.line)).finish()
    for lemma in reversed(definitions):
        draft.apply("cite", lemmas=[lemma], detail=Detail.NEVER, explained=False)
    return draft.finish()


def new_factors(proof: Proof, total: Sum, order: Sequence[str]) -> list[Lemma]:
    network = proof.network
    if len(order) > 1:
        proof.say("Eliminate the variables in the order ", *joined(as_vars(order), ", "), ".")
    lemmas: list[Lemma] = []
    for body in bucket_sums(total, order, lambda: lemmas[-1].start):
        if len(order) <= _MOST_FACTORS_INTRODUCED:
            proof.say("Summing out ", Var(body.variables[0]), " gives")
        draft = proof.define(body)
        if not network.bare:
            draft.apply("tabulate", *draft.start.children(), lemmas=definitions_in(proof, body), explained=False)
        lemmas.append(draft.finish(final=False))
    largest = max((lemma.start for lemma in lemmas), key=lambda factor: size(network, free_variables(factor)))
    if all(network.node(name).states for name in free_variables(largest)):
        entries = counted(size(network, free_variables(largest)), "entry", "entries")
        proof.say(
            *(("The largest new factor, ", largest, ",") if len(order) > 1 else ("This factor",)), f" has {entries}."
        )
    return lemmas
