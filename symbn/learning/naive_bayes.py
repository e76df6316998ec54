"""A naive Bayes model from a table of cases alone: the class is every feature's only parent."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from symbn import limits
from symbn.errors import SymbnError, listed, located
from symbn.learning.cells import MISSING, is_number, number_with
from symbn.learning.columns import Column, Columns, Wanted, folded, tidied
from symbn.model.data import Unread
from symbn.syntax.statements import Declare, Distribute, Edges, Statement
from symbn.terms.names import name_text, natural_key, split_index, state_text
from symbn.terms.numerals import decimal_term
from symbn.terms.text import text

_MOST_WHOLE_NUMBERS_AS_STATES = 5
_FEWEST_CASES_TO_TELL_A_LABEL = 5


def naive_bayes_statements(
    data: Unread, target: str, features: Sequence[str] | None, gaussian: Sequence[str] | None
) -> tuple[list[Statement], list[str]]:
    """The model, and notes on whatever was decided from the look of a column."""
    if target in (*(features or ()), *(gaussian or ())):
        raise SymbnError(f"{name_text(target)} is the class, so it cannot be a feature too")
    named = list(dict.fromkeys([target, *(features or ()), *(gaussian or ())]))
    columns = data.source(Wanted(named, None if features is None else ()))
    if not columns.size:
        raise SymbnError("there are no cases under the header", columns.source)
    others = [name for name in columns.by_name if name != target]
    labels = [name for name in others if name not in named and _is_label(columns.by_name[name], columns.size)]
    others = [name for name in others if name not in labels]
    if not others:
        raise SymbnError(f"there is no feature: no column but {name_text(target)} is usable", columns.source)
    continuous = [name for name in others if _is_measured(columns.by_name[name])] if gaussian is None else gaussian
    notes = [f"left out {listed(map(name_text, labels))}, which only names or numbers the cases"] if labels else []
    if continuous and gaussian is None:
        notes.append(f"took {listed(map(name_text, continuous))} as Gaussian")
    statements: list[Statement] = []
    for name in (target, *others):
        if split_index(name)[1] is not None:
            raise SymbnError(f"the column {name} is named like one of a sequence; rename it", columns.source)
        states = () if name in continuous else _states(name, columns)
        notes += _look_alikes(name, states)
        statements += [Declare(name, states), *([] if states else [Distribute(name, "N", ())])]
    statements += [Edges((target, name), ((target, name),)) for name in others]
    kept = replace(columns, by_name={name: columns.by_name[name] for name in (target, *others)})
    return [*statements, replace(data, source=lambda wanted: kept)], notes


def _look_alikes(name: str, states: Sequence[str]) -> list[str]:
    """States that differ only by a mark at the end, or by the form of their letters, may be slips."""
    first: dict[str, str] = {}
    return [
        f"{name_text(name)} has both {state_text(other)} and {state_text(state)} as states"
        for state in states
        if (other := first.setdefault(unicodedata.normalize("NFKC", state).rstrip(".,;:!\0"), state)) != state
    ]


def _filled(column: Column) -> list[str]:
    return [cell for cell in column.texts if folded(cell) not in MISSING]


def _whole_number(cell: str) -> int | None:
    readings = {number_with(cell, mark) for mark in ".,"} - {None}
    number = readings.pop() if len(readings) == 1 else None
    return int(number) if number is not None and number.denominator == 1 else None


def _is_label(column: Column, size: int) -> bool:
    """Different in every case: either words, or whole numbers that run up in steps of 1."""
    if len(column.texts) < size or size < _FEWEST_CASES_TO_TELL_A_LABEL:
        return False
    if not any(map(is_number, column.texts)):
        return True
    numbers = [number for number in map(_whole_number, column.texts) if number is not None]
    return len(set(numbers)) == size and max(numbers) - min(numbers) == size - 1


def _is_measured(column: Column) -> bool:
    """Mostly numbers, so that a stray word is refused; and not merely a few whole numbers used as codes."""
    cells = _filled(column)
    numbers = list(filter(is_number, cells))
    if 2 * len(numbers) <= len(cells):
        return False
    whole = set(map(_whole_number, numbers))
    return None in whole or len(whole) > _MOST_WHOLE_NUMBERS_AS_STATES


def _states(name: str, columns: Columns) -> tuple[str, ...]:
    """In natural order. Of spellings that differ only in letter case, the commonest stands for all."""
    column = columns.by_name[name]
    if len(column.texts) > limits.FEATURE_STATES.value:
        with located(columns.source):
            limits.FEATURE_STATES.refuse(
                f"column {column.position} ({name_text(name)}) has {len(column.texts):,} different values "
                "(name the features to leave it out)"
            )
    spellings: dict[str | int, str] = {}
    for code in np.argsort(-np.bincount(column.codes, minlength=len(column.texts)), kind="stable"):
        cell = column.texts[code]
        if folded(cell) not in MISSING:
            number = _whole_number(cell)
            spelling = tidied(cell) if number is None else text(decimal_term(Fraction(number)))
            spellings.setdefault(folded(cell) if number is None else number, spelling)
    if not spellings:
        raise SymbnError(f"column {column.position} ({name_text(name)}) is empty", columns.source)
    keys = sorted(spellings, key=lambda key: (0, key, ()) if isinstance(key, int) else (1, 0, natural_key(key)))
    return tuple(map(spellings.__getitem__, keys))
