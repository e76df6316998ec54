"""`--let`: setting a parameter, or replacing entries of a table."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from symbn.errors import SymbnError, did_you_mean, located, shortened
from symbn.exact.ratio import Value
from symbn.exact.values import is_arithmetic, is_zero, same, sign, value_of
from symbn.exact.writing import term_of
from symbn.model.network import Network
from symbn.model.rows import cell_of, mention, probability_value, row_text, stated_entries
from symbn.model.table import Table
from symbn.syntax.parser import parse_term
from symbn.syntax.statements import Ask, Assign, Declare, Directive, Distribute, Statement
from symbn.terms.binding import cell_index
from symbn.terms.names import name_text
from symbn.terms.text import text
from symbn.terms.types import Compare, Prob, Question, Span, Symbol, Term
from symbn.terms.walk import rewritten, subterms, symbols_in, with_symbols

Setting = tuple[Term, Term]
"""A parameter or an entry, and what it becomes."""


def read_setting(line: str) -> Setting:
    with located(f'--let "{shortened(line, 60)}"'):
        match parse_term(line):
            case Compare("=", Symbol() | Prob() as target, value):
                return target, value
        raise SymbnError("write NAME = VALUE, or P(X=x | PARENTS) = VALUE")


def parameter_settings(settings: Iterable[Setting]) -> dict[str, Term]:
    """Each parameter's value, with later settings applied to earlier ones."""
    values: dict[str, Term] = {}
    for target, value in settings:
        if isinstance(target, Symbol):
            with located(_place(target)):
                value_of(value)
                if target.name in values:
                    raise SymbnError(f"{target.name} is set twice")
                value = _substituted(value, values)
                values = {name: _substituted(earlier, {target.name: value}) for name, earlier in values.items()}
                values[target.name] = value
    return values


def with_parameters(statements: Sequence[Statement], values: Mapping[str, Term]) -> list[Statement]:
    """Questions are left alone: resolving applies the settings to them, once it can tell a state from a parameter."""

    def each(terms: tuple[Term, ...]) -> tuple[Term, ...]:
        return tuple(_substituted(term, values) for term in terms)

    def changed(statement: Statement) -> Statement:
        with located(statement.place):
            if isinstance(statement, Assign):
                return replace(statement, values=each(statement.values))
            if isinstance(statement, Distribute) or (
                isinstance(statement, Directive) and statement.keyword in ("prior", "matrix")
            ):
                return replace(statement, arguments=each(statement.arguments))
            if isinstance(statement, Declare) and statement.state_count:
                return replace(statement, state_count=_substituted(statement.state_count, values))
            return statement

    return list(map(changed, statements)) if values else list(statements)


def check_parameters_exist(
    settings: Sequence[Setting], network: Network, statements: Sequence[Statement], questions: Sequence[Question]
) -> None:
    """Refuse a setting that would change nothing, since it is surely a slip."""
    terms = [value for _, value in settings] + [question.term for question in questions]
    for statement in statements:
        match statement:
            case Assign(values=found) | Distribute(arguments=found) | Directive("prior" | "matrix", found):
                terms += found
            case Declare(state_count=Term() as count):
                terms.append(count)
            case Ask(question):
                terms.append(question.term)
    ends = [part.last for term in terms for part in subterms(term) if isinstance(part, Span)]
    known = [name for name in [*symbols_in(*terms), *ends] if name not in network]
    for target, _ in settings:
        if isinstance(target, Symbol) and target.name not in known:
            cause = f"the model has no parameter {name_text(target.name)}{did_you_mean(target.name, known)}"
            if target.name in network:
                cause = f"{name_text(target.name)} is a variable and not a parameter; put evidence in the question"
            raise SymbnError(cause, _place(target))


def with_entries(network: Network, settings: Sequence[Setting]) -> Network:
    """Replace entries. The entries of a row that no setting names keep their proportions."""
    changes: dict[str, dict[tuple[int, ...], dict[int, Term]]] = {}
    for target, value in settings:
        if isinstance(target, Prob):
            with located(_place(target)):
                if len(target.events) != 1 or network.joint:
                    raise SymbnError("only an entry of one variable's own table can be replaced")
                node = network.node(mention(target.events[0])[0])
                if not isinstance(network.table(node.name), Table):
                    raise SymbnError(f"{name_text(node.name)} is not given by a table of entries")
                for name in symbols_in(value):
                    if name in network:
                        raise SymbnError(
                            f"{name_text(name)} is a variable, so it cannot stand in an entry as a parameter"
                        )
                row = cell_of(target.given, [network.node(parent) for parent in node.parents])
                stated = stated_entries(
                    node, Assign("P", target.events, target.given, (_substituted(value, network.settings),))
                )
                changes.setdefault(node.name, {}).setdefault(row, {}).update(stated)
    nodes, templates = dict(network.nodes), dict(network.templates)
    for name, rows in changes.items():
        node, table = network.node(name), network.table(name)
        assert isinstance(table, Table)
        for row, stated in rows.items():
            with located(f"--let {row_text(node, [network.node(parent) for parent in node.parents], row)}"):
                table = _with_row(table, row, stated)
        template = next((base for base, other in templates.items() if other.name == name), None)
        if template:
            templates[template] = replace(node, law=table)
        elif name in nodes:
            nodes[name] = replace(node, law=table)
        else:
            raise SymbnError(
                f"{name} shares its table with the rest of its sequence; name the entry by its counter", "--let"
            )
    return replace(network, nodes=nodes, templates=templates) if changes else network


def _with_row(table: Table, row: tuple[int, ...], stated: Mapping[int, Term]) -> Table:
    width = table.shape[-1]
    start = width * cell_index([range(size) for size in table.shape[:-1]], row)
    new: dict[int, Value] = {position: probability_value(term) for position, term in stated.items()}
    others = [position for position in range(width) if position not in new]
    left = 1 - sum(new.values(), Fraction(0))
    weight = sum((table.values[start + position] for position in others), Fraction(0))
    if sign(left) == -1 or (not others and not same(left, Fraction(0))):
        raise SymbnError(f"the new entries sum to {text(term_of(1 - left, decimal=True))}, not 1")
    if len(others) > 1 and is_zero(weight) and not is_zero(left):
        raise SymbnError("the rest of this row is all 0, so it has no proportions to keep; set those entries too")
    for position in others:
        new[position] = left if is_zero(weight) else left * table.values[start + position] / weight
    values = (*table.values[:start], *(new[position] for position in range(width)), *table.values[start + width :])
    if table.written is None:
        return Table(table.shape, values)
    terms = [stated.get(position) or term_of(new[position], decimal=True) for position in range(width)]
    return Table(table.shape, values, (*table.written[:start], *terms, *table.written[start + width :]))


def _substituted(term: Term, values: Mapping[str, Term]) -> Term:
    """With parameters set, and whatever thereby becomes a number worked out: `1 - p` is `0.7`, not `1 - 0.3`."""

    def change(part: Term) -> Term | None:
        names = symbols_in(part)
        if not any(name in values for name in names):
            return part
        if isinstance(part, Symbol):
            return values[part.name]
        new = with_symbols(part, values)
        if is_arithmetic(new) and isinstance(value := value_of(new), Fraction) and not symbols_in(new):
            return term_of(value, decimal=any("." in text(values[name]) for name in names) or "." in text(part))
        return None

    return rewritten(term, change)


def _place(target: Term) -> str:
    return f"--let {shortened(text(target), 60)}"
