"""The numbers of a recursion in time: as equations for a few steps, and as a table for many."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from symbn.exact.decimals import rounded
from symbn.planners.gaussian.forms import is_readable
from symbn.planners.proof import Proof
from symbn.prose import Equations, Grid, Prose, Rounding, Row
from symbn.terms.names import indexed, split_index
from symbn.terms.numerals import as_fraction, integer
from symbn.terms.text import text
from symbn.terms.types import Mul, Symbol, Term, Var, product_of
from symbn.terms.walk import rewritten, symbols_in

_MOST_STEPS_AS_EQUATIONS = 4
_MOST_ROWS = 30
_LONGEST_EXACT = 9


class Entry(NamedTuple):
    quantity: Term
    name: Term
    reason: str
    predicts: bool = False
    formula: Term | None = None
    """In the short names of particular times, where the recursion gives none."""


def with_names(term: Term, names: Mapping[Term, Term]) -> Term:
    """The term with short names for some of its parts. A gain of matrices is two neighbouring factors."""

    def change(part: Term) -> Term | None:
        if isinstance(part, Mul) and len(part.factors) > 2 and (pair := Mul(part.factors[:2])) in names:
            return product_of([names[pair], *(with_names(factor, names) for factor in part.factors[2:])])
        return names.get(part)

    return rewritten(term, change)


def show_time_steps(
    proof: Proof,
    lead: str,
    steps: Mapping[int, Sequence[Entry]],
    values: Mapping[Term, Term],
    formulas: Mapping[str, Term],
    seen: Mapping[int, Term],
) -> None:
    """`values` are by short name, and `formulas`, which are in the counter, by the stem of the name that each gives."""
    steps = dict(
        takewhile(lambda pair: all(is_readable(values[entry.name], False) for entry in pair[1]), steps.items())
    )
    if not steps:
        return
    proof.say(lead)
    if len(steps) > _MOST_STEPS_AS_EQUATIONS and not symbols_in(*values.values()):
        proof.add(Rounding(lambda digits: [_table(steps, values, seen, digits + 1)]))
        return
    for time, step in steps.items():
        rows = []
        for number, entry in enumerate(step):
            value = values[entry.name]
            working = _working(proof, entry, time, formulas, values, seen)
            links = [("=", form) for form in dict.fromkeys([*working, value])]
            rows.append(
                Row(
                    entry.name,
                    tuple(links),
                    () if number and step[number - 1].reason == entry.reason else (entry.reason,),
                )
            )
        proof.add(Equations(tuple(rows)))


def _working(
    proof: Proof,
    entry: Entry,
    time: int,
    formulas: Mapping[str, Term],
    values: Mapping[Term, Term],
    seen: Mapping[int, Term],
) -> list[Term]:
    """The entry's formula with this step's values in it, once a rule has confirmed that it comes to the entry."""
    assert isinstance(entry.name, Symbol)
    stem = split_index(entry.name.name)[0]
    formula = entry.formula or formulas.get(stem.removesuffix("bar") + "bar" if entry.predicts else stem)
    if formula is None or entry.reason == "from the model":
        return []

    def value(part: Term) -> Term | None:
        base, index = split_index(part.name) if isinstance(part, Symbol | Var) else ("", None)
        if index is None or index.counter is None:
            return values.get(part)
        return seen[time].children()[1] if isinstance(part, Var) else values[Symbol(indexed(base, time + index.offset))]

    working = rewritten(formula, value)
    draft = proof.chain(working)
    # Equal formulas in matrix symbols are not always seen to be.
    if not is_readable(working, False) or not draft.attempt("matrix_arithmetic", values[entry.name]):
        return []
    draft.finish(show=False)
    return [working]


def _table(
    steps: Mapping[int, Sequence[Entry]], values: Mapping[Term, Term], seen: Mapping[int, Term], digits: int
) -> Grid:
    def stem(entry: Entry) -> str:
        assert isinstance(entry.name, Symbol)
        return split_index(entry.name.name)[0]

    stems = max(([stem(entry) for entry in step] for step in steps.values()), key=len)
    sensors = [
        split_index(variable.name)[0] for event in seen.values() if isinstance(variable := event.children()[0], Var)
    ][:1]
    rows: list[tuple[Prose, ...]] = []
    for time, step in steps.items():
        cells = {stem(entry): _figure(values[entry.name], digits) for entry in step}
        observed = [(seen[time].children()[1],) if time in seen else () for _ in sensors]
        rows.append(((integer(time),), *observed, *(cells.get(name, ()) for name in stems)))
    if len(rows) > _MOST_ROWS:
        rows[_MOST_ROWS // 3 : -_MOST_ROWS // 3] = [(("...",),) * len(rows[0])]
    return Grid(((Symbol("t"),), *((Symbol(indexed(name, "t")),) for name in (*sensors, *stems))), tuple(rows))


def _figure(value: Term, digits: int) -> Prose:
    def short(part: Term) -> Term | None:
        if as_fraction(part) is None:
            return None
        return part if len(text(part)) <= _LONGEST_EXACT else rounded(part, digits)

    shown = rewritten(value, short)
    return (shown,) if shown == value else ("≈ ", shown)
