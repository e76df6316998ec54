"""Showing, with no engine, that events have positive probability: by one assignment of non-zero weight."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from symbn.errors import ProofError, shortened
from symbn.exact.ranges import nonzero_conditions
from symbn.exact.values import is_zero
from symbn.model.events import all_assignments, cells, holds
from symbn.model.network import Network, simple_variables
from symbn.terms.binding import Assignment, as_events, bound, free_variables
from symbn.terms.text import text
from symbn.terms.types import ZERO, Compare, Is, Items, Prob, Term
from symbn.terms.walk import variables_in

Search = Callable[[Network, Sequence[Term]], Assignment | None]

_MOST_WITNESSES = 256


class Evidence:
    """The witnesses of one step. A planner passes a search that finds them; the checker has only those saved."""

    def __init__(self, witnesses: Iterable[Term] = (), search: Search | None = None) -> None:
        self._assignments: list[Assignment] = [_as_assignment(witness) for witness in witnesses]
        self._search = search

    @property
    def witnesses(self) -> tuple[Items, ...]:
        return tuple(Items(as_events(assignment)) for assignment in self._assignments)

    def possible(self, network: Network, events: Sequence[Term]) -> list[Term]:
        """Fail unless the events can occur for every state of their free variables. Returns what that assumes."""
        if not events:
            return []
        probability = Prob(tuple(events))
        unless_zero: list[Term] = [Compare("!=", probability, ZERO)]
        simple = simple_variables(events) is not None
        if network.bare:
            if not is_consistent(network, events):
                raise _not_shown(probability)
            return unless_zero
        if simple and not network.has_parameters and _all_positive(network, variables_in(*events)):
            return []
        free = free_variables(probability)
        if cells(network, free) > _MOST_WITNESSES:
            raise _not_shown(probability)
        conditions: dict[Term, None] = {}
        exact = True
        for states in all_assignments(network, free):
            assignment = self._witness(network, bound(probability, states).children())
            for factor in network.weight_factors(assignment):
                if is_zero(factor):
                    raise _not_shown(probability)
                conditions.update(dict.fromkeys(nonzero_conditions(factor, network.ranges)))
            exact = exact and simple and len(assignment) == len(events)
        # One assignment's conditions are more than is needed, unless it is the only way for the events to occur.
        return list(conditions) if exact or not conditions else unless_zero

    def _witness(self, network: Network, events: Sequence[Term]) -> Assignment:
        needed = variables_in(*events)
        for assignment in self._assignments:
            if all(name in assignment for name in needed) and all(holds(event, assignment) for event in events):
                return assignment
        found = self._search(network, events) if self._search else None
        if found is None:
            raise _not_shown(Prob(tuple(events)))
        self._assignments.append(found)
        return found


def _all_positive(network: Network, names: Sequence[str]) -> bool:
    if network.joint:
        return network.joint.table.positive
    return all(network.table(name).positive for name in network.ancestors(names))


def is_consistent(network: Network, events: Sequence[Term]) -> bool:
    """Whether logic alone allows the events, for every state of their free variables."""
    if simple_variables(events) is not None:
        return True
    probability = Prob(tuple(events))
    return all(
        any(
            all(holds(event, states) for event in bound(probability, free).children())
            for states in all_assignments(network, variables_in(*events))
        )
        for free in all_assignments(network, free_variables(probability))
    )


def _as_assignment(witness: Term) -> Assignment:
    events = witness.items if isinstance(witness, Items) else (witness,)
    assignment = {event.variable: event.state for event in events if isinstance(event, Is)}
    if len(assignment) < len(events):
        raise ProofError("a witness gives each of its variables one state")
    return assignment


def _not_shown(probability: Prob) -> ProofError:
    return ProofError(f"nothing shows that {shortened(text(probability))} is not 0")
