"""The distributions that may follow `~`."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from symbn.model.compact import read_bernoulli, read_logistic, read_noisy_or
from symbn.model.deterministic import read_deterministic
from symbn.model.gaussian import read_gaussian
from symbn.model.node import Node
from symbn.syntax.statements import Distribute

Family = Callable[[Node, Sequence[Node], Sequence[Distribute], bool], Node]
"""From a node with no law yet, its finished parents, its statements, and whether its states were declared, to the
finished node. Undeclared states are a guess from how they are mentioned, which the family may replace."""

FAMILIES: dict[str, Family] = {
    "N": read_gaussian,
    "bernoulli": read_bernoulli,
    "logistic": read_logistic,
    "noisy_or": read_noisy_or,
    ":=": read_deterministic,
}
