"""Equations set in `align`, with long lines broken at their operators so that nothing passes the margin."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from symbn.prose import Row
from symbn.render.latex_math import RELATIONS, Group, Typesetter, run
from symbn.render.latex_width import width

_NUMBER_WIDTH = 32.0
_GAP = 14.0
_INDENT = 12.0
_NARROWEST_REASON = 130.0
_WIDEST_LEFT = 125.0
_SMALL = 0.92


def aligned_lines(
    rows: Sequence[Row], reasons: Sequence[str], numbered: bool, setter: Typesetter, room: float
) -> list[str]:
    """The lines of an `align`, without their line ends. `reasons` are in LaTeX already."""
    lefts = [setter.group(row.left) if row.left else None for row in rows]
    rights = [_right_side(setter, row) for row in rows]
    room -= _NUMBER_WIDTH if numbered else 0
    left_width = max((width(left.whole) for left in lefts if left), default=0.0)
    reason_width = _SMALL * max(width(reason, text=True) for reason in reasons)
    widest = max(width(right.whole) for right in rights)
    needs = max(_widest_piece(right) for right in rights)
    column = reason_width
    if left_width + widest + _GAP + column > room:
        column = min(reason_width, max(_NARROWEST_REASON, room - left_width - widest - _GAP - 1))
    left_above = left_width + widest + _GAP + column > room and (
        left_width > _WIDEST_LEFT or left_width + needs + _GAP + column > room
    )
    room -= _INDENT if left_above else left_width
    reasons_below = needs + _GAP + column > room
    if not reasons_below and column:
        room -= column + _GAP
    lines: list[str] = []
    start = r"&\quad " if left_above else "&"
    for left, right, reason in zip(lefts, rights, reasons, strict=True):
        if left and left_above:
            lines += [f"&{line}" for line in _filled(left, room)]
        first, *rest = _filled(right, room)
        beside = rf" &&{_reason(reason, column)}" if reason and not reasons_below else ""
        lines.append(f"{left.whole + ' ' if left and not left_above else ''}{start}{first}{beside}")
        lines += [start + line for line in rest]
        if reason and reasons_below:
            lines.append(rf"{start}\qquad {_reason(f'({reason})', room - 2 * _INDENT)}")
    return lines


def _right_side(setter: Typesetter, row: Row) -> Group:
    links = []
    for index, (relation, term) in enumerate(row.links):
        side = setter.group(term)
        if index == row.boxed:
            side = replace(side, whole=rf"\boxed{{{side.whole}}}")
        links.append(side.wrapped(f" {RELATIONS.get(relation, relation)} "))
    return run(links) if links else Group("")


def _widest_piece(group: Group) -> float:
    """The room that a line needs if no fraction in it is to be split."""
    if not group.parts or group.reluctant:
        return width(group.whole)
    return max(map(_widest_piece, group.parts))


def _filled(group: Group, room: float) -> list[str]:
    if width(group.whole) <= room:
        return [group.whole.strip()]
    lines = [""]
    used = 0.0
    for piece in group.pieces(room - 3 * _INDENT):
        piece = _shrunk(piece, room - 3 * _INDENT)
        needed = min(width(piece.whole), room - 3 * _INDENT)
        if lines[-1] and used + needed > room:
            is_relation = piece.whole.startswith((" = ", r" \approx "))
            lines.append("" if is_relation else r"\quad {}" + piece.lead)
            used = width(lines[-1])
        lines[-1] += piece.whole
        used += needed
    return [line.strip() for line in lines]


def _shrunk(piece: Group, room: float) -> Group:
    """The last resort for what cannot be broken, such as a matrix."""
    if width(piece.whole) <= room + _INDENT:
        return piece
    sign = re.match(r" (=|\\approx|:=|\\sim|\+|-) |", piece.whole)
    assert sign
    return Group(
        rf"{sign[0]}\resizebox{{{room - _INDENT:.0f}pt}}{{!}}{{$\displaystyle {piece.whole[sign.end() :]}$}}",
        (),
        piece.lead,
    )


def _reason(reason: str, room: float) -> str:
    if _SMALL * width(reason, text=True) <= room + 0.01:
        return rf"\text{{\small {reason}}}"
    return rf"\parbox[t]{{{room:.0f}pt}}{{\raggedright\small {reason}\strut}}"
