"""Densities, posteriors and moments where Gaussian variables have discrete parents.

An observed Gaussian is one more table on its discrete parents, so the discrete engine does the summing.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from symbn.engine.discrete import impossible, probability
from symbn.engine.elimination import relative_weights, weights
from symbn.exact.ratio import Value
from symbn.exact.values import is_zero, reduced, value_of
from symbn.model.events import all_assignments
from symbn.model.leaves import Observations, entries_for, normal_formula, normal_of, split_observations
from symbn.model.mixtures import component_mean, selectors
from symbn.model.network import Network
from symbn.model.node import Piece
from symbn.terms.binding import free_variables
from symbn.terms.types import Call, Mul, Term


def likelihoods(network: Network, observed: Observations) -> list[Piece]:
    """For each observation, its density at every state of its discrete parents."""
    pieces = []
    for entry in entries_for(network, observed):
        names = free_variables(entry)
        normals = (normal_of(network, entry, states) for states in all_assignments(network, names))
        values = [reduced(value_of(normal_formula(normal))) for normal in normals]
        pieces.append(Piece(tuple(names), tuple(len(network.states(name)) for name in names), values))
    return pieces


def mixed_density(network: Network, events: Sequence[Term], given: Sequence[Term] = ()) -> Value:
    """density(events | given), which is a probability if the events are all on discrete variables."""
    _require_possible(network, given)
    return reduced(_joint(network, (*events, *given)) / (_joint(network, given) if given else 1))


def mixed_distribution(network: Network, variables: Sequence[str], given: Sequence[Term]) -> list[Value]:
    """P(variables | given) for each combination of states, the last variable fastest."""
    _require_possible(network, given)
    discrete, observed = split_observations(network, given)
    return relative_weights(network, variables, discrete, likelihoods(network, observed)).values()


def mixed_moment(network: Network, term: Call) -> Value:
    names, observed = selectors(network, term.arguments, term.given)
    _require_possible(network, term.given)
    shares = mixed_distribution(network, names, term.given) if names else [Fraction(1)]

    def mean(quantity: Term) -> Value:
        cases = zip(all_assignments(network, names), shares, strict=True)
        parts = (share * component_mean(network, quantity, states, observed) for states, share in cases if share != 0)
        return sum(parts, Fraction(0))

    first, last = term.arguments[0], term.arguments[-1]
    return mean(first) if term.name == "E" else mean(Mul((first, last))) - mean(first) * mean(last)


def _joint(network: Network, events: Sequence[Term]) -> Value:
    discrete, observed = split_observations(network, events)
    return weights(network, (), discrete, likelihoods(network, observed)).values()[0]


def _require_possible(network: Network, given: Sequence[Term]) -> None:
    """A Gaussian density is never 0, so only the discrete evidence can be impossible."""
    discrete, observed = split_observations(network, given)
    for entry in entries_for(network, observed):
        for states in all_assignments(network, free_variables(entry)):
            normal_of(network, entry, states)
    if discrete and is_zero(probability(network, discrete)):
        raise impossible(discrete)
