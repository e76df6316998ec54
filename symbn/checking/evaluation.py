"""The exact value of a line, in one network, for every state of its free variables."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from symbn import limits
from symbn.checking.vocabulary import Defined, Definition
from symbn.engine.elimination import weights
from symbn.errors import SymbnError, UndefinedError, shortened
from symbn.exact.ratio import Value
from symbn.exact.values import is_operation, is_zero, sign, value_of
from symbn.model.events import cells
from symbn.model.network import Network
from symbn.planners.arithmetic import evaluate
from symbn.terms import types as t
from symbn.terms.binding import free_variables
from symbn.terms.text import text
from symbn.terms.walk import variables_in

Entry = Value | None
"""None where there is no value: the line divides by zero there, or conditions on an impossible event."""

States = tuple[str, ...]
_MOST_CELLS_KEPT = 200_000


class Values(NamedTuple):
    variables: tuple[str, ...]
    entries: dict[States, Entry]


def constant(value: Entry) -> Values:
    return Values((), {(): value})


class World:
    """A network with all its tables. It keeps the probabilities and named factors that it has worked out."""

    def __init__(self, network: Network) -> None:
        self.network = network
        self.spent = 0
        self._kept: dict[object, Values] = {}
        self._cells_kept = 0
        self._defined: dict[Definition, Values] = {}
        self._budget = limits.CHECKING.value

    def values(self, term: t.Term) -> Values:
        self.spent = 0
        return self._values(term)

    def aligned(self, *tables: Values) -> tuple[tuple[str, ...], Iterable[tuple[States, list[Entry]]]]:
        """The variables of all the tables, and each table's entry at every combination of their states."""
        variables = tuple({name: None for table in tables for name in table.variables})
        places = [(table.entries, [variables.index(name) for name in table.variables]) for table in tables]
        return variables, (
            (states, [entries[tuple(states[index] for index in place)] for entries, place in places])
            for states in self._states(variables)
        )

    def _spend(self, amount: int) -> None:
        self.spent += amount
        if self.spent > self._budget:
            limits.CHECKING.check(self.spent, "this line")

    def _states(self, variables: Sequence[str]) -> Iterable[States]:
        self._spend(cells(self.network, variables))
        return itertools.product(*map(self.network.states, variables))

    def _values(self, term: t.Term) -> Values:
        match term:
            case t.Number() | t.Symbol():
                return constant(value_of(term))
            case t.Mul(factors):
                return self._folded(self._times, map(self._values, factors))
            case t.Add(terms):
                return self._folded(self._plus, map(self._values, terms))
            case t.Div(top, bottom):
                return self._folded(self._over, map(self._values, (top, bottom)))
            case t.Sum(_, _, "sum" | "max" | "product"):
                return self._sum(term)
            case Defined():
                return self._factor(term)
        if is_operation(term):
            return self._operation(term)
        return self._remembered(term, lambda: self._quantity(term))

    def _remembered(self, label: object, work_out: Callable[[], Values]) -> Values:
        if (found := self._kept.get(label)) is None:
            found = work_out()
            self._cells_kept += len(found.entries)
            if self._cells_kept > _MOST_CELLS_KEPT:
                self._kept, self._cells_kept = {}, len(found.entries)
            self._kept[label] = found
        return found

    # Arithmetic

    def _folded(self, combine: Callable[[Entry, Entry], Entry], tables: Iterable[Values]) -> Values:
        def joined(first: Values, second: Values) -> Values:
            variables, rows = self.aligned(first, second)
            return Values(variables, {states: combine(*pair) for states, pair in rows})

        return reduce(joined, tables)

    def _applied(self, operation: Callable[[Value, Value], Value], first: Entry, second: Entry) -> Entry:
        if first is None or second is None:
            return None
        self._spend(_size(first) * _size(second) >> 20)
        return operation(first, second)

    def _plus(self, first: Entry, second: Entry) -> Entry:
        return self._applied(operator.add, first, second)

    def _times(self, first: Entry, second: Entry) -> Entry:
        # p(a | b) p(b) is 0 where b is impossible, whatever one takes p(a | b) to be.
        return Fraction(0) if first == 0 or second == 0 else self._applied(operator.mul, first, second)

    def _over(self, top: Entry, bottom: Entry) -> Entry:
        return None if bottom is None or is_zero(bottom) else self._applied(operator.truediv, top, bottom)

    def _larger(self, first: Entry, second: Entry) -> Entry:
        if first is None or second is None:
            return first if second is None else second
        if (order := sign(first - second)) is None:
            raise SymbnError("the largest value depends on a parameter; set it with --let")
        return first if order >= 0 else second

    def _operation(self, term: t.Term) -> Values:
        slots = t.as_vars(map(str, range(len(term.children()))))
        outline = term.with_children(slots)

        def at(operands: list[Entry]) -> Entry:
            known: dict[t.Term, Value] = {
                slot: value for slot, value in zip(slots, operands, strict=True) if value is not None
            }
            try:
                value = value_of(outline, known.__getitem__) if len(known) == len(slots) else None
            except UndefinedError:
                return None
            self._spend(0 if value is None else _size(value) >> 10)
            return value

        variables, rows = self.aligned(*map(self._values, term.children()))
        return Values(variables, {states: at(operands) for states, operands in rows})

    # Sums

    def _sum(self, term: t.Sum) -> Values:
        """Eliminates one variable at a time, so that a long sum of products costs what its largest factor does."""
        combine = {"sum": self._plus, "max": self._larger, "product": self._times}[term.operator]
        if term.operator != "sum":
            return reduce(lambda table, name: self._out(table, name, combine), term.variables, self._values(term.body))
        factors, waiting = list(t.factors_of(term.body)), list(term.variables)
        if len(factors) == 1 and isinstance(only := factors[0], t.Prob) and not self.network.is_entry(only):
            named = variables_in(*only.given, *(event for event in only.events if not isinstance(event, t.Var)))
            marginal = {t.Var(name) for name in waiting if name not in named} & set(only.events)
            shorter = t.Prob(tuple(event for event in only.events if event not in marginal), only.given)
            if not (shorter.events and shorter.given and self.network.is_entry(shorter)):
                factors, waiting = [shorter], [name for name in waiting if t.Var(name) not in marginal]
        tables = list(map(self._values, factors))
        while waiting:
            reach: dict[str, set[str]] = {name: set() for name in waiting}
            for table in tables:
                for name in reach.keys() & table.variables:
                    reach[name].update(table.variables)
            self._spend(len(tables))
            name = min(waiting, key=lambda name: len(reach[name]))
            waiting.remove(name)
            inside = [table for table in tables if name in table.variables] or [constant(Fraction(1))]
            tables = [table for table in tables if name not in table.variables]
            tables.append(self._out(self._folded(self._times, inside), name, combine))
        return self._folded(self._times, tables)

    def _out(self, table: Values, name: str, combine: Callable[[Entry, Entry], Entry]) -> Values:
        slices = (_at(table, {name: state}) for state in self.network.states(name))
        return self._folded(combine, slices)

    # Quantities

    def _factor(self, term: Defined) -> Values:
        if term.definition not in self._defined:
            self._defined[term.definition] = self._values(term.definition.body)
        fixed = {slot.variable: slot.state for slot in term.arguments if isinstance(slot, t.Is)}
        self._spend(len(self._defined[term.definition].entries) // 16)
        return _at(self._defined[term.definition], fixed)

    def _quantity(self, term: t.Term) -> Values:
        if not isinstance(term, t.Prob | t.Call | t.Var):
            raise SymbnError(f"{shortened(text(term))} is not a quantity that can be worked out")
        network = self.network
        discrete = all(network.node(name).states for name in variables_in(term))
        plain = discrete and not any(isinstance(part, t.Call | t.Symbol) for part in term.children())
        variables = tuple(free_variables(term))
        if isinstance(term, t.Prob) and plain:
            if not network.is_entry(term):
                return self._folded(self._over, (self._joint(term.children()), self._joint(term.given)))
            spots = (
                (states, network.locate(term, dict(zip(variables, states, strict=True))))
                for states in self._states(variables)
            )
            return Values(variables, {states: law.value(cell) for states, (law, cell) in spots})

        def at(states: States) -> Entry:
            self._spend(50)
            try:
                return evaluate(network, term, dict(zip(variables, states, strict=True)))
            except UndefinedError:
                return None

        return Values(variables, {states: at(states) for states in self._states(variables)})

    def _joint(self, events: Sequence[t.Term]) -> Values:
        def work_out() -> Values:
            variables = tuple({event.name: None for event in events if isinstance(event, t.Var)})
            states = self._states(variables)
            found = weights(self.network, variables, [event for event in events if not isinstance(event, t.Var)])
            return Values(variables, dict(zip(states, found.values(), strict=True)))

        return self._remembered(frozenset(events), work_out) if events else constant(Fraction(1))


def _at(table: Values, fixed: dict[str, str]) -> Values:
    tests = [(index, fixed[name]) for index, name in enumerate(table.variables) if name in fixed]
    kept = [index for index, name in enumerate(table.variables) if name not in fixed]
    if not tests:
        return table
    entries = {
        tuple(states[index] for index in kept): entry
        for states, entry in table.entries.items()
        if all(states[index] == state for index, state in tests)
    }
    return Values(tuple(table.variables[index] for index in kept), entries)


def _size(value: Value) -> int:
    """In bits, roughly; the cost of an operation goes with the product of its operands' sizes."""
    if isinstance(value, Fraction):
        return value.numerator.bit_length() + value.denominator.bit_length()
    return 128 * (len(value.top) + len(value.bottom))
