"""The sentences with which a document introduces the laws that were learned."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from symbn.learning.conjugate import UnknownMean
from symbn.learning.counted import Counted
from symbn.learning.least_squares import Fitted
from symbn.model.node import Law
from symbn.prose import Prose, counted
from symbn.terms.types import Call, Symbol, Var


def with_introductions(laws: Mapping[str, Law], size: int | None) -> dict[str, Law]:
    """The first law of each kind speaks for them all."""
    cases = "the counts" if size is None else counted(size, "case")
    changed = dict(laws)
    if tables := {name: law for name, law in laws.items() if isinstance(law, Counted)}:
        name, table = next(iter(tables.items()))
        changed[name] = replace(table, introduction=_on_tables(list(tables.values()), cases))
    if gaussians := {name: law for name, law in laws.items() if isinstance(law, Fitted)}:
        name, first = next(iter(gaussians.items()))
        said = f"The Gaussians are fitted to {'the totals' if size is None else cases} by maximum likelihood."
        unknown = [symbol for law in gaussians.values() for symbol in law.unknowns]
        changed[name] = replace(first, introduction=(said, *_on_unknowns(unknown)))
    for name, law in laws.items():
        if isinstance(law, UnknownMean):
            mean = Symbol(law.parameter)
            model: Prose = ("Given its mean ", mean, ", ", Var(name), " has the distribution ")
            prior: Prose = (Call("N", (mean, law.variance)), ". The prior on ", mean, " is ", Call("N", law.prior))
            changed[name] = replace(law, introduction=(*model, *prior, ". After the data, a new case has"))
    return changed


def _on_tables(tables: list[Counted], cases: str) -> Prose:
    with_prior = {prior is not None for table in tables for prior in table.priors}
    subject = "The tables below are" if len(tables) > 1 else "The table below is"
    if with_prior == {False}:
        how = " by maximum likelihood: each entry is a count over the total of its row."
    elif with_prior == {True}:
        how = (
            " with a prior. Each entry is the probability for the next case: a count plus its pseudo-count, "
            "over the total of both in its row."
        )
    else:
        how = ". Each entry is a count over the total of its row, with the pseudo-counts added where there is a prior."
    unknown = [symbol for table in tables for symbol in table.unknowns]
    return (f"{subject} learned from {cases}{how}", *_on_unknowns(unknown))


def _on_unknowns(names: list[str]) -> Prose:
    return (
        (" A row with no cases has no estimate, and unknowns such as ", Symbol(names[0]), " stand in it.")
        if names
        else ()
    )
