"""Random tables of cases, and what follows from them by counting, with no help from symbn."""

import itertools
from fractions import Fraction
from typing import NamedTuple

from hypothesis import strategies as st


class Data(NamedTuple):
    sizes: dict
    rows: list

    def model(self, graph, *lines):
        """With the cases counted in place."""
        counts = {tuple(row.items()): self.rows.count(row) for row in self.rows}
        return "\n".join(
            [
                *(f"{name}: {size} states" for name, size in self.sizes.items()),
                *(f"{parent} -> {child}" for child, parents in graph.items() for parent in parents),
                *(f"count({events(dict(case))}) = {count}" for case, count in counts.items()),
                *lines,
            ]
        )

    def count(self, states, first=None):
        return sum(states.items() <= row.items() for row in self.rows[:first])

    def assignments(self, names):
        return [dict(zip(names, one, strict=True)) for one in itertools.product(*(range(self.sizes[n]) for n in names))]

    def entry(self, prior, child, parents, case, first=None):
        """From the first cases alone. None if the row has no estimate."""
        row = {parent: case[parent] for parent in parents}
        pseudo = prior(self, child, parents)
        total = self.count(row, first) + sum(pseudo)
        return Fraction(self.count({**row, child: case[child]}, first) + pseudo[case[child]], total) if total else None

    def one_at_a_time(self, prior, child, parents):
        product = Fraction(1)
        for seen, case in enumerate(self.rows):
            product *= self.entry(prior, child, parents, case, seen)
        return product


def events(states):
    return ", ".join(f"{name}={state}" for name, state in states.items())


def graph_text(graph):
    return "".join(f"[{child}{'|' * bool(parents)}{':'.join(parents)}]" for child, parents in graph.items())


def no_prior(data, child, parents):
    return [0] * data.sizes[child]


PRIORS = {
    "prior dirichlet(1)": lambda data, child, parents: [1] * data.sizes[child],
    "prior dirichlet(1/2)": lambda data, child, parents: [Fraction(1, 2)] * data.sizes[child],
    "prior bdeu(3)": lambda data, child, parents: (
        [Fraction(3, len(data.assignments([child, *parents])))] * data.sizes[child]
    ),
    "prior dirichlet(1)\nprior beta(5, 2) for a": lambda data, child, parents: (
        [2, 5] if child == "a" else [1] * data.sizes[child]
    ),
}


@st.composite
def tables(draw, names="abc", most=14):
    """`a` has two states. A column often copies the one before it, so that there is structure to find."""
    sizes = {name: 2 if name == "a" else draw(st.integers(2, 3)) for name in names}
    rows = []
    for _ in range(draw(st.integers(1, most))):
        row, last = {}, 0
        for name, size in sizes.items():
            row[name] = last = draw(st.integers(0, size - 1) | st.just(last % size))
        rows.append(row)
    return Data(sizes, rows)


def all_graphs(names):
    """Every directed acyclic graph."""
    found = {}
    for order in itertools.permutations(names):
        choices = [
            [tuple(sorted(some)) for size in range(at + 1) for some in itertools.combinations(order[:at], size)]
            for at in range(len(order))
        ]
        for parents in itertools.product(*choices):
            found[tuple(sorted(zip(order, parents, strict=True)))] = None
    return list(map(dict, found))


def skeleton_and_colliders(graph):
    links = frozenset(frozenset((parent, child)) for child, parents in graph.items() for parent in parents)
    return links, frozenset(
        (child, pair)
        for child, parents in graph.items()
        for pair in map(frozenset, itertools.combinations(parents, 2))
        if pair not in links
    )
