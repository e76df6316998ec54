"""`solve ... for p`."""

from __future__ import annotations

from typing import Any

from symbn.errors import SymbnError, did_you_mean
from symbn.exact.values import is_operation, parameters_of
from symbn.model.network import Network
from symbn.planners.kind import Kind
from symbn.planners.proof import Proof
from symbn.proof.derivation import Lemma
from symbn.proof.rules.solving import equation_and_unknown
from symbn.prose import Amount, Prose, joined
from symbn.terms.binding import free_variables
from symbn.terms.numerals import as_fraction
from symbn.terms.types import Call, Compare, Phrase, Series, Symbol, Term, phrase
from symbn.terms.walk import outermost, subterms, symbols_in


def _derive(proof: Proof, term: Term) -> Lemma:
    equation, unknown = equation_and_unknown(term)
    if proof.network.bare or free_variables(equation):
        raise SymbnError("solving needs tables, and a state for every variable in the equation")
    parts = {
        part: None for side in equation.children() for _, part in outermost(side, lambda part: not is_operation(part))
    }
    lemmas = [proof.derive(part, "Next," if index else "First,") for index, part in enumerate(parts)]
    known = symbols_in(equation, *(lemma.end for lemma in lemmas))
    known += [name for value in proof.network.non_negative for name in parameters_of(value)]
    if unknown not in known:
        raise SymbnError(f"neither the equation nor a table has a parameter {unknown}{did_you_mean(unknown, known)}")
    lemma = proof.chain(term).apply("solve_for", lemmas=lemmas).finish(show=False)
    proof.show(lemma, equations=False)
    proof.say(*_conclusion(lemma.end, Symbol(unknown)))
    return lemma


def _conclusion(answer: Term, unknown: Symbol) -> Prose:
    if answer == phrase("none"):
        return ("No value of ", unknown, " is a solution.")
    if isinstance(answer, Phrase):
        return ("Every value of ", unknown, " is a solution.")
    pieces = answer.items if isinstance(answer, Series) else (answer,)
    roots = [part for part in subterms(answer) if isinstance(part, Call) and part.name == "root"]
    note = (
        (
            ", where ",
            Call("root", (Symbol("f"), Symbol("k"))),
            " is real root number ",
            Symbol("k"),
            " of ",
            Symbol("f"),
            ", counted upwards",
        )
        if roots
        else ()
    )
    return ("The solution is ", *joined(map(_with_decimal, pieces), " or "), *note, ".")


def _with_decimal(piece: Term) -> Prose:
    if (
        isinstance(piece, Compare)
        and piece.relation == "="
        and not symbols_in(piece.right)
        and as_fraction(piece.right) is None
    ):
        return (piece, " (", Amount(piece.right), ")")
    return (piece,)


def _heading(term: Term) -> Prose:
    assert isinstance(term, Phrase)
    return ("For which ", *term.after("for"), " is ", *term.after("solve"), "?")


def _as_set(network: Network, question: Term, answer: Term) -> Any:
    from symbn.exact.solving import as_sympy_set

    return as_sympy_set(answer, equation_and_unknown(question)[1], network.symbols)


KINDS = (
    Kind(
        lambda network, term: isinstance(term, Phrase) and term.words[0] == "solve",
        _derive,
        heading=_heading,
        to_python=_as_set,
    ),
)
