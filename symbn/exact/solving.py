"""The exact values of one parameter at which an equation or inequality holds."""

from __future__ import annotations

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import sympy

from symbn.errors import SymbnError, shortened
from symbn.exact.ranges import Range, nonzero_conditions, sign_within
from symbn.exact.ratio import Ratio, Value, monomials, polynomial_value
from symbn.exact.sympy_bridge import to_sympy, value_from_sympy, value_to_sympy
from symbn.exact.tidy import irreducible_factors
from symbn.exact.values import log, parameters_of, reduced, sign, sqrt, value_of
from symbn.exact.writing import term_of
from symbn.terms.numerals import fraction_term, integer
from symbn.terms.text import text
from symbn.terms.types import ZERO, Call, Compare, Logic, Series, Symbol, Term, phrase
from symbn.terms.walk import symbols_in

_SIGNS = {"=": {0}, "!=": {-1, 1}, "<": {-1}, "<=": {-1, 0}, ">": {1}, ">=": {0, 1}}
_TURNED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_HIGHEST_DEGREE = 100
_DIGITS_OF_A_ROOT = 80


@dataclass
class Solved:
    pieces: list[Term] = field(default_factory=list)
    """Points and intervals, in rising order where that is known."""
    conditions: list[Term] = field(default_factory=list)
    """On the other parameters."""

    @property
    def term(self) -> Term:
        return Series(tuple(self.pieces)) if len(self.pieces) > 1 else self.pieces[0] if self.pieces else phrase("none")


def solve_relation(
    relation: str,
    difference: Value,
    unknown: str,
    valid: Sequence[Value],
    excluded: Sequence[Value],
    ranges: Mapping[str, Range],
) -> Solved:
    """Solve `difference RELATION 0` where the `valid` values are not negative and the `excluded` ones are not 0."""
    solver = _Solver(unknown, ranges, valid, excluded)
    difference = reduced(difference)
    if isinstance(difference, Fraction):
        return solver.on_the_line(relation, difference)
    own: Value = Fraction(1)
    mixed: list[tuple[Value, int]] = []
    for side, direction in ((difference.top, 1), (difference.bottom, -1)):
        constant, factors = irreducible_factors(side)
        own = own * (1 if constant > 0 else -1)
        for polynomial, times in factors:
            factor = polynomial_value(difference.atoms, polynomial)
            if solver.is_own(factor):
                own = own * factor ** (times * direction)
                continue
            steady = sign_within(difference.atoms, polynomial, ranges)
            has_unknown = unknown in parameters_of(factor)
            if direction > 0 and has_unknown and not (steady and steady.strict):
                mixed.append((factor, times))
                continue
            solver.solved.conditions += nonzero_conditions(factor, ranges)
            if relation in _TURNED and times % 2:
                own = own * (sign(factor) or (steady.sign if steady else solver.undecided(factor)))
    if not mixed:
        return solver.on_the_line(relation, own)
    if relation == "=":
        solver.on_the_line(relation, own)
        for factor, _ in mixed:
            solver.add_roots(factor)
        return solver.solved
    return solver.half_line(relation, own, mixed)


class _Solver:
    def __init__(
        self, unknown: str, ranges: Mapping[str, Range], valid: Sequence[Value], excluded: Sequence[Value]
    ) -> None:
        self.unknown, self.symbol, self.ranges = unknown, Symbol(unknown), ranges
        self.valid = [value for value in dict.fromkeys(valid) if self.is_own(value)]
        self.excluded = [value for value in excluded if self.is_own(value)]
        self.solved = Solved()
        for value in dict.fromkeys(valid):
            if unknown in parameters_of(value) and not self.is_own(value) and self.steady_sign(value) != 1:
                self.solved.conditions.append(Compare(">=", term_of(value), ZERO))

    def is_own(self, value: Value) -> bool:
        """Whether the value is a rational function of the unknown alone."""
        return isinstance(value, Ratio) and value.used_atoms() == (self.symbol,)

    def steady_sign(self, value: Value) -> int | None:
        """The sign that a value has wherever it is not 0, if that is the same throughout the ranges."""
        if isinstance(value, Fraction) or not parameters_of(value):
            return sign(value) or 1
        above, below = (sign_within(value.atoms, side, self.ranges) for side in (value.top, value.bottom))
        return above.sign * below.sign if above and below else None

    def undecided(self, value: Value) -> int:
        others = [name for name in parameters_of(value) if name != self.unknown]
        advice = f"; set {' or '.join(others)} with --let" if others else ""
        raise SymbnError(f"the solution depends on the sign of {shortened(text(term_of(value)))}{advice}")

    def on_the_line(self, relation: str, value: Value) -> Solved:
        """Cut the line at every root that matters, and test each point and each stretch between."""
        x = sympy.Symbol(self.unknown)

        def sides(item: Value) -> tuple[Any, Any]:
            top, bottom = (sympy.Poly(side, x) for side in sympy.fraction(sympy.together(value_to_sympy(item, {}))))
            if max(top.degree(), bottom.degree()) > _HIGHEST_DEGREE:
                raise SymbnError(f"solving takes polynomials up to the limit of degree {_HIGHEST_DEGREE}")
            return top, bottom

        tests = [(sides(value), _SIGNS[relation])]
        tests += [(sides(item), {0, 1}) for item in self.valid] + [(sides(item), {-1, 1}) for item in self.excluded]
        factors = {factor.monic() for pair, _ in tests for side in pair for factor, _ in side.factor_list()[1]}
        roots = _isolated(sorted(factors, key=str))

        def passes(point: Any, vanishing: Any = None) -> bool:
            for (top, bottom), allowed in tests:
                signs = [
                    0 if vanishing and side.rem(vanishing).is_zero else int(sympy.sign(side.eval(point)))
                    for side in (top, bottom)
                ]
                if signs[1] == 0 or signs[0] * signs[1] not in allowed:
                    return False
            return True

        # Cell 2k is the stretch below root k, and cell 2k + 1 is that root.
        holds = [passes(roots[0].below if roots else 0)]
        for root in roots:
            holds += [passes(root.above, root.factor), passes(root.above)]
        for inside, group in itertools.groupby(range(len(holds)), holds.__getitem__):
            if inside:
                cells = list(group)
                self.solved.pieces.append(self.piece(cells[0], cells[-1], [root.term(self.unknown) for root in roots]))
        return self.solved

    def piece(self, first: int, last: int, roots: Sequence[Term]) -> Term:
        if first == last and first % 2:
            return Compare("=", self.symbol, roots[first // 2])
        low = ("<=" if first % 2 else "<", roots[(first - 1) // 2]) if first else None
        high = ("<=" if last % 2 else "<", roots[last // 2]) if last < 2 * len(roots) else None
        return self.interval(low, high)

    def interval(self, low: tuple[str, Term] | None, high: tuple[str, Term] | None) -> Term:
        if low and high:
            return Logic("and", (Compare(low[0], low[1], self.symbol), Compare(high[0], self.symbol, high[1])))
        if low:
            return Compare(_TURNED[low[0]], self.symbol, low[1])
        return Compare(high[0], self.symbol, high[1]) if high else phrase("any", self.symbol)

    def coefficients(self, factor: Value) -> tuple[Term, list[Value]]:
        """The one atom that holds the unknown, and the factor's coefficients in it, the constant first."""
        assert isinstance(factor, Ratio)
        holders = [item for item in factor.used_atoms() if self.unknown in symbols_in(item)]
        position = factor.atoms.index(holders[0])
        found: list[Value] = [Fraction(0)] * (int(factor.top.degrees()[position]) + 1)
        if len(holders) > 1 or len(found) > 3 or not (holders[0] == self.symbol or _is_exp(holders[0])):
            raise SymbnError(
                f"no closed form is found for {self.unknown} in {shortened(text(term_of(factor)))} = 0; "
                "try --let on the other parameters"
            )
        for powers, number in monomials(factor.top):
            product: Value = Fraction(number)
            for index, times in enumerate(powers):
                if times and index != position:
                    product = product * value_of(factor.atoms[index]) ** times
            found[powers[position]] = found[powers[position]] + product
        return holders[0], found

    def add_roots(self, factor: Value) -> None:
        holder, (constant, *higher) = self.coefficients(factor)
        self.solved.conditions += nonzero_conditions(higher[-1], self.ranges)
        roots = [-constant / higher[0]] if len(higher) == 1 else []
        if len(higher) == 2:
            discriminant = higher[0] ** 2 - 4 * higher[1] * constant
            if self.require_non_negative(discriminant):
                roots = [(-higher[0] + direction * sqrt(discriminant)) / (2 * higher[1]) for direction in (-1, 1)]
        for root in roots:
            if isinstance(holder, Call):
                if self.steady_sign(root) == -1 or sign(root) == 0:
                    continue
                if self.steady_sign(root) is None:
                    self.solved.conditions.append(Compare(">", term_of(root), ZERO))
                inner = value_of(holder.arguments[0]) - log(root)
                assert isinstance(inner, Ratio)
                self.add_roots(polynomial_value(inner.atoms, inner.top))
            elif all(self.require_non_negative(margin) for margin in self.margins(root, len(roots) > 1)):
                self.solved.pieces.append(Compare("=", self.symbol, term_of(root)))

    def margins(self, point: Value, several: bool = False) -> list[Value]:
        """How far inside the unknown's range a point lies, from each end."""
        low, high = self.ranges.get(self.unknown, Range())
        margins = [
            margin
            for margin in (low is not None and point - low, high is not None and high - point)
            if margin is not False
        ]
        undecided = [margin for margin in margins if self.steady_sign(margin) is None]
        if several and undecided:
            self.undecided(undecided[0])  # which of two roots is in range
        return margins

    def require_non_negative(self, value: Value) -> bool:
        """False if the value is surely negative. If that is open, it becomes a condition."""
        known = self.steady_sign(value)
        if known is None:
            self.solved.conditions.append(Compare(">=", term_of(value), ZERO))
        elif known == -1:
            self.solved.conditions += nonzero_conditions(value, self.ranges)
        return known != -1

    def half_line(self, relation: str, own: Value, mixed: Sequence[tuple[Value, int]]) -> Solved:
        """An inequality whose one boundary moves with the other parameters."""
        (factor, times), *more = mixed
        holder, (constant, *higher) = self.coefficients(factor)
        if more or times > 1 or len(higher) > 1 or relation not in _TURNED:
            self.undecided(factor)
        direction = (self.steady_sign(own) or self.undecided(own)) * (
            self.steady_sign(higher[0]) or self.undecided(higher[0])
        )
        self.solved.conditions += [*nonzero_conditions(own, self.ranges), *nonzero_conditions(higher[0], self.ranges)]
        relation, boundary = relation if direction > 0 else _TURNED[relation], -constant / higher[0]
        if isinstance(holder, Call):
            if sign(boundary) != 1:
                self.undecided(factor)
            inner = value_of(holder.arguments[0]) - log(boundary)
            assert isinstance(inner, Ratio)
            return self.half_line(
                relation,
                1 / polynomial_value(inner.atoms, inner.bottom),
                [(polynomial_value(inner.atoms, inner.top), 1)],
            )
        if not all(map(self.require_non_negative, self.margins(boundary))):
            self.undecided(factor)
        low, high = (
            None if end is None else ("<=", fraction_term(end)) for end in self.ranges.get(self.unknown, Range())
        )
        if relation in ("<", "<="):
            self.solved.pieces.append(self.interval(low, (relation, term_of(boundary))))
        else:
            self.solved.pieces.append(self.interval((_TURNED[relation], term_of(boundary)), high))
        return self.solved


def _is_exp(item: Term) -> bool:
    return isinstance(item, Call) and item.name == "exp"


@dataclass(frozen=True)
class _Root:
    factor: Any
    index: int
    """Among the factor's real roots, from 0."""
    below: Any
    above: Any
    """Rationals on each side, with no other root between them."""

    def term(self, unknown: str) -> Term:
        if self.factor.degree() <= 2:
            return term_of(value_from_sympy(sympy.rootof(self.factor, self.index, radicals=True)))
        polynomial = value_from_sympy(self.factor.clear_denoms()[1].as_expr())
        return Call("root", (term_of(polynomial), integer(self.index + 1)))


def _isolated(factors: Sequence[Any]) -> list[_Root]:
    """The real roots of distinct irreducible polynomials, rising."""
    width = sympy.Rational(1, 16)
    while True:
        found = sorted(
            (
                _Root(factor, index, low - width, high + width)
                for factor in factors
                for index, ((low, high), _) in enumerate(factor.intervals(eps=width))
            ),
            key=lambda root: root.below,
        )
        if all(first.above < second.below for first, second in itertools.pairwise(found)):
            return found
        width **= 2


def _sympy_root(root: Call) -> Any:
    return sympy.CRootOf(to_sympy(root.arguments[0], {}), int(to_sympy(root.arguments[1], {})) - 1)


def near_root(root: Call) -> Term:
    """A fraction that agrees with `root(f, k)` in more digits than are ever shown."""
    near = sympy.Rational(_sympy_root(root).evalf(_DIGITS_OF_A_ROOT))
    return fraction_term(Fraction(near.p, near.q))


def as_sympy_set(answer: Term, unknown: str, symbols: Mapping[str, Any]) -> Any:
    def number(term: Term) -> Any:
        return _sympy_root(term) if isinstance(term, Call) and term.name == "root" else to_sympy(term, symbols)

    if isinstance(answer, Series):
        return sympy.Union(*(as_sympy_set(piece, unknown, symbols) for piece in answer.items))
    if isinstance(answer, Compare) and answer.relation == "=":
        return sympy.FiniteSet(number(answer.right))
    if answer == phrase("none"):
        return sympy.EmptySet
    ends = {"<": (sympy.oo, True), ">": (-sympy.oo, True)}
    for link in answer.operands if isinstance(answer, Logic) else [answer]:
        if isinstance(link, Compare):
            own_side = link.left == Symbol(unknown)
            relation = link.relation if own_side else _TURNED[link.relation]
            ends[relation[0]] = (number(link.right if own_side else link.left), "=" not in relation)
    return sympy.Interval(ends[">"][0], ends["<"][0], ends[">"][1], ends["<"][1])
