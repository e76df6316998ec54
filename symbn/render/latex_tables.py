"""Tables as boxes that fit the page, so that they also stand inside a framed solution."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from symbn.render.latex_width import width

_MOST_LINES_UNBROKEN = 26
_LINES_IN_A_PART = 22
_COLUMN_GAP = 12.0
_NARROWEST_COLUMN = 60.0


def tabulars(
    header: Sequence[str], rows: Sequence[Sequence[str]], caption: str, room: float, top: bool
) -> Iterator[str]:
    """One table, or a long one in parts that each repeat its head. All cells are in LaTeX already."""
    sizes = [[width(cell, text=True) for cell in row] for row in (header, *rows)]
    widths = [max(column) for column in zip(*sizes, strict=True)]
    cap = _cap(widths, room)
    columns = "".join("c" if size <= cap else rf">{{\raggedright\arraybackslash}}p{{{cap:.0f}pt}}" for size in widths)
    head = [rf"\begin{{tabular}}{'[t]' * top}{{{columns}}}"]
    if caption:
        fits = width(caption, text=True) <= room - _COLUMN_GAP
        head.append(
            rf"\multicolumn{{{len(header)}}}{{{'c' if fits else f'p{{{room - _COLUMN_GAP:.0f}pt}}'}}}{{{caption}}}\\"
        )
    head += [r"\toprule", _row(header), r"\midrule"]
    too_wide = sum(min(size, cap) + _COLUMN_GAP for size in widths) > room
    for part in _parts(rows, [math.ceil(1.2 * max(row) / cap) if max(row) > cap else 1 for row in sizes[1:]]):
        table = "\n".join([*head, *map(_row, part), r"\bottomrule", r"\end{tabular}"])
        yield rf"\resizebox{{\linewidth}}{{!}}{{{table}}}" if too_wide else table


def _cap(widths: Sequence[float], room: float) -> float:
    """Where the table is too wide, its widest columns wrap at this width."""
    cap = max(*widths, 1.0)
    while sum(min(size, cap) + _COLUMN_GAP for size in widths) > room and cap > _NARROWEST_COLUMN:
        cap -= 2
    return cap


def _parts(rows: Sequence[Sequence[str]], heights: Sequence[int]) -> Iterator[Sequence[Sequence[str]]]:
    total = sum(heights)
    most = total if total <= _MOST_LINES_UNBROKEN else math.ceil(total / math.ceil(total / _LINES_IN_A_PART))
    start = used = 0
    for index, height in enumerate(heights):
        if used and used + height > most:
            yield rows[start:index]
            start, used = index, 0
        used += height
    yield rows[start:]


def _row(cells: Sequence[str]) -> str:
    # After `\\`, a bracket or a star would be read as its option.
    return "{}" * cells[0].startswith(("[", "*")) + " & ".join(cells) + r" \\"
