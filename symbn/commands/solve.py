"""`symbn solve`."""

from __future__ import annotations

from dataclasses import replace

import click

from symbn.commands.options import check_output, emit, model_options, read_model, showing_progress
from symbn.errors import SymbnError, located, shortened
from symbn.planners.sheet import answer_of, as_term, solve_sheet
from symbn.render.outputs import OUTPUTS, format_of
from symbn.render.style import Style
from symbn.syntax.parser import parse_question
from symbn.terms.text import text
from symbn.terms.types import Question


@click.command()
@click.argument("model")
@click.argument("questions", nargs=-1, metavar="[QUESTION]...")
@click.option("-o", "--output", metavar="FILE", help="Write to this file, in the format that its name shows.")
@click.option("--format", "output_format", type=click.Choice(list(OUTPUTS)), help="The format of the output.")
@click.option("--answers", is_flag=True, help="Print one line for each question, and plan no steps.")
@model_options
def solve(
    model: str,
    questions: tuple[str, ...],
    output: str | None,
    output_format: str | None,
    answers: bool,
    lets: tuple[str, ...],
    normalise: bool,
) -> None:
    """Worked solutions to these questions, else to the file's own."""
    check_output(output, model)
    if answers and output_format not in (None, "text"):
        raise SymbnError("--answers prints plain lines, so it takes no --format")
    output_format = output_format or (format_of(output) if output and not answers else "text")
    asked = tuple(map(_question, questions))
    network = read_model(model, lets, normalise, asked)
    asked = asked or network.questions
    if not asked:
        raise SymbnError('there is no question: put one after the file, as in "P(X=1)", or on a `?` line in it', model)
    with showing_progress():
        if answers:
            content = "".join(text(as_term(answer_of(network, question)[1])) + "\n" for question in asked)
        else:
            content = OUTPUTS[output_format].write(solve_sheet(network, asked), Style())
    emit(content, output)


def _question(line: str) -> Question:
    with located(place := f"in `{shortened(line, 60)}`"):
        return replace(parse_question(line), place=place)
