"""A lemma as the lines that a reader sees."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from symbn.exact.decimals import rounded as rounded_constant
from symbn.exact.figures import (
    EXTRA_WORKING_DIGITS,
    LONGEST_IN_ANSWER,
    LONGEST_IN_WORKING,
    decimal_form,
    exponentials,
    is_irrational,
    readable,
)
from symbn.exact.values import is_arithmetic
from symbn.proof.derivation import Lemma, Step
from symbn.proof.matching import unordered
from symbn.prose import Block, Cite, Equations, Grid, Paragraph, Prose, Row, counted, joined
from symbn.render.notation import numbers_respelt
from symbn.render.style import Style
from symbn.terms.binding import assignments, bound
from symbn.terms.numerals import as_fraction, integer_text
from symbn.terms.text import text
from symbn.terms.types import Call, Cases, Compare, Div, Is, Phrase, State, Term, Var, Vector
from symbn.terms.walk import outermost, rewritten, subterms, symbols_in

_MOST_CELLS_AS_EQUATIONS = 8
_MOST_CELLS_SHOWN = 36
_MOST_ENTRIES_ROUNDED = 12
_PLAINEST_DENOMINATOR = 12
_MOST_PARTS_IN_WORKING = 120
_MOST_PARTS_IN_FORMULA = 3000


def chain_blocks(lemma: Lemma, is_answer: bool, style: Style) -> list[Block]:
    lines = _visible_lines(lemma, style)
    left = lemma.start
    if isinstance(left, Phrase) and lines:
        (left, _), *lines = lines
    table = lemma.end
    working = next((step.working for step in reversed(lemma.steps[-2:]) if step.working), ())
    if not isinstance(table, Cases):
        rows = _rows(left, lines, is_answer, style)
        if lemma.steps[0].rule == "define":
            rows[0] = replace(rows[0], links=((":=", rows[0].links[0][1]), *rows[0].links[1:]))
        return [Equations(tuple(rows), lemma.number), *_notes(lemma.end, is_answer)]
    reason = _merged([why for line, why in lines if isinstance(line, Cases)])
    lines = [(line, why) for line, why in lines if not isinstance(line, Cases)]
    rows = _rows(left, lines, False, style) if lines else []
    if rows and lemma.steps[0].rule == "define":
        rows[0] = replace(rows[0], links=((":=", rows[0].links[0][1]),))
    cells = [bound(left, states) for states in assignments(table.variables, table.states)]
    if len(cells) <= _MOST_CELLS_AS_EQUATIONS:
        for index, (cell, value) in enumerate(zip(cells, table.values, strict=True)):
            worked = [(working[index], () if index else reason)] if working and _is_short(working[index]) else []
            rows += _rows(cell, [*worked, (value, () if index or worked else reason)], is_answer, style)
        return [Equations(tuple(rows), lemma.number)]
    blocks: list[Block] = [Equations(tuple(rows), lemma.number)] if rows else []
    if is_answer or len(cells) <= _MOST_CELLS_SHOWN:
        return [*blocks, _grid(left, table, is_answer, style)]
    return [*blocks, Paragraph((f"Its {len(cells):,} entries are too many to print.",))]


def _visible_lines(lemma: Lemma, style: Style) -> list[tuple[Term, Prose]]:
    lines: list[tuple[Term, Prose]] = []
    reasons: list[Prose] = []
    for step in lemma.steps:
        reasons.append(step.reason)
        if step.detail <= style.detail and step.result != (lines[-1][0] if lines else lemma.start):
            if _has_working(step):
                lines.append((step.working[0], _merged(reasons)))
                reasons = []
            lines.append((step.result, _merged(reasons)))
            reasons = []
    return lines


def _has_working(step: Step) -> bool:
    return bool(step.working) and not isinstance(step.result, Cases) and _is_short(step.working[0])


def _is_short(term: Term, most: int = _MOST_PARTS_IN_WORKING) -> bool:
    return all(count < most for count, _ in enumerate(subterms(term)))


def _merged(reasons: Sequence[Prose]) -> Prose:
    distinct = list(dict.fromkeys(filter(None, reasons)))
    if distinct[:2] in ([("product rule",), ("sum rule",)], [("sum rule",), ("product rule",)]):
        distinct[:2] = [(f"{distinct[0][0]} and {distinct[1][0]}s".replace(" rule and", " and"),)]
    if distinct[-2:] == [("write out the sum",), ("from the tables",)]:
        del distinct[-2]
    while len(distinct) > 1 and all(map(_only_cites, distinct[:2])):
        cites = (part for reason in distinct[:2] for part in reason if isinstance(part, Cite))
        distinct[:2] = [("by ", *joined(cites))]
    if len(distinct) == 2 and distinct[0][0] == "by " and distinct[1] == ("from the tables",):
        return (*distinct[0], " and the tables")
    return joined(distinct, "; ", "; ")


def _only_cites(reason: Prose) -> bool:
    return reason[0] == "by " and all(isinstance(part, Cite) or part in (", ", " and ") for part in reason[1:])


def _rows(left: Term, lines: list[tuple[Term, Prose]], is_answer: bool, style: Style) -> list[Row]:
    """One row for each line, except that the value of some arithmetic follows on its row."""
    lines = [(numbers_respelt(line, style), reason) for line, reason in lines]
    if len(lines) > 1 and all(_is_short(line) for line, _ in lines[-2:]) and text(lines[-2][0]) == text(lines[-1][0]):
        lines = [*lines[:-2], (lines[-1][0], _merged([reason for _, reason in lines[-2:]]))]
    if len(lines) > 1 and _is_respelling(lines[-2][0], lines[-1][0]):
        lines = [*lines[:-2], (lines[-1][0], lines[-2][1])]
    rows: list[Row] = []
    rough = False
    for index, (line, reason) in enumerate(lines):
        last = index == len(lines) - 1
        boxed = is_answer and last
        if not _is_short(line, _MOST_PARTS_IN_FORMULA) and not (last and exponentials(line)):
            continue
        digits = style.digits + (0 if boxed else EXTRA_WORKING_DIGITS)
        if last and not boxed and is_irrational(line) and readable(line, LONGEST_IN_WORKING, 1)[1]:
            shown, rounded = rounded_constant(line, digits), True
        else:
            shown, rounded = readable(line, LONGEST_IN_ANSWER if boxed else LONGEST_IN_WORKING, digits)
        # What follows a rounded line is not equal to that line either, so an exact answer is stated afresh.
        afresh = boxed and rough and not rounded and style.numbers != "decimals"
        links = [("≈" if rounded or (rough and not afresh) else "=", shown)]
        rough = rounded
        wants_decimal = boxed or (last and as_fraction(line) is None and is_arithmetic(line))
        if (
            wants_decimal
            and not rounded
            and shown == line
            and (decimal := _decimal(line, replace(style, digits=digits)))
        ):
            only_decimal = style.numbers == "decimals" and as_fraction(line) is not None and not reason
            links = [("≈" if links[0][0] == "≈" else decimal[0], decimal[1])] if only_decimal else [*links, decimal]
        if rows and not reason and not afresh and is_arithmetic(line) and is_arithmetic(lines[index - 1][0]):
            above = rows.pop()
            rows.append(Row(above.left, (*above.links, *links), above.reason, len(above.links) if boxed else None))
        else:
            rows.append(Row(left if afresh or not rows else None, tuple(links), reason, 0 if boxed else None))
    return rows or [Row(left, ())]


def _is_respelling(before: Term, after: Term) -> bool:
    """Whether only the spelling of a number or the order of terms changed. A division that is carried out is a step."""
    value = as_fraction(after)
    if value is None and _is_short(before) and _is_short(after) and is_arithmetic(before):
        return unordered(before) == unordered(after)
    return value is not None and as_fraction(before) == value and not isinstance(before, Div)


def _decimal(value: Term, style: Style) -> tuple[str, Term] | None:
    if style.numbers == "fractions" and as_fraction(value) is not None:
        return None
    if isinstance(value, Vector) or (isinstance(value, Call) and value.name == "N"):
        return None if style.numbers == "fractions" else _entries_rounded(value, style.digits)
    decimal = decimal_form(value, style.digits)
    return None if decimal is None or decimal[1] == value else decimal


def _entries_rounded(value: Term, digits: int) -> tuple[str, Term] | None:
    """A small matrix or Gaussian in decimals, if it has a fraction whose size is not plain at a glance."""
    entries = [part for _, part in outermost(value, lambda part: as_fraction(part) is not None)]
    awkward = any(
        isinstance(part, Div) and (as_fraction(part.denominator) or 0) > _PLAINEST_DENOMINATOR
        for entry in entries
        for part in subterms(entry)
    )
    if not awkward or len(entries) > _MOST_ENTRIES_ROUNDED or symbols_in(value):
        return None
    forms = {entry: decimal_form(entry, digits, digits) or ("=", entry) for entry in entries}
    exact = all(relation == "=" for relation, _ in forms.values())
    return "=" if exact else "≈", rewritten(value, lambda part: forms[part][1] if part in forms else None)


def _notes(end: Term, is_answer: bool) -> list[Block]:
    if count := exponentials(end):
        too_long = is_answer and readable(end, LONGEST_IN_ANSWER, 1)[1]
        return [Paragraph((f"The exact value is a formula with {counted(count, 'exponential')}.",))] if too_long else []
    if not _is_short(end, _MOST_PARTS_IN_FORMULA):
        return [Paragraph(("The result is a formula too long to print.",))]
    value = as_fraction(end)
    if is_answer and value is not None and readable(end, LONGEST_IN_ANSWER, 1)[1]:
        digits = len(integer_text(value.denominator))
        return [Paragraph((f"The exact value is a fraction whose denominator has {digits:,} digits.",))]
    return []


def _grid(left: Term, table: Cases, is_answer: bool, style: Style) -> Grid:
    """The last variable runs across, if its states are few and it is not alone."""

    def figure(value: Term) -> Prose:
        if is_irrational(value) and not (
            is_answer and _is_short(value) and not readable(value, LONGEST_IN_WORKING, 1)[1]
        ):
            return ("≈ ", rounded_constant(value, style.digits + EXTRA_WORKING_DIGITS))
        if not _is_short(value):
            return ("too long to print",)
        value = numbers_respelt(value, style)
        shown, rounded = readable(value, LONGEST_IN_WORKING, style.digits + EXTRA_WORKING_DIGITS)
        if is_answer and not rounded and (decimal := _decimal(value, style)):
            return (Compare(decimal[0], shown, decimal[1]),)
        return ("≈ ", shown) if rounded else (shown,)

    across = table.states[-1] if len(table.variables) > 1 and len(table.states[-1]) <= 3 else ()
    down = table.variables[:-1] if across else table.variables
    heads: list[Prose] = [(Is(table.variables[-1], state),) for state in across] or [(left,)]
    rows = tuple(
        (
            *((State(state),) for state in states.values()),
            *map(figure, table.values[row * len(heads) : (row + 1) * len(heads)]),
        )
        for row, states in enumerate(assignments(down, table.states[: len(down)]))
    )
    return Grid((*((Var(name),) for name in down), *heads), rows, (left,) if across else ())
