"""A table of values as claims: each cell says that its column's quantity has that value in its row's states."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from symbn.checking.meaning import meaning
from symbn.checking.tex.formulas import readings
from symbn.checking.tex.rows import RELATIONS, display_sides, has_relation, split_at
from symbn.checking.tex.symbols import Sym, symbols
from symbn.checking.tex.tokens import Token, Tokens
from symbn.checking.vocabulary import Vocabulary
from symbn.checking.work import Side
from symbn.errors import SymbnError
from symbn.loading import parse_network
from symbn.model.network import Network
from symbn.terms import types as t
from symbn.terms.binding import bound
from symbn.terms.text import text

_OPENING = (Sym("word", "P", 0), Sym("sign", "(", 0))
_RULES = re.compile(r"\\((top|mid|bottom)rule|hline|end(first)?head|endfoot|addlinespace|centering|[()])|\$")


def table_sides(body: Sequence[Token], vocabulary: Vocabulary) -> list[Side] | None:
    """None unless columns of states come first, and then some that are headed by a probability or a factor."""
    try:
        rows = [split_at(row, "&") for row in split_at(symbols(_without_layout(body)), "\\\\") if row]
    except SymbnError:
        return None
    caption: list[Sym] = []
    if len(rows) > 2 and len(rows[0]) == 1 < len(rows[1]):
        caption = rows.pop(0)[0]
    if len(rows) < 2 or any(len(row) != len(rows[0]) for row in rows):
        return None
    header, *rows = rows
    width = next((at for at, head in enumerate(header) if not _is_variable(head, vocabulary)), len(header))
    valued = [at for at in range(width, len(header)) if _is_call(header[at]) or _is_call(caption)]
    if not valued or valued[0] != width:
        return None
    sides: list[Side] = []
    for row in rows:
        for at in filter(lambda at: any(sym.kind != "text" for sym in row[at]), valued):
            line = row[at][0].line
            states = list(zip(header[:width], row, strict=False))
            quantity = header[at] if _is_call(header[at]) else caption
            if quantity is caption:
                states.append(([], header[at]))
            source = "".join(" " * sym.spaced + sym.text for sym in quantity).strip()
            sides.append(Side(line, None, source, partial(_in_states, quantity, states), tabled=True))
            relation = [] if row[at][0].text in RELATIONS else [Sym("sign", "=", line)]
            sides += display_sides([*relation, *row[at]], vocabulary, False, False)
    if sides and not vocabulary.network.written_nodes and len(header) == width + 1:
        sides[0] = replace(sides[0], scene=_joint_table(header, rows, vocabulary))
    return sides


def _joint_table(header: list[list[Sym]], rows: list[list[list[Sym]]], vocabulary: Vocabulary) -> Network | None:
    try:
        (*names, quantity), *cells = ([readings(cell, vocabulary)[0] for cell in row] for row in (header, *rows))
        if quantity != t.Prob(tuple(names)):
            return None
        lines = (f"{text(t.Prob(tuple(map(partial(t.Compare, '='), names, row))))} = {text(row[-1])}" for row in cells)
        return parse_network("\n".join(lines), "<table>")
    except SymbnError:
        return None


def _without_layout(body: Sequence[Token]) -> Iterator[Token]:
    tokens = Tokens(body)
    _ = tokens.option(), tokens.argument()
    for token in tokens:
        if token.text == r"\multicolumn":
            _ = tokens.argument(), tokens.argument()
            tokens.push(tokens.argument())
        elif token.text in (r"\cline", r"\cmidrule"):
            _ = tokens.skip("(") and tokens.until(")"), tokens.argument()
        elif not _RULES.fullmatch(token.text):
            yield token


def _is_call(head: Sequence[Sym]) -> bool:
    """`p(...)` or `f_1(...)`, and not a phrase that ends in a bracket."""
    if len(head) < 4 or head[-1].text not in (")", "]") or has_relation(head):
        return False
    return head[1].text in ("(", "[", "_") or [sym.text for sym in head[:3]] == ["P", "r", "("]


def _is_variable(head: Sequence[Sym], vocabulary: Vocabulary) -> bool:
    try:
        name = readings(head, vocabulary)[0]
    except SymbnError:
        return False
    return isinstance(name, t.Symbol) and (name.name in vocabulary.network or not vocabulary.network.written_nodes)


def _in_states(
    quantity: list[Sym], cells: Sequence[tuple[list[Sym], list[Sym]]], vocabulary: Vocabulary
) -> list[t.Term]:
    fixed = [_state(head, cell, vocabulary) for head, cell in cells]
    term = meaning(vocabulary, readings(quantity, vocabulary)[0])
    return [bound(term, {event.variable: event.state for event in fixed})]


def _state(head: list[Sym], cell: list[Sym], vocabulary: Vocabulary) -> t.Is:
    """A cell holds a state of its column's variable, or a whole event such as `+f`."""
    variable = readings(head, vocabulary)[0] if head else None
    for event in ([*head, Sym("sign", "=", 0), *cell], cell)[not head :]:
        with suppress(SymbnError):
            match meaning(vocabulary, readings([*_OPENING, *event, Sym("sign", ")", 0)], vocabulary)[0]):
                case t.Prob((t.Is(name) as state,), ()) if variable in (None, t.Symbol(name)):
                    return state
    raise SymbnError("its row and column do not give a state for each variable")
