"""Short names for long lists of evidence and of variables summed over."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from symbn.model.network import Network
from symbn.proof.derivation import Shown, Worked
from symbn.prose import Prose, joined
from symbn.render.elision import elided_items
from symbn.terms.types import Call, Prob, Sum, Symbol, Term, Var, as_vars
from symbn.terms.walk import rewritten, subterms, symbols_in

_LONGEST_EVIDENCE = 4
_LONGEST_SUM = 6


class Abbreviations:
    """The names that one solution uses. They are for display alone: the derivation is checked in full."""

    def __init__(self, network: Network, worked: Worked) -> None:
        self.named: list[tuple[str, tuple[Term, ...]]] = []
        shown = [item.lemma for item in worked.outline if isinstance(item, Shown) and item.equations]
        lines = [step.result for lemma in shown for step in lemma.steps]
        taken = set(symbols_in(*lines))
        question = worked.question.term
        evidence = question.given if isinstance(question, Prob | Call) else ()
        if isinstance(question, Prob) and not evidence:
            evidence = question.events
        if len(elided_items(evidence)) > _LONGEST_EVIDENCE and not all(isinstance(event, Var) for event in evidence):
            self.named.append((next(_fresh("e", network, taken)), evidence))
        self._of_evidence = len(self.named)
        sums = {
            frozenset(part.variables): part.variables
            for line in lines
            for part in subterms(line)
            if isinstance(part, Sum)
        }
        letters = _fresh("h", network, taken)
        for variables in sorted(sums.values(), key=len):
            if len(elided_items(self._shorter(as_vars(variables)))) > _LONGEST_SUM:
                self.named.insert(0, (next(letters), as_vars(variables)))

    def evidence_sentence(self) -> Prose:
        """Part of the question, since its heading uses the name."""
        if not self._of_evidence:
            return ()
        name, events = self.named[-1]
        return ("Here ", Symbol(name), " stands for ", *joined(elided_items(events), ", "), ".")

    def sentence(self, with_evidence: bool) -> Prose:
        named = self.named[::-1][0 if with_evidence else self._of_evidence :]
        clauses = [(Symbol(name), " for ", *joined(elided_items(items), ", ")) for name, items in named]
        return ("Write ", *joined(clauses, "; and ", "; "), ".") if clauses else ()

    def applied(self, term: Term) -> Term:
        def change(part: Term) -> Term | None:
            if isinstance(part, Prob):
                return Prob(self._shorter(part.events), self._shorter(part.given))
            if isinstance(part, Call) and part.given:
                return Call(part.name, part.arguments, self._shorter(part.given))
            if isinstance(part, Sum):
                names = tuple(
                    item.name for item in self._shorter(as_vars(part.variables)) if isinstance(item, Var | Symbol)
                )
                return Sum(names, self.applied(part.body), part.operator)
            return None

        return rewritten(term, change) if self.named else term

    def _shorter(self, items: Sequence[Term]) -> tuple[Term, ...]:
        for name, members in self.named:
            if len(members) <= len(items) and (group := set(members)) <= set(items):
                first = next(index for index, item in enumerate(items) if item in group)
                items = [*items[:first], Symbol(name), *(item for item in items[first:] if item not in group)]
        return tuple(items)


def _fresh(letter: str, network: Network, taken: set[str]) -> Iterator[str]:
    names = (letter + (str(number) if number else "") for number in itertools.count())
    return (name for name in names if name not in network and name not in taken)
