"""Refuses a question whose answer depends on a row that has no cases and no prior."""

from __future__ import annotations

import bisect
import random
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from symbn.errors import SymbnError, UndefinedError
from symbn.exact.ratio import Value
from symbn.exact.values import parameters_of
from symbn.learning.counted import Counted, row_events
from symbn.learning.least_squares import Fitted, discrete_among
from symbn.learning.scores import ADVICE
from symbn.model.network import Network
from symbn.model.table import Table
from symbn.planners.kind import Kind
from symbn.proof.rules.learned_tables import is_learned_entry, located_row, row_of
from symbn.terms.text import text
from symbn.terms.types import Phrase, Prob, Term, Var
from symbn.terms.walk import subterms, symbols_in, variables_in

Gap = tuple[str, int]
"""A variable, and a row of its law."""

_ON_PROBABILITIES = ("argmax", "solve", "sensitivity", "estimate", "stationary")


def refuse_unestimated(network: Network, term: Term, kind: Kind) -> None:
    """Such a row holds unknowns, so the question is refused exactly if its answer would."""
    if not network.kinds_of_law & {Counted, Fitted} or kind.answer is None:
        return
    if isinstance(term, Phrase) and term.words[0] not in _ON_PROBABILITIES:
        return
    unknowns = {
        unknown: (node.name, row)
        for node in network.written_nodes
        if isinstance(node.law, Counted | Fitted)
        for unknown, row in node.law.unknowns.items()
    }
    if not unknowns or not (names := variables_in(term)):
        return
    for part in subterms(term):
        if isinstance(part, Prob) and is_learned_entry(network, part):
            table, row = located_row(network, row_of(part))
            if row in table.unknowns.values():
                raise _refusal(network, (variables_in(part)[0], row))
    upstream = set(network.nodes if network.templates else network.ancestors(names))
    gaps = [gap for gap in dict.fromkeys(unknowns.values()) if gap[0] in upstream]
    if not gaps and not network.templates:
        return
    try:
        _refuse_if_numbers_matter(network, term, kind, [gap for gap in gaps if network.node(gap[0]).states])
        answer = kind.answer(network, term)
    except UndefinedError as error:
        error.cause += f"; it is 0 under maximum likelihood for what never occurs in the data, so {ADVICE}"
        raise
    for name in symbols_in(answer) if isinstance(answer, Term) else parameters_of(answer):
        if name in unknowns:
            raise _refusal(network, unknowns[name])


def _refuse_if_numbers_matter(network: Network, term: Term, kind: Kind, gaps: Sequence[Gap]) -> None:
    """Fill the rows in two ways. That is far quicker than working with many unknowns, and bisection finds the row."""

    def answer_with(changed: int) -> Value | Term:
        assert kind.answer
        tables: dict[str, list[Value]] = {}
        for index, (name, row) in enumerate(gaps):
            table, numbers = network.table(name), random.Random(2 * index + (index < changed))
            assert isinstance(table, Table)
            weights = [numbers.randrange(1, 1000) for _ in range(table.shape[-1])]
            values = tables.get(name) or tables.setdefault(name, list(table.values))
            values[row * len(weights) : (row + 1) * len(weights)] = [Fraction(one, sum(weights)) for one in weights]
        filled = {
            name: replace(network.node(name), law=Table(network.table(name).shape, tuple(values)))
            for name, values in tables.items()
        }
        return kind.answer(replace(network, nodes={**network.nodes, **filled}), term)

    if gaps and (first := answer_with(0)) != answer_with(len(gaps)):
        found = bisect.bisect_left(range(1, len(gaps)), True, key=lambda changed: answer_with(changed) != first)
        raise _refusal(network, gaps[found])


def _refusal(network: Network, gap: Gap) -> SymbnError:
    node = network.node(gap[0])
    given = list(row_events(discrete_among([network.node(parent) for parent in node.parents])))[gap[1]]
    advice = "give it cases, or give the variable's distribution" if node.continuous else ADVICE
    return SymbnError(
        f"this needs {text(Prob((Var(node.name),), given))}, which has no estimate because no case falls in that row; "
        + advice
    )
