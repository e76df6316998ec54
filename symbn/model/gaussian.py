"""Linear-Gaussian variables, perhaps with one mean and variance for each state of some discrete parents."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from symbn.errors import SymbnError, located
from symbn.model.network import Network
from symbn.model.node import Cell, Law, Node
from symbn.model.resolve import resolve
from symbn.model.rows import cell_of, row_text
from symbn.syntax.statements import Distribute, Statement
from symbn.terms.types import Is, Term
from symbn.terms.walk import renamed


@dataclass(frozen=True)
class Gaussian(Law):
    rows: tuple[tuple[Term, Term], ...]
    """A mean and a variance, as written, for each state of the discrete parents; the last runs fastest."""

    def statements(self, node: Node, parents: Sequence[Node]) -> list[Statement]:
        choices = ([Is(parent.name, state) for state in parent.states] for parent in parents if parent.states)
        return [
            Distribute(node.name, "N", row, given)
            for row, given in zip(self.rows, itertools.product(*choices), strict=True)
        ]

    def renamed(self, rename: Callable[[str], str]) -> Gaussian:
        return Gaussian(tuple((renamed(mean, rename), variance) for mean, variance in self.rows))


def read_gaussian(node: Node, parents: Sequence[Node], statements: Sequence[Distribute], declared: bool) -> Node:
    discrete = [parent for parent in parents if parent.states]
    scope = Network({parent.name: parent for parent in parents})
    rows: dict[Cell, tuple[Term, Term]] = {}
    for statement in statements:
        with located(statement.place):
            if declared:
                raise SymbnError(f"{node.name} has states, so it cannot be Gaussian")
            if len(statement.arguments) != 2:
                raise SymbnError("N takes a mean and a variance")
            mean, variance = (resolve(scope, argument) for argument in statement.arguments)
            if rows.setdefault(cell_of(statement.given, discrete), (mean, variance)) != (mean, variance):
                raise SymbnError(f"the distribution of {node.name} is given twice")
    cells = list(itertools.product(*(range(len(parent.states)) for parent in discrete)))
    for cell in cells:
        if cell not in rows:
            raise SymbnError(f"the distribution {row_text(node, discrete, cell)} is missing", statements[-1].place)
    return replace(node, states=(), law=Gaussian(tuple(rows[cell] for cell in cells)))
