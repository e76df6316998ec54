"""A network as `.bn` text that reads back as the same network."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from symbn.model.data import Recorded, is_about_data, needs_cases
from symbn.model.network import Network
from symbn.model.node import Node
from symbn.syntax.parser import DIRECTIVES
from symbn.syntax.statements import Ask, Assign, Declare, Directive, Distribute, Edges, Statement
from symbn.terms.names import name_text, quoted, state_text
from symbn.terms.text import question_text, text
from symbn.terms.types import Symbol, Term

_DIRECTIVES_OF_TEXT = ("title", "data", "story")


def network_text(network: Network, with_questions: bool = True, with_cases: Collection[str] = ()) -> str:
    """Data is written as each table's counts; but as whole cases on the variables asked for, or that questions need."""
    asked = [question.term for question in network.questions] if with_questions else []
    statements = statements_of(network, {*with_cases, *needs_cases(network, asked)})
    lines = [statement_text(statement) for statement in statements if not isinstance(statement, Ask)]
    if with_questions and network.questions:
        lines += ["", *(statement_text(statement) for statement in statements if isinstance(statement, Ask))]
    return "\n".join(lines) + "\n"


def statements_of(network: Network, with_cases: Collection[str] | None = None) -> list[Statement]:
    """By default, any cases are kept on all their variables."""
    nodes = network.written_nodes
    samples = [directive.sample for directive in network.directives if isinstance(directive, Recorded)]
    in_cases = [name for sample in samples for name in sample.codes if with_cases is None or name in with_cases]
    statements: list[Statement] = [Directive("title", (Symbol(network.title),))] if network.title else []
    statements += [Declare(node.name, node.states, node.label, node.state_count) for node in nodes]
    if hidden := tuple(Symbol(node.name) for node in nodes if node.hidden):
        statements.append(Directive("hidden", hidden))
    if network.joint:
        statements += network.joint.statements(nodes)
    else:
        statements += [statement for node in nodes for statement in _law_statements(network, node, in_cases)]
    statements += [directive for directive in network.directives if not isinstance(directive, Recorded)]
    statements += [Recorded("data", (), sample=sample.on(in_cases)) for sample in samples if in_cases]
    return [*_shared_once(statements), *(Ask(question, place=question.place) for question in network.questions)]


def _law_statements(network: Network, node: Node, in_cases: Collection[str]) -> list[Statement]:
    edges: list[Statement] = [Edges((parent, node.name), ((parent, node.name),)) for parent in node.parents]
    if node.law is None:
        return [*edges, Distribute(node.name, "N", ())] if node.continuous else edges
    statements = node.law.statements(node, [network.node(parent) for parent in node.parents])
    if all(name in in_cases for name in (node.name, *node.parents)) and any(map(is_about_data, statements)):
        return [*edges, *(statement for statement in statements if isinstance(statement, Directive))]
    return statements


def _shared_once(statements: list[Statement]) -> list[Statement]:
    """Several laws may rest on one prior or one total. The priors go last."""
    priors = [
        statement for statement in statements if isinstance(statement, Directive) and statement.keyword == "prior"
    ]
    seen: set[Statement] = set(priors)
    kept = []
    for statement in statements:
        if is_about_data(statement):
            if statement in seen:
                continue
            seen.add(statement)
        kept.append(statement)
    return [*kept, *dict.fromkeys(priors)]


def statement_text(statement: Statement) -> str:
    match statement:
        case Declare(name, states, label, count):
            head = name_text(name)
            if label:
                # `title "x"` would read as a title.
                head = f"{quoted(name) if name in DIRECTIVES and not states else head} {quoted(label)}"
            if count is not None:
                return f"{head}: {text(count)} states"
            return f"{head}: {', '.join(map(state_text, states))}" if states else head
        case Edges(names, edges):
            return "\n".join(" -> ".join(map(name_text, edge)) for edge in edges) or name_text(names[0])
        case Assign(head, events, given, values):
            return f"{head}({_listed(events)}{_given(given)}) = {_listed(values)}"
        case Distribute(name, ":=", (definition,)):
            return f"{name_text(name)} := {text(definition)}"
        case Distribute(name, family, arguments, given):
            return f"{name_text(name)}{_given(given)} ~ {family}({_listed(arguments)})"
        case Recorded():
            return "\n".join(map(statement_text, statement.sample.statements()))
        case Directive(keyword, (Symbol(words),), ()) if keyword in _DIRECTIVES_OF_TEXT:
            return f"{keyword} {quoted(words)}"
        case Directive(keyword, arguments, targets):
            return f"{keyword} {_listed(arguments)}" + (f" for {_listed(targets)}" if targets else "")
        case Ask(question):
            return f"? {question_text(question)}"
    raise TypeError(f"no text for {statement}")


def _listed(terms: Iterable[Term]) -> str:
    return ", ".join(map(text, terms))


def _given(events: tuple[Term, ...]) -> str:
    return f" | {_listed(events)}" if events else ""
