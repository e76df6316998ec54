"""Networks built in code. They become the same statements as a `.bn` file's, and get the same checks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from symbn.api.model import Model, term_from
from symbn.errors import SymbnError, located
from symbn.loading import network_from
from symbn.syntax.parser import parse_statements
from symbn.syntax.statements import Assign, Declare, Directive, Distribute, Edges, Statement
from symbn.terms.types import Is, Labelled, Symbol, Term, Vector


@dataclass(frozen=True)
class Part:
    """One variable of a network that is being built."""

    statements: tuple[Statement, ...]
    symbols: Mapping[str, Any]


def discrete(name: Any, table: Any = None, *, states: Iterable[Any] = (0, 1), parents: Iterable[Any] = ()) -> Part:
    """A discrete variable, for `network`.

    With no parents, `table` is one row; with parents, a mapping from their states to rows. A row is a list in the
    order of `states`, a mapping from states to entries, or one number: the probability of the second of two states.
    Without a table, the variable is part of a bare graph.
    """
    name, symbols = _word(name), dict[str, Any]()
    own, above = tuple(map(_word, _items(states))), tuple(map(_word, _items(parents)))
    statements: list[Statement] = [Declare(name, own), Edges((*above, name), tuple((parent, name) for parent in above))]
    with located(name):
        if table is not None and above and not isinstance(table, Mapping):
            raise SymbnError("with parents, the table is a mapping from their states to rows")
        for key, row in () if table is None else table.items() if above else [((), table)]:
            if len(chosen := _items(key)) != len(above):
                raise SymbnError(f"the row {key!r} needs one state for each of the {len(above)} parents")
            given = tuple(Is(parent, _word(state)) for parent, state in zip(above, chosen, strict=True))
            statements += _row(name, own, given, row, symbols)
    return Part(tuple(replace(statement, place=name) for statement in statements), symbols)


def gaussian(name: Any, mean: Any, variance: Any) -> Part:
    """A linear-Gaussian variable, for `network`. A symbol in the mean that names another variable is a parent."""
    name, symbols = _word(name), dict[str, Any]()
    with located(name):
        return Part(
            (Distribute(name, "N", (term_from(mean, symbols), term_from(variance, symbols)), place=name),), symbols
        )


def network(*parts: Part | str, title: str = "", normalise: bool = False) -> Model:
    """A model from `discrete` and `gaussian` variables, and from any lines of `.bn` text."""
    statements: list[Statement] = [Directive("title", (Symbol(" ".join(title.splitlines())),))] if title else []
    symbols: dict[str, Any] = {}
    for part in parts:
        if isinstance(part, str):
            statements += parse_statements(part, "<text>")
        elif isinstance(part, Part):
            statements += part.statements
            for name, symbol in part.symbols.items():
                if symbols.setdefault(name, symbol) != symbol:
                    raise SymbnError(f"two different symbols are both named {name}")
        else:
            raise SymbnError(
                f"a network is made of symbn.discrete, symbn.gaussian and .bn text, not {type(part).__name__}"
            )
    statements += _matrix_declarations(statements, symbols)
    return Model(replace(network_from(statements, normalise=normalise), symbols=symbols))


def _matrix_declarations(statements: Sequence[Statement], symbols: dict[str, Any]) -> list[Statement]:
    """A `matrix` line for each sympy `MatrixSymbol` that is a parameter."""
    variables = {statement.name for statement in statements if isinstance(statement, Distribute)}
    return [
        Directive("matrix", (Labelled(Symbol(name), term_from(symbol.shape, symbols)),), place=name)
        for name, symbol in list(symbols.items())
        if symbol.is_Matrix and name not in variables
    ]


def _row(
    name: str, states: Sequence[str], given: tuple[Term, ...], row: Any, symbols: dict[str, Any]
) -> list[Statement]:
    if isinstance(row, Mapping):
        return [
            Assign("P", (Is(name, _word(state)),), given, (term_from(entry, symbols),)) for state, entry in row.items()
        ]
    entries = term_from(row, symbols)
    if isinstance(entries, Vector):
        return [Assign("P", (Symbol(name),), given, entries.items)]
    if len(states) != 2 or states[0].lower() in ("1", "t", "true", "yes"):
        raise SymbnError("one number is a row only for two states, off then on; give the whole row as a list")
    return [Assign("P", (Is(name, states[1]),), given, (entries,))]


def _items(given: Any) -> tuple[Any, ...]:
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def _word(name: Any) -> str:
    word = str(name)
    if len(word.splitlines()) != 1 or word != word.splitlines()[0]:
        raise SymbnError(f"a name or state has to be one line of text, not {word!r}")
    return word
