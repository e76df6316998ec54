"""Checking written work and single answers from Python."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from symbn import limits
from symbn.api.model import Model, network_of, term_from
from symbn.api.results import Verdict
from symbn.checking import findings
from symbn.checking.answers import check_one_answer
from symbn.checking.reading import answer_side, check_work
from symbn.checking.vocabulary import Vocabulary
from symbn.checking.work import side_of, unreadable
from symbn.errors import SymbnError
from symbn.exact.sympy_bridge import value_to_sympy
from symbn.files import read_text
from symbn.model.resolve import resolve
from symbn.syntax.parser import parse_question
from symbn.terms import types as t
from symbn.terms.binding import free_variables


@dataclass(frozen=True)
class Fault:
    """The first wrong line of one chain, or a false claim."""

    line: int
    kind: str
    """`wrong`, `truncated`, `rounded early`, `undefined` or, for a single answer, `unfinished`."""
    message: str
    expected: Any
    """The exact value of the chain's start, or of the left side; None if there is none."""
    found: Any
    states: Mapping[str, str]
    """Of the free variables, where the two values differ."""
    end_is_right: bool | None
    slip: str | None
    explanation: str | None
    counterexample: Model | None
    question: str | None
    """Pass it to `symbn.solve` for a derivation of the same quantity."""


class Report:
    """What checking found. It is true only if something was checked, with no fault and nothing passed over."""

    def __init__(self, found: findings.Findings, symbols: Mapping[str, Any]) -> None:
        self._found = found
        self.checked = found.checked
        """How many relations and claims were judged."""
        self.faults = tuple(_public(fault, symbols) for fault in found.faults)
        self.unchecked = tuple(found.unchecked)
        """The `line` and `message` of each piece of mathematics that could not be judged."""
        self.notes = tuple(found.notes)
        self.unproved = tuple(found.only_tried)
        """The lines that passed only by surviving exact random trials, or at one step of a sequence."""

    def __bool__(self) -> bool:
        return self.checked > 0 and not self.faults and not self.unchecked

    def __str__(self) -> str:
        return findings.report_text(self._found)

    def __repr__(self) -> str:
        return f"<symbn.Report: {self._found.faults[0].message if self.faults else findings.summary(self._found)}>"

    def json(self) -> str:
        """What `symbn check --format json` prints."""
        return json.dumps(findings.report_data(self._found), indent=1, ensure_ascii=False) + "\n"


def check(model: Model, work: str | os.PathLike[str]) -> Report:
    """Check written work, given as text or as a `pathlib.Path`. Text is never taken for the name of a file."""
    network = network_of(model)
    if isinstance(work, os.PathLike):
        return Report(check_work(network, read_text(work, limits.WORK_BYTES), os.fspath(work)), network.symbols)
    if not isinstance(work, str) or re.fullmatch(r"[\w./\\: -]+\.(tex|md|work|txt)", work):
        raise SymbnError("check takes the text of the work, or a pathlib.Path")
    return Report(check_work(network, work, "<text>"), network.symbols)


def check_answer(model: Model, question: str, answer: Any, *, digits: int = 1) -> Report:
    """Check one answer: a number, a sympy expression, a list or dict for a distribution, or text, plain or LaTeX.

    A rounded decimal has to be right in every digit, and to have at least `digits` significant ones.
    """
    network, asked = network_of(model), parse_question(question)
    vocabulary = Vocabulary(network)
    try:
        if isinstance(answer, str | Verdict):
            side = answer_side(str(answer))
        else:
            side = side_of(
                "=", _cells(model, asked.term, answer) if isinstance(answer, Mapping) else term_from(answer, {})
            )
    except SymbnError as error:
        side = unreadable(1, "", error.cause)
    return Report(check_one_answer(vocabulary, asked, side, digits), network.symbols)


def _cells(model: Model, question: t.Term, values: Mapping[Any, Any]) -> t.Term:
    variables = free_variables(resolve(network_of(model), question))
    cells = []
    for states, value in values.items():
        states = states if isinstance(states, tuple) else (states,)
        if len(states) != len(variables):
            raise SymbnError(f"each key of the answer gives a state for each of: {', '.join(variables) or 'nothing'}")
        *others, last = (
            t.Compare("=", t.Symbol(name), t.Symbol(str(state))) for name, state in zip(variables, states, strict=True)
        )
        cells.append(t.Items((*others, t.Labelled(last, term_from(value, {})))))
    return t.Series(tuple(cells))


def _public(fault: findings.Fault, symbols: Mapping[str, Any]) -> Fault:
    expected, found = (
        None if value is None else value_to_sympy(value, symbols) for value in (fault.expected, fault.found)
    )
    kind, explanation = fault.slip or (None, None)
    counterexample = Model(fault.counterexample) if fault.counterexample else None
    return Fault(
        fault.line,
        fault.kind,
        fault.message,
        expected,
        found,
        fault.states,
        fault.end_is_right,
        kind,
        explanation,
        counterexample,
        fault.question,
    )
