"""Variable elimination on scaled integers, or on integer polynomials where there are parameters.

Each table is scaled to whole numbers, so that the work needs no gcd and there is one division at the end.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from symbn import limits
from symbn.exact.ratio import Atoms, Value, atoms_of, over_common_denominator, ratio, ring
from symbn.exact.values import is_zero
from symbn.graph.elimination import elimination_order
from symbn.model.events import all_assignments, holds
from symbn.model.network import Network
from symbn.model.node import Piece
from symbn.terms.types import Is, Term
from symbn.terms.walk import variables_in


class _Potential(NamedTuple):
    variables: tuple[str, ...]
    array: Any


@dataclass(frozen=True)
class Weights:
    """Values over some variables, the last fastest, as whole numbers or polynomials over one scale."""

    numerators: list[Any]
    scale: Any
    atoms: Atoms

    def quotient(self, top: Any, bottom: Any) -> Value:
        if not self.atoms:
            return Fraction(int(top), int(bottom))
        zero = ring(self.atoms).constant(0)
        return ratio(self.atoms, zero + top, zero + bottom)

    def values(self) -> list[Value]:
        return [self.quotient(numerator, self.scale) for numerator in self.numerators]


def weights(network: Network, kept: Sequence[str], events: Sequence[Term], extra: Sequence[Piece] = ()) -> Weights:
    """P(kept, events) for each state of the kept variables, with any extra factors multiplied in."""
    pieces, fixed = _problem(network, kept, events, extra)
    atoms = atoms_of(value for piece in pieces for value in piece.values)
    potentials, scale = [], 1
    for piece in pieces:
        numerators, denominator = _scaled(piece.values, atoms)
        potentials.append(_restricted(piece, numerators, object, fixed))
        scale *= denominator
    final = _eliminate(potentials, kept, None)
    return Weights(list(_aligned(final, kept).ravel()), scale, atoms)


def witness(network: Network, events: Sequence[Term]) -> dict[str, str] | None:
    """States of the events' variables and their ancestors, of non-zero weight, in which the events hold."""
    pieces, fixed = _problem(network, (), events, ())
    potentials = [_restricted(piece, [not is_zero(value) for value in piece.values], bool, fixed) for piece in pieces]
    trace: list[tuple[str, _Potential]] = []
    if not _eliminate(potentials, (), trace).array:
        return None
    for name, product in reversed(trace):
        fixed[name] = int(np.argmax(product.array[tuple(fixed.get(other, slice(None)) for other in product.variables)]))
    names = network.joint.variables if network.joint else network.ancestors(variables_in(*events))
    return {name: network.states(name)[fixed[name]] for name in names}


def _problem(
    network: Network, kept: Sequence[str], events: Sequence[Term], extra: Sequence[Piece]
) -> tuple[list[Piece], dict[str, int]]:
    """The tables that matter, with the events as tables of 0 and 1; and the variables that are simply observed."""
    if network.joint:
        pieces = [Piece(network.joint.variables, network.joint.table.shape, network.joint.table.values)]
    else:
        named = [*kept, *variables_in(*events), *(name for piece in extra for name in piece.variables)]
        pieces = [
            piece for name in network.ancestors(named) for piece in network.table(name).pieces(network.node(name))
        ]
    fixed: dict[str, int] = {}
    for event in events:
        if isinstance(event, Is) and event.variable not in fixed and event.variable not in kept:
            fixed[event.variable] = network.node(event.variable).state_index(event.state)
        else:
            names = variables_in(event)
            values = [Fraction(holds(event, states)) for states in all_assignments(network, names)]
            pieces.append(Piece(tuple(names), tuple(len(network.states(name)) for name in names), values))
    return [*pieces, *extra], fixed


def _scaled(values: Sequence[Value], atoms: Atoms) -> tuple[list[Any], Any]:
    fractions = [value for value in values if isinstance(value, Fraction)]
    if len(fractions) < len(values):
        return over_common_denominator(values, atoms)
    scale = math.lcm(*{value.denominator for value in fractions})
    return [value.numerator * (scale // value.denominator) for value in fractions], scale


def _restricted(piece: Piece, values: Sequence[Any], kind: type, fixed: dict[str, int]) -> _Potential:
    # np.array would take a polynomial for a sequence.
    array: Any = np.fromiter(values, kind, len(values)).reshape(piece.shape)
    chosen = array[(*(fixed.get(name, slice(None)) for name in piece.variables), ...)]
    return _Potential(tuple(name for name in piece.variables if name not in fixed), chosen)


def _eliminate(
    potentials: list[_Potential], kept: Sequence[str], trace: list[tuple[str, _Potential]] | None
) -> _Potential:
    sizes = {name: size for variables, array in potentials for name, size in zip(variables, array.shape, strict=True)}
    limits.CELLS.check(math.prod(sizes[name] for name in kept), "the answer")
    hidden = [name for name in sizes if name not in kept]
    order = elimination_order((potential.variables for potential in potentials), hidden, sizes, limits.CELLS)
    turn = {name: index for index, name in enumerate(order)}
    buckets: list[list[_Potential]] = [[] for _ in range(len(order) + 1)]

    def file(potential: _Potential) -> None:
        buckets[min((turn[name] for name in potential.variables if name in turn), default=len(order))].append(potential)

    for potential in potentials:
        file(potential)
    for name, bucket in zip(order, buckets, strict=False):
        product = _product(bucket)
        bucket.clear()
        if trace is not None:
            trace.append((name, product))
        axis = product.variables.index(name)
        total = np.add.reduce(product.array, axis, dtype=product.array.dtype, keepdims=True).squeeze(axis)
        file(_Potential(product.variables[:axis] + product.variables[axis + 1 :], total))
    return _product(buckets[-1])


def _product(potentials: list[_Potential]) -> _Potential:
    variables = tuple({name: None for potential in potentials for name in potential.variables})
    # A leading axis of length 1 keeps numpy from unwrapping a product of no variables.
    arrays = sorted((_aligned(potential, variables)[np.newaxis] for potential in potentials), key=np.size)
    return _Potential(variables, math.prod(arrays[1:], start=arrays[0])[0, ...] if arrays else np.ones((), object))


def _aligned(potential: _Potential, variables: Sequence[str]) -> Any:
    """The array with one axis for each variable, in that order."""
    own = potential.variables
    array = potential.array.transpose([own.index(name) for name in variables if name in own])
    return array[(*(slice(None) if name in own else np.newaxis for name in variables), ...)]
