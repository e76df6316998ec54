"""From a file or text, with `--let` and `--normalise`, to a network."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace

from symbn import limits
from symbn.errors import located
from symbn.files import read_text
from symbn.model.build import build_network
from symbn.model.let import Setting, check_parameters_exist, parameter_settings, with_entries, with_parameters
from symbn.model.network import Network
from symbn.model.write import statements_of
from symbn.syntax.parser import parse_statements
from symbn.syntax.statements import Statement
from symbn.terms.types import Question


def load_network(
    path: str | os.PathLike[str],
    settings: Sequence[Setting] = (),
    normalise: bool = False,
    questions: Sequence[Question] = (),
) -> Network:
    """`questions` are those about to be asked: a setting may name a parameter that only they mention."""
    return parse_network(read_text(path), os.fspath(path), settings, normalise, questions)


def parse_network(
    source: str,
    file: str = "<text>",
    settings: Sequence[Setting] = (),
    normalise: bool = False,
    questions: Sequence[Question] = (),
) -> Network:
    with located(file):
        limits.FILE_BYTES.check(len(source), "this text")
        return network_from(list(parse_statements(source, file)), settings, normalise, questions)


def network_from(
    statements: Sequence[Statement],
    settings: Sequence[Setting] = (),
    normalise: bool = False,
    questions: Sequence[Question] = (),
) -> Network:
    values = parameter_settings(settings)
    network = replace(build_network(with_parameters(statements, values), normalise), settings=values)
    if values:
        check_parameters_exist(settings, network, statements, questions)
    return with_entries(network, settings)


def with_settings(network: Network, settings: Sequence[Setting], questions: Sequence[Question] = ()) -> Network:
    """`--let` on a network that is already built."""
    if not parameter_settings(settings):
        return with_entries(network, settings)
    changed = network_from(statements_of(network), settings, questions=questions)
    return replace(
        changed, settings={**network.settings, **changed.settings}, symbols=network.symbols, notes=network.notes
    )
