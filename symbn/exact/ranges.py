"""Where parameters may lie, and which expressions cannot vanish there."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple

from symbn.errors import SymbnError
from symbn.exact.ratio import Atoms, Polynomial, Ratio, Value, monomials, polynomial_value
from symbn.exact.tidy import irreducible_factors, tidy_term
from symbn.exact.values import parameters_of, reduced
from symbn.terms.numerals import fraction_term
from symbn.terms.types import ZERO, Call, Compare, Symbol, Term

_MOST_CORNER_PARAMETERS = 8


class Range(NamedTuple):
    """A closed interval. None means no bound on that side."""

    low: Fraction | None = None
    high: Fraction | None = None


def as_line(value: Value) -> tuple[str, Fraction, Fraction] | None:
    """The name x and the numbers a and b, if the value is a + b*x."""
    if isinstance(value, Fraction) or not value.bottom.is_constant() or value.top.total_degree() != 1:
        return None
    match value.used_atoms():
        case (Symbol(name),):
            scale = int(value.bottom.leading_coefficient())
            by_degree = {sum(powers): Fraction(number, scale) for powers, number in monomials(value.top)}
            return name, by_degree.get(0, Fraction(0)), by_degree[1]
    return None


def parameter_ranges(non_negative: Iterable[Value]) -> dict[str, Range]:
    """The bounds that follow from those of the values that are linear in one parameter."""
    ranges: dict[str, Range] = {}
    for name, offset, slope in filter(None, map(as_line, non_negative)):
        low, high = ranges.get(name, Range())
        root = -offset / slope
        if slope > 0:
            low = root if low is None else max(low, root)
        else:
            high = root if high is None else min(high, root)
        if low is not None and high is not None and low > high:
            raise SymbnError(
                f"no value of {name} keeps every entry in [0, 1]: it needs {name} >= {low} and {name} <= {high}"
            )
        ranges[name] = Range(low, high)
    return ranges


def nonzero_conditions(value: Value, ranges: Mapping[str, Range]) -> list[Term]:
    """Conditions that make a value non-zero: one for each factor that might vanish within the ranges."""
    value = reduced(value)
    if not isinstance(value, Ratio):
        return []
    conditions: list[Term] = []
    for factor, _ in irreducible_factors(value.top)[1]:
        alone = polynomial_value(value.atoms, factor)
        if not parameters_of(alone) or keeps_its_sign(value.atoms, factor, ranges):
            continue
        if line := as_line(alone):
            name, offset, slope = line
            conditions.append(Compare("!=", Symbol(name), fraction_term(-offset / slope)))
        else:
            conditions.append(Compare("!=", tidy_term(alone), ZERO))
    return conditions


def keeps_its_sign(atoms: Atoms, polynomial: Polynomial, ranges: Mapping[str, Range]) -> bool:
    """True only if the polynomial is surely non-zero throughout the ranges."""
    used = [index for index, degree in enumerate(polynomial.degrees()) if degree > 0]
    terms = monomials(polynomial)
    bounds = [ranges.get(item.name, Range()) if isinstance(item := atoms[index], Symbol) else Range() for index in used]
    positive = {index for index in used if isinstance(item := atoms[index], Call) and item.name in ("exp", "pi")}
    signed = all(
        index in positive or (low is not None and low >= 0) or all(powers[index] % 2 == 0 for powers, _ in terms)
        for index, (low, _) in zip(used, bounds, strict=True)
    )
    has_strict_term = any(all(index in positive for index in used if powers[index]) for powers, _ in terms)
    if signed and has_strict_term and len({number > 0 for _, number in terms}) == 1:
        return True
    ends = [[end for end in bound if end is not None] for bound in bounds]
    if len(used) > _MOST_CORNER_PARAMETERS or any(len(pair) < 2 for pair in ends):
        return False
    # Each power x^k is taken as a parameter of its own. That makes the polynomial linear in each, so that its
    # extremes lie at corners.
    axes = sorted({(index, powers[index]) for powers, _ in terms for index in used if powers[index]})
    spans = [[end**times for end in ends[used.index(index)]] for index, times in axes]
    if len(axes) > _MOST_CORNER_PARAMETERS or any(
        times > 1 and ends[used.index(index)][0] < 0 for index, times in axes
    ):
        return False
    corners = [
        sum(
            number * math.prod(end for (index, times), end in zip(axes, corner, strict=True) if powers[index] == times)
            for powers, number in terms
        )
        for corner in itertools.product(*spans)
    ]
    return min(corners) > 0 or max(corners) < 0
