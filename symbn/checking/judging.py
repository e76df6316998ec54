"""Goes through the chains of a piece of work, and records the first wrong line of each."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from symbn.checking.claims import claim_verdict
from symbn.checking.comparing import Examiner
from symbn.checking.digits import Figures
from symbn.checking.findings import Fault, Findings, Remark, term_text
from symbn.checking.meaning import define, is_new_name, meaning
from symbn.checking.slips import likely_slip
from symbn.checking.steps import Ruling, Steps
from symbn.checking.vocabulary import Vocabulary
from symbn.checking.work import Side, chains
from symbn.errors import SymbnError, did_you_mean, shortened
from symbn.model.table import Table
from symbn.progress import tracked
from symbn.terms import types as t
from symbn.terms.functions import MOMENTS
from symbn.terms.text import text
from symbn.terms.walk import symbols_in, with_symbols

_KEEP_THE_VALUE = ("=", "≈", ":=")
_NORMALISERS = ("alpha", "α", "eta", "η", "Z")


class _Read(NamedTuple):
    line: int
    term: t.Term


def check_sides(vocabulary: Vocabulary, sides: Iterable[Side], file: str) -> Findings:
    judge = _Judge(vocabulary, Findings(file))
    for chain in tracked(list(chains(sides)), "Checking"):
        judge.chain(chain)
    judge.findings.faults.sort(key=lambda fault: fault.line)
    judge.findings.unchecked.sort(key=lambda remark: remark.line)
    return judge.findings


class _Judge:
    def __init__(self, vocabulary: Vocabulary, findings: Findings) -> None:
        network = vocabulary.network
        self.findings = findings
        self.vocabulary = vocabulary
        self.examiner = Examiner(network)
        figures = Figures(node.law.values for node in network.written_nodes if isinstance(node.law, Table))
        self.steps = Steps(self.examiner, figures)

    def chain(self, sides: Sequence[Side]) -> None:
        start, rest = self.opening(sides)
        previous, fault, last = start, None, None
        for side in rest:
            last, relation = None, "=" if side.relation == ":=" else side.relation or "="
            try:
                readings = self.readings(side)
                if relation == "=" and (scaled := self.without_normaliser(readings[0])):
                    readings, relation = [scaled], "∝"
                readings = list(map(self.known_names_only, readings))
                if start is None or previous is None:
                    start = previous = _Read(side.line, readings[0])
                    continue
                before = start if relation in _KEEP_THE_VALUE or relation == "∝" else previous
                rulings = [self.steps.ruling(relation, before, previous.term, (side.line, term)) for term in readings]
            except (SymbnError, RecursionError) as error:
                self.pass_over(side, error)
                if relation not in _KEEP_THE_VALUE:
                    start = previous = None
                continue
            chosen = next((index for index, ruling in enumerate(rulings) if ruling.fault is None), 0)
            last, term = rulings[chosen], readings[chosen]
            if last.fault and fault is None:
                fault = self.explained(replace(last.fault, line=side.line), last, before.term, previous.term, term)
                wrong_side = side
            self.count(side, last)
            previous = _Read(side.line, term)
            if relation not in _KEEP_THE_VALUE and relation != "∝":
                start = previous
        if fault:
            if last and wrong_side is not rest[-1] and all(side.relation in ("=", "≈", "∝") for side in rest):
                fault = replace(fault, end_is_right=last.fault is None)
            self.report(wrong_side, fault)

    def opening(self, sides: Sequence[Side]) -> tuple[_Read | None, Sequence[Side]]:
        """What the chain starts from, if that can be read; and the sides that are left to judge."""
        side, *rest = sides
        try:
            if side.relation:
                raise SymbnError("it continues a chain, but there is none above it")
            head = side.readings(self.vocabulary)[0]
            if rest and (rest[0].relation == ":=" or (rest[0].relation == "=" and is_new_name(self.vocabulary, head))):
                side, *rest = rest
                return self.definition(head, side), rest
            term = meaning(self.vocabulary, head)
            if isinstance(term, t.Independent | t.Implies):
                self.claim(side, term)
                return None, rest
            if rest and rest[0].relation in ("=", "≈") and isinstance(term, t.Var | t.Symbol):
                raise SymbnError(f"this gives {text(term)} a value, which is a supposition and not a claim")
            if rest:
                self.examiner.world_for(term).values(self.known_names_only(term))
            return _Read(side.line, term), rest
        except (SymbnError, RecursionError) as error:
            self.pass_over(side, error)
            return None, rest

    def definition(self, head: t.Term, side: Side) -> _Read | None:
        named = define(self.vocabulary, head, side.readings(self.vocabulary)[0], self.known_names_only)
        if named is None:
            return None
        if side.relation == "=":
            self.findings.notes.append(Remark(side.line, f"taken as the definition of {term_text(named)}"))
        # Worked out now, so that a long run of definitions never nests.
        self.steps.figures.note(self.examiner.world_for(named).values(named).entries.values())
        return _Read(side.line, named)

    def claim(self, side: Side, claim: t.Independent | t.Implies) -> None:
        ruling = claim_verdict(self.examiner, claim)
        self.count(side, ruling)
        if ruling.fault:
            self.report(side, replace(ruling.fault, line=side.line))

    def readings(self, side: Side) -> list[t.Term]:
        return [meaning(self.vocabulary, term) for term in side.readings(self.vocabulary)]

    def strangers(self, term: t.Term) -> list[str]:
        return [name for name in symbols_in(term) if name not in self.vocabulary.parameters and name != "data"]

    def known_names_only(self, term: t.Term) -> t.Term:
        for name in self.strangers(term):
            offer = did_you_mean(name, [*self.vocabulary.parameters, *self.vocabulary.definitions])
            raise SymbnError(f"{name} is neither a parameter of the model nor defined above{offer}")
        return term

    def without_normaliser(self, term: t.Term) -> t.Term | None:
        """`= α p(e | x) p(x)` and `= p(e | x) p(x) / Z` say that the sides are in proportion."""
        strangers = self.strangers(term)
        return with_symbols(term, {strangers[0]: t.ONE}) if strangers and strangers[0] in _NORMALISERS else None

    def explained(self, fault: Fault, ruling: Ruling, start: t.Term, previous: t.Term, line: t.Term) -> Fault:
        if ruling.difference and fault.kind == "wrong":
            fault = replace(fault, slip=likely_slip(self.examiner, ruling.difference, start, previous, line))
        askable = isinstance(start, t.Prob) or (isinstance(start, t.Call) and start.name in MOMENTS)
        return replace(fault, question=text(start)) if askable else fault

    def count(self, side: Side, ruling: Ruling) -> None:
        if ruling.fault and side.tentative:
            return
        self.findings.checked += 1
        if ruling.note:
            self.findings.notes.append(Remark(side.line, ruling.note))
        if not ruling.fault and not ruling.proved:
            self.findings.unproved.append(side.line)
        elif not ruling.fault and ruling.for_all_tables:
            self.findings.proved_for_all_tables += 1

    def report(self, side: Side, fault: Fault) -> None:
        if side.tentative:
            message = f"`{shortened(side.source, 60)}` may be a question or a supposition; as a claim, {fault.message}"
            self.findings.notes.append(Remark(side.line, message))
        else:
            self.findings.faults.append(fault)

    def pass_over(self, side: Side, error: Exception) -> None:
        cause = error.cause if isinstance(error, SymbnError) else "it nests too deeply"
        quoted = f"`{shortened(side.source, 60)}`: " if side.source and f"`{side.source}`" not in cause else ""
        (self.findings.notes if side.tentative else self.findings.unchecked).append(Remark(side.line, quoted + cause))
