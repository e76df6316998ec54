"""Random dynamic Bayesian networks: as a model with repeated structure, and unrolled for the oracle."""

import itertools
from dataclasses import dataclass
from fractions import Fraction

from hypothesis import strategies as st

from symbn.terms import types as t
from symbn.terms.names import read_index, split_index
from symbn.terms.walk import renamed, rewritten
from tests.oracle import World, rows

SHAPES = {
    "chain": {"X": [("X", 1)]},
    "second order": {"X": [("X", 1), ("X", 2)]},
    "hidden": {"X": [("X", 1)], "Y": [("X", 0)]},
    "hidden, second order": {"X": [("X", 1), ("X", 2)], "Y": [("X", 0)]},
    "autoregressive": {"X": [("X", 1)], "Y": [("X", 0), ("Y", 1)]},
    "late reading": {"X": [("X", 1)], "Y": [("X", 1)]},
    "controlled": {"U": [], "X": [("X", 1), ("U", 0)]},
    "draws": {"Y": [("C", None)]},
    "mixture": {"X": [("C", None)], "Y": [("X", 0)]},
    "switched": {"X": [("X", 1), ("C", None)], "Y": [("X", 0)]},
    "two chains": {"A": [("A", 1)], "B": [("A", 0), ("B", 1)], "Y": [("B", 0)]},
    "two layers": {"X": [("X", 1)], "Z": [("X", 0)], "Y": [("Z", 0)]},
    "two sensors": {"X": [("X", 1)], "Y": [("X", 0)], "Z": [("X", 0)]},
}


@dataclass
class Chain:
    text: str
    world: World
    last: int
    bases: list


@st.composite
def random_shapes(draw):
    bases = "XYZ"[: draw(st.integers(2, 3))]
    links = {
        base: [*((other, 0) for other in bases[:index]), *((other, 1) for other in bases), ("C", None)]
        for index, base in enumerate(bases)
    }
    return {base: draw(st.lists(st.sampled_from(links[base]), max_size=2, unique=True)) for base in bases}


def positive_row(size):
    weights = st.lists(st.integers(1, 4), min_size=size, max_size=size)
    shares = weights.map(lambda row: [Fraction(weight, sum(row)) for weight in row])
    return shares.map(lambda row: [(str(share), lambda _, share=share: share) for share in row])


@st.composite
def chains(draw, parameters=(), shapes=None):
    shape = draw(shapes if shapes is not None else st.sampled_from(list(SHAPES.values())) | random_shapes())
    last = {1: 6, 2: 4, 3: 3}[len(shape)]
    sizes = {base: draw(st.sampled_from([2, 3] if len(shape) == 1 else [2])) for base in shape} | {"C": 2}
    last -= 3 in sizes.values()
    zeros = parameters or draw(st.booleans())
    world = World({}, {}, {}, {name: Fraction(draw(st.sampled_from([0, 2, 3, 7])), 7) for name in parameters})
    lines = [f"{base}[t]: {', '.join(map(str, range(sizes[base])))}" for base in shape]

    def table(name, parents):
        size = sizes[name[0]]
        keys = itertools.product(*(map(str, range(sizes[parent[0]])) for parent in parents))
        found = {key: draw(rows(size, parameters) if zeros else positive_row(size)) for key in keys}
        for key, row in found.items():
            given = ", ".join(map("=".join, zip(parents, key, strict=True)))
            lines.append(f"P({name}{' | ' * bool(given)}{given}) = {', '.join(entry for entry, _ in row)}")
        return found

    def add(name, parents, found):
        world.sizes[name], world.parents[name], world.rows[name] = sizes[name[0]], parents, found

    if any(("C", None) in links for links in shape.values()):
        add("C", [], table("C", []))
    lagged = {parent for links in shape.values() for parent, lag in links if lag}
    firsts = {base: 0 if base in lagged and len(shape) < 3 and draw(st.booleans()) else 1 for base in shape}
    shared = {
        base: table(f"{base}[t]", [f"{p}[t{f'-{lag}' * bool(lag)}]" if p != "C" else p for p, lag in links])
        for base, links in shape.items()
    }
    for time, (base, links) in itertools.product(range(last + 1), shape.items()):
        if time >= firsts[base]:
            parents = [parent if parent == "C" else f"{parent}[{time - lag}]" for parent, lag in links]
            present = [parent for parent in parents if parent in world.sizes]
            name = f"{base}[{time}]"
            add(name, present, shared[base] if present == parents and time else table(name, present))
    return Chain("\n".join(lines), world, last, list(shape))


@st.composite
def sequence_questions(draw, chain):
    """Mostly as a course asks them: one sequence observed, perhaps with gaps, and a question about one step."""
    world = chain.world
    names = list(world.sizes)
    watched = draw(st.sampled_from([chain.bases[-1:]] * 4 + [chain.bases[:1], chain.bases[1:], []]))
    until = draw(st.sampled_from([chain.last, chain.last, chain.last - 1, 1]))
    seen = [name for name in names if name[0] in watched and 1 <= int(name[2]) <= until]
    if draw(st.integers(0, 2)) == 0:
        seen = [name for name in seen if draw(st.booleans())]
    seen += draw(st.sampled_from([[], [], [], *([name] for name in names)]))
    asked = draw(st.lists(st.sampled_from(names), min_size=0 if seen else 1, max_size=draw(st.sampled_from([1, 1, 2]))))
    seen = [name for name in dict.fromkeys(seen) if name not in asked]

    def event(name, forms):
        return draw(st.sampled_from(forms)).format(name, draw(st.sampled_from(world.states(name))))

    left = [event(name, ["{}={}"] * 4 + ["{}"] * 3 + ["{}!={}"]) for name in dict.fromkeys(asked)]
    right = [event(name, ["{}={}"]) for name in seen]
    if left and right and draw(st.integers(0, 5)):
        return f"P({', '.join(left)} | {', '.join(right)})"
    return f"P({', '.join(left + right)})"


def at_step(term, time, last):
    """A line about any step, at one step of a sequence that ends at `last`."""

    def number(index):
        return index.offset + {"t": time, "T": last, None: 0}[index.counter]

    def name(generic):
        base, index = split_index(generic)
        return f"{base}[{number(index)}]" if index else generic

    def spelt_out(events):
        for event in events:
            if isinstance(event, t.Span):
                first, end = (number(read_index(side)) for side in (event.first, event.last))
                yield from (t.Var(f"{event.base}[{index}]") for index in range(first, end + 1))
            else:
                yield event

    def change(part):
        if isinstance(part, t.Prob):
            events = tuple(spelt_out(part.events))
            return t.Prob(events, tuple(spelt_out(part.given))) if events else t.ONE
        return None

    return rewritten(renamed(term, name), change)
