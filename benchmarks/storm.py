"""A posterior as a reachability probability in a parametric Markov chain, for Storm to compute.

Variables are drawn in a topological order, and a state holds only those that some later table needs. A run that
contradicts the evidence ends in a sink: starting it again, the other usual encoding, is far slower for Storm. To be
fair to it, the chain has only the question's ancestors, the order is the best of many, and building it is not timed.
"""

import math
import random
import tempfile
import time
from fractions import Fraction
from pathlib import Path

import stormpy

from symbn.exact.ranges import as_line
from symbn.exact.ratio import atoms_of
from symbn.terms.text import text

ORDERS_TRIED = 300


def storm_formula(network, question):
    """The formula, and the CPU time up to its text."""
    chain = _chain(network, question)
    start = time.process_time()

    def reaching(goal):
        (formula,) = stormpy.parse_properties(f"P=? [F {goal}]")
        return stormpy.model_checking(chain, formula, only_initial_states=True).get_value(0)

    value = reaching('"hit"') / reaching('("hit" | "miss")')
    str(value)
    return value, time.process_time() - start


def storm_value_at(value, point):
    return str(
        value.evaluate(
            {name: stormpy.RationalFunctionCoefficient(str(point[name.name])) for name in value.gather_variables()}
        )
    )


def _chain(network, question):
    (target,) = question.events
    observed = {event.variable: network.node(event.variable).state_index(event.state) for event in question.given}
    wanted = network.node(target.variable).state_index(target.state)
    order = _narrow_order(network, [target.variable, *observed], observed)
    rows, numbers, layer = [], {}, [((), True)]
    for depth, name in enumerate(order):
        needed = {parent for later in order[depth + 1 :] for parent in network.parents(later)}
        following = {}
        for held, hit in layer:
            numbers[depth, held, hit] = len(rows)
            row, states = {}, dict(held)
            for state in range(len(network.states(name))):
                weight = network.table(name).value((*(states[parent] for parent in network.parents(name)), state))
                if weight == 0:
                    continue
                key = "rejected"
                if observed.get(name, state) == state:
                    kept = tuple(item for item in (*held, (name, state)) if item[0] in needed)
                    key = (depth + 1, kept, hit and (name != target.variable or state == wanted))
                    following[key[1:]] = None
                row[key] = row.get(key, 0) + weight
            rows.append(row)
        layer = list(following)
    hit, miss = (len(order), (), True), (len(order), (), False)
    for key in (hit, miss, "rejected"):
        numbers[key] = len(rows)
        rows.append({key: 1})
    return _dtmc([{numbers[key]: weight for key, weight in row.items()} for row in rows], numbers[hit], numbers[miss])


def _narrow_order(network, named, observed):
    """The topological order with the fewest states, of many greedy ones."""
    names = network.ancestors(named)
    children = {name: {other for other in names if name in network.parents(other)} for name in names}
    generator = random.Random(0)

    def width(placed):
        held = (name for name in placed if name not in observed and not children[name] <= placed)
        return math.prod(len(network.states(name)) for name in held)

    def greedy():
        placed, order, states = set(), [], 0
        noise = generator.choice([0.1, 1, 3])
        while len(order) < len(names):
            # Each move places a variable with whichever of its ancestors are still missing.
            moves = [[n for n in ancestors[name] if n not in placed] for name in names if name not in placed]
            moves = [move for move in moves if len(move) > 1 or network.parents(move[0])] or moves
            move = min(
                moves, key=lambda move: math.log(width(placed | {*move})) + len(move) / 4 + noise * generator.random()
            )
            for name in move:
                placed.add(name)
                order.append(name)
                states += width(placed)
        return states, order

    ancestors = {name: network.ancestors([name]) for name in names}
    return min(greedy() for _ in range(ORDERS_TRIED))[1]


def _dtmc(rows, hit, miss):
    atoms = atoms_of(weight for row in rows for weight in row.values())
    lines = ["@type: DTMC", "@parameters", " ".join(map(text, atoms)), "@reward_models", ""]
    lines += ["@nr_states", str(len(rows)), "@nr_choices", str(len(rows)), "@model"]
    labels = {0: " init", hit: " hit", miss: " miss"}
    for source, row in enumerate(rows):
        lines += [f"state {source}{labels.get(source, '')}", "\taction 0"]
        lines += [f"\t\t{target} : {_linear(Fraction(0) + row[target])}" for target in sorted(row)]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "chain.drn").write_text("\n".join(lines) + "\n")
        return stormpy.build_model_from_drn[stormpy.RationalFunction](Path(folder, "chain.drn"))


def _linear(weight):
    """A probability in the plain form that Storm reads: `(-2/3)*x+(2/3)`."""
    if isinstance(weight, Fraction):
        return str(weight)
    name, offset, slope = as_line(weight)
    return f"({slope})*{name}+({offset})"
