"""Finds numbers typed into the author's own words, which new numbers in the model would make false."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from fractions import Fraction

from symbn.model.network import Network
from symbn.model.write import statements_of
from symbn.syntax.statements import Assign, Distribute
from symbn.terms.numerals import as_fraction, state_number
from symbn.terms.types import Symbol
from symbn.terms.walk import outermost
from symbn.variants.redraw import terms_of

_MARKED = re.compile(r"`[^`]+`|\{[Pp]\([^{}]+\)\}")
_NUMBER = re.compile(r"(?<![\w.=])(?:[0-9]*\.)?[0-9]{1,30}(?:/[0-9]{1,30}|\s*%)?")


def stale_wording(network: Network, copies: Sequence[Network]) -> Iterator[str]:
    """A note for each story or wording that holds one of the numbers that changed."""
    passages = [
        (argument.name, directive.place)
        for directive in network.directives
        if directive.keyword == "story"
        for argument in directive.arguments
        if isinstance(argument, Symbol)
    ]
    passages += [(question.wording, question.place) for question in network.questions if question.wording]
    if not passages:
        return
    own = _numbers(network)
    changed = {number for copy in copies for _, number in own - _numbers(copy)} - {0, 1}
    for words, place in passages:
        typed = [word for word in _NUMBER.findall(_MARKED.sub(" ", words)) if state_number(word) in changed]
        if typed:
            yield (
                f"{place}: the wording says {', '.join(dict.fromkeys(typed))}, which is not so in every variant; "
                "write a table's entry as {P(X=1 | Y=0)}, or hold a variable's numbers with --keep"
            )


def _numbers(network: Network) -> set[tuple[object, Fraction]]:
    """Each number of the laws, with where it stands."""
    lines = (line for line in statements_of(network) if isinstance(line, Assign | Distribute))
    return {
        ((position, index, path), abs(as_fraction(number) or Fraction(0)))
        for position, line in enumerate(lines)
        for index, term in enumerate(terms_of(line))
        for path, number in outermost(term, lambda part: as_fraction(part) is not None)
    }
