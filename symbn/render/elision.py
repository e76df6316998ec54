"""Long numbered runs with their middle left out: x1, x2, ..., x20. Only a run that the reader can continue is cut."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from symbn.prose import Inline, Prose
from symbn.terms import types as t
from symbn.terms.text import text
from symbn.terms.walk import symbols_in, variables_in

DOTS = t.Symbol("…")

_FEWEST_ITEMS = 7
_FEWEST_PERIODS = 5
_LONGEST_PERIOD = 3
_DIGITS = re.compile(r"(?<![0-9])([0-9]{1,9})(?![0-9])")
_LISTS = (t.Add, t.Mul, t.Prob, t.Call, t.Factor, t.Items, t.Series, t.Independent, t.Logic)

_Pattern = tuple[list[str], list[int]]
"""An item's text between its numbers, and the numbers."""


def elided(term: t.Term) -> t.Term:
    if not term.nested:
        return term
    old = term.children()
    new = [elided(child) for child in old]
    if any(first is not second for first, second in zip(old, new, strict=True)):
        term = term.with_children(new)
    if isinstance(term, t.Sum) and len(term.variables) >= _FEWEST_ITEMS:
        kept = elided_items(t.as_vars(term.variables))
        return replace(term, variables=tuple(item.name for item in kept if isinstance(item, t.Var | t.Symbol)))
    if isinstance(term, _LISTS) and len(new) >= _FEWEST_ITEMS:
        return replace(term, **{field: elided_items(getattr(term, field)) for field in term.nested})  # type: ignore[arg-type]
    return term


def elided_prose(prose: Prose) -> Prose:
    """The same for terms that running text lists with commas."""
    kept: list[Inline] = []
    start = 0
    while start < len(prose):
        end = start
        while (
            isinstance(prose[end], t.Term)
            and prose[end + 1 : end + 2] in ((", ",), (" and ",))
            and _has_term(prose, end + 2)
        ):
            end += 2
            if prose[end - 1] == " and ":
                break
        items = [part for part in prose[start : end + 1] if isinstance(part, t.Term)]
        fewer = elided_items(items)
        if len(fewer) < len(items):
            kept += (
                (t.Items(fewer),)
                if fewer[-2] == DOTS or prose[end - 1] == ", "
                else (t.Items(fewer[:-1]), " and ", fewer[-1])
            )
        else:
            kept += prose[start : end + 1]
        start = end + 1
    return tuple(kept)


def _has_term(prose: Prose, at: int) -> bool:
    return at < len(prose) and isinstance(prose[at], t.Term)


def elided_items(items: Sequence[t.Term]) -> tuple[t.Term, ...]:
    if len(items) < _FEWEST_ITEMS or not (variables_in(*items) or symbols_in(*items)):
        return tuple(items)
    pieces = [_DIGITS.split(text(item)) for item in items]
    patterns = [(parts[::2], list(map(int, parts[1::2]))) for parts in pieces]
    kept: list[t.Term] = []
    start = 0
    while start < len(items):
        for period in range(1, _LONGEST_PERIOD + 1):
            periods = _periods(patterns, start, period)
            end = start + periods * period
            if periods >= _FEWEST_PERIODS and end - start >= _FEWEST_ITEMS:
                kept += [*items[start : start + 2 * period], DOTS, *items[end - period : end]]
                start = end
                break
        else:
            kept.append(items[start])
            start += 1
    return tuple(kept)


def _periods(patterns: Sequence[_Pattern], start: int, period: int) -> int:
    """How many groups of `period` items follow on from one another, each by the same count up or down."""
    end = start + period
    steps = [_step(patterns, at, period) for at in range(start, end)]
    if not all(step and any(step) and (set(step) <= {0, 1} or set(step) <= {0, -1}) for step in steps):
        return 1
    while all(_step(patterns, end - period + offset, period) == step for offset, step in enumerate(steps)):
        end += period
    return (end - start) // period


def _step(patterns: Sequence[_Pattern], at: int, period: int) -> list[int] | None:
    if at + period >= len(patterns) or patterns[at][0] != patterns[at + period][0]:
        return None
    words, numbers = patterns[at]
    step = [later - earlier for earlier, later in zip(numbers, patterns[at + period][1], strict=True)]
    in_a_decimal = any(change and words[index].endswith(".") for index, change in enumerate(step))
    return None if in_a_decimal else step
