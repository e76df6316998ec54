"""A network as `.bn` text that reads back as the same network."""

from __future__ import annotations

from collections.abc import Iterable

from symbn.model.network import Network
from symbn.model.node import Node
from symbn.syntax.parser import DIRECTIVES
from symbn.syntax.statements import Ask, Assign, Declare, Directive, Distribute, Edges, Statement
from symbn.terms.names import name_text, quoted, state_text
from symbn.terms.text import question_text, text
from symbn.terms.types import Symbol, Term

_DIRECTIVES_OF_TEXT = ("title", "data", "story")


def network_text(network: Network, with_questions: bool = True) -> str:
    statements = statements_of(network)
    lines = [statement_text(statement) for statement in statements if not isinstance(statement, Ask)]
    if with_questions and network.questions:
        lines += ["", *(statement_text(statement) for statement in statements if isinstance(statement, Ask))]
    return "\n".join(lines) + "\n"


def statements_of(network: Network) -> list[Statement]:
    nodes = network.written_nodes
    statements: list[Statement] = [Directive("title", (Symbol(network.title),))] if network.title else []
    statements += [Declare(node.name, node.states, node.label, node.state_count) for node in nodes]
    if hidden := tuple(Symbol(node.name) for node in nodes if node.hidden):
        statements.append(Directive("hidden", hidden))
    if network.joint:
        statements += network.joint.statements(nodes)
    else:
        statements += [statement for node in nodes for statement in _law_statements(network, node)]
    return [*statements, *network.directives, *(Ask(question, place=question.place) for question in network.questions)]


def _law_statements(network: Network, node: Node) -> list[Statement]:
    if node.law:
        return node.law.statements(node, [network.node(parent) for parent in node.parents])
    return [Edges((parent, node.name), ((parent, node.name),)) for parent in node.parents]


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
