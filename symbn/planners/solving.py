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
from symbn.prose import Amount, Cite, Equations, Prose, Row, joined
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
    earlier = [Cite(lemma.number) for lemma in map(proof.known, parts) if lemma]
    lemmas = [proof.derive(part, "Next," if index else "First,") for index, part in enumerate(parts)]
    known = symbols_in(equation, *(lemma.end for lemma in lemmas))
    known += [name for value in proof.network.non_negative for name in parameters_of(value)]
    if unknown not in known:
        raise SymbnError(f"neither the equation nor a table has a parameter {unknown}{did_you_mean(unknown, known)}")
    lemma = proof.chain(term).apply("solve_for", lemmas=lemmas).finish(show=False)
    proof.say(*(("By ", *joined(dict.fromkeys(earlier)), ",") if parts and len(earlier) == len(parts) else ("So",)))
    proof.show(lemma, equations=False)
    _conclude(proof, lemma.end, Symbol(unknown))
    return lemma


def _conclude(proof: Proof, answer: Term, unknown: Symbol) -> None:
    if isinstance(answer, Phrase):
        proof.say("No" if answer == phrase("none") else "Every", " value of ", unknown, " is a solution.")
        return
    pieces = answer.items if isinstance(answer, Series) else (answer,)
    proof.say("The solutions are" if len(pieces) > 1 else "The solution is")
    proof.add(Equations(tuple(Row(None, (("", piece),), boxed=0) for piece in pieces)))
    if any(isinstance(part, Call) and part.name == "root" for part in subterms(answer)):
        formula, count = Symbol("f"), Symbol("k")
        root = Call("root", (formula, count))
        proof.say("Here ", root, " is real root number ", count, " of ", formula, ", counted upwards.")
    sides = (side for part in subterms(answer) if isinstance(part, Compare) for side in part.children())
    if figures := [(side, " is ", Amount(near)) for side in sides if (near := _irrational(side))]:
        proof.say("In figures, ", *joined(figures), ".")


def _irrational(value: Term) -> Term | None:
    """What to round, for a constant that is no fraction."""
    from symbn.exact.solving import near_root

    if isinstance(value, Call) and value.name == "root":
        return near_root(value)
    return None if symbols_in(value) or as_fraction(value) is not None else value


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
