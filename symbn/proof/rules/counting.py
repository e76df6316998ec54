"""Questions about a whole network: its joint distribution, and how many numbers it takes."""

from __future__ import annotations

from symbn.errors import SymbnError
from symbn.exact.values import value_of
from symbn.exact.writing import term_of
from symbn.model.compact import Logistic, NoisyOr
from symbn.model.network import Network
from symbn.model.node import Node
from symbn.proof.rule import Rewrite, Use, rule
from symbn.prose import Grid, Paragraph, Prose, joined
from symbn.terms.numerals import as_fraction, integer
from symbn.terms.types import (
    ONE,
    TWO,
    Add,
    Compare,
    Neg,
    Phrase,
    Pow,
    Prob,
    Symbol,
    Term,
    Var,
    as_vars,
    phrase,
    product_of,
    sum_of,
)


@rule()
def whole_joint(use: Use) -> Rewrite:
    """factorise = P(every variable)"""
    use.require(use.term == phrase("factorise"), "the rule applies to the question `factorise`")
    names = use.network.all_variables()
    use.require(names, "the model has no variables")
    return Rewrite(Prob(as_vars(names)))


@rule()
def whole_product(use: Use) -> Rewrite:
    """P(every variable) = the product of P(X | its parents), for variables of any kind"""
    names = use.network.all_variables()
    use.require(use.term == Prob(as_vars(names)) and not use.network.joint, "the rule applies to the whole joint")
    return Rewrite(
        product_of(Prob((Var(name),), as_vars(use.network.parents(name))) for name in names), ("factorisation",)
    )


@rule()
def count_parameters(use: Use) -> Rewrite:
    """parameters = the sum over the variables of (states - 1) * rows, or of what a compact law has instead"""
    term = use.expect(Phrase, "a question")
    use.require(
        term.words[0] == "parameters" and "joint" not in term.words, "the rule applies to the question `parameters`"
    )
    nodes = counted_nodes(use.network, term)
    counts = [node_parameters(use.network, node) for node in nodes]
    values = [term_of(value_of(count)) for count in counts]
    rows = tuple(
        ((Var(node.name),), joined(as_vars(node.parents), ", ") or ("none",), _worked(count, value))
        for node, count, value in zip(nodes, counts, values, strict=True)
    )
    grid = Grid((("variable",), ("parents",), ("free parameters",)), rows)
    return Rewrite(sum_of(values), exhibits=(grid, *_savings(nodes)))


def _savings(nodes: list[Node]) -> list[Paragraph]:
    """What each compact law in use saves, for any number of parents."""
    count = Symbol("M")
    laws = [
        ("a logistic node", Add((count, ONE)), "", any(isinstance(node.law, Logistic) for node in nodes)),
        ("a noisy-OR", count, ", and one more with a leak", any(isinstance(node.law, NoisyOr) for node in nodes)),
    ]
    return [
        Paragraph(
            (
                "With ",
                count,
                f" two-state parents, {law} has ",
                own,
                f" parameters{more}, against ",
                Pow(TWO, count),
                " for a full table.",
            )
        )
        for law, own, more, used in laws
        if used
    ]


@rule()
def count_joint(use: Use) -> Rewrite:
    """parameters joint = the number of joint states - 1"""
    term = use.expect(Phrase, "a question")
    use.require(term.words[0] == "parameters" and term.words[-1] == "joint", "the rule applies to `parameters joint`")
    return Rewrite(joint_parameters(counted_nodes(use.network, term)))


def joint_parameters(nodes: list[Node]) -> Term:
    if any(node.continuous for node in nodes):
        raise SymbnError("a continuous variable has no joint table")
    sizes = [node.size for node in nodes]
    powers = [
        size if sizes.count(size) == 1 else Pow(size, integer(sizes.count(size))) for size in dict.fromkeys(sizes)
    ]
    return Add((product_of(powers), Neg(ONE)))


def node_parameters(network: Network, node: Node) -> Term:
    if node.law and (count := node.law.parameter_count()) is not None:
        return count
    sizes = [network.node(parent).size for parent in node.parents]
    return product_of([*sizes, Add((node.size, Neg(ONE)))])


def counted_nodes(network: Network, question: Phrase) -> list[Node]:
    named = question.after("of")
    names = [item.name for item in named if isinstance(item, Var)]
    if len(set(names)) < len(named) or network.templates:
        raise SymbnError("this count needs distinct variables, in a model with no repeated structure")
    return [network.node(name) for name in names or network.all_variables()]


def _worked(count: Term, value: Term) -> Prose:
    return (Compare("=", count, value),) if as_fraction(count) is None and as_fraction(value) is not None else (count,)
