"""Tables for a graph that has none: exact random ones to refute a line, and symbolic ones to prove it."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from symbn import limits
from symbn.errors import UndefinedError
from symbn.exact.ratio import Value, atom
from symbn.exact.tidy import expanded_term
from symbn.exact.values import parameters_of, sign, value_of
from symbn.model.network import Network
from symbn.model.table import Table
from symbn.terms.numerals import fraction_term
from symbn.terms.types import Symbol
from symbn.terms.walk import with_symbols

Row = Callable[[str, int, int], Sequence[Value]]
"""From a variable, the number of a row and its width, to its entries."""

FINE = 1 << 40
"""So many values for each entry that two different formulas all but never agree by chance."""

_PARAMETER_DRAWS = 200


def with_tables(network: Network, row: Row) -> Network:
    nodes = dict(network.nodes)
    for name, node in network.nodes.items():
        if node.law is None:
            sizes = tuple(len(network.states(member)) for member in (*node.parents, name))
            limits.CHECKING.check(math.prod(sizes), f"a table for {name}")
            values = (value for index in range(math.prod(sizes[:-1])) for value in row(name, index, sizes[-1]))
            nodes[name] = replace(node, law=Table(sizes, tuple(values)))
    return replace(network, nodes=nodes)


def random_rows(seed: int, denominator: int) -> Row:
    """Positive entries over one denominator, or the least multiple of it that has room for the row."""

    def row(name: str, index: int, width: int) -> list[Value]:
        total = denominator * (width // denominator + 1)
        cuts = sorted(random.Random(f"{seed} {name} {index}").sample(range(1, total), width - 1))
        return [Fraction(high - low, total) for low, high in zip([0, *cuts], [*cuts, total], strict=True)]

    return row


def lopsided_rows(seed: int) -> Row:
    """Entries near 0 and 1, where an inequality that only looks true tends to fail."""

    def row(name: str, index: int, width: int) -> list[Value]:
        shares = random.Random(f"{seed} {name} {index}").choices((1, 9, 99), k=width)
        return [Fraction(share, sum(shares)) for share in shares]

    return row


def symbolic_row(name: str, index: int, width: int) -> list[Value]:
    free: list[Value] = [atom(Symbol(f"{name} {index} {state}")) for state in range(width - 1)]
    return [*free, 1 - sum(free, Fraction(0))]


def free_entries(network: Network) -> int:
    return sum(
        math.prod(len(network.states(parent)) for parent in node.parents) * (len(network.states(name)) - 1)
        for name, node in network.nodes.items()
        if node.law is None
    )


def parameter_points(network: Network, names: Sequence[str], most: int) -> Iterator[dict[str, Fraction]]:
    """Values of the parameters at which the model is valid."""
    generator = random.Random(0)
    bounds = list(dict.fromkeys(network.non_negative))
    names = list(dict.fromkeys([*names, *(name for value in bounds for name in parameters_of(value))]))
    for _ in range(_PARAMETER_DRAWS):
        point = {}
        for name in names:
            low, high = network.ranges.get(name, (None, None))
            low = (Fraction(-5) if high is None else high - 10) if low is None else low
            share = Fraction(generator.choice((1, 99, *generator.sample(range(2, 99), 6))), 100)
            point[name] = low + share * (10 if high is None else high - low)
        if all((value := at_point(bound, point)) is not None and sign(value) == 1 for bound in bounds):
            yield point
            if not (most := most - 1):
                return


def at_point(value: Value, point: Mapping[str, Fraction]) -> Value | None:
    if isinstance(value, Fraction):
        return value
    try:
        return value_of(with_symbols(expanded_term(value), {name: fraction_term(point[name]) for name in point}))
    except UndefinedError:
        return None
