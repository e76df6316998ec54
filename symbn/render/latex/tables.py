"""Tables as boxes that fit the page, so that they also stand inside a framed solution."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence

from symbn.render.latex.width import width

_MOST_LINES_UNBROKEN = 26
_LINES_IN_A_PART = 22
_COLUMN_GAP = 12.0
_NARROWEST_COLUMN = 60.0


def tabulars(
    header: Sequence[str], rows: Sequence[Sequence[str]], caption: str, room: float
) -> Iterator[tuple[str, float]]:
    """One table, or a long one in parts that each repeat its head, with widths. The cells are in LaTeX already."""
    sizes = [[width(cell, text=True) for cell in row] for row in (header, *rows)]
    widths = [max(column) for column in zip(*sizes, strict=True)]
    least = (
        [max(map(_widest_piece, column)) for column in zip(header, *rows, strict=True)]
        if _total(widths) > room
        else widths
    )
    given = _narrowed(widths, least, room)
    columns = "".join(
        "c" if size <= share else rf">{{\raggedright\arraybackslash}}p{{{share:.0f}pt}}"
        for size, share in zip(widths, given, strict=True)
    )
    head = [rf"\begin{{tabular}}[t]{{{columns}}}"]
    if caption:
        fits = width(caption, text=True) <= room - _COLUMN_GAP
        head.append(
            rf"\multicolumn{{{len(header)}}}{{{'c' if fits else f'p{{{room - _COLUMN_GAP:.0f}pt}}'}}}{{{caption}}}\\"
        )
    head += [r"\toprule", _row(header), r"\midrule"]
    too_wide = _total(given) > room
    heights = [
        max(math.ceil(1.2 * size / share) if size > share else 1 for size, share in zip(row, given, strict=True))
        for row in sizes[1:]
    ]
    for part in _parts(rows, heights):
        table = "\n".join([*head, *map(_row, part), r"\bottomrule", r"\end{tabular}"])
        yield (rf"\resizebox{{\linewidth}}{{!}}{{{table}}}" if too_wide else table), _total(given)


def _total(widths: Sequence[float]) -> float:
    return sum(widths) + _COLUMN_GAP * len(widths)


def _widest_piece(cell: str) -> float:
    """Of those between which a line may break."""
    words, formulas = (re.split(r"(?<!\\)\$", cell)[start::2] for start in (0, 1))
    sizes = [width(word, text=True) for stretch in words for word in stretch.split()]
    return max(
        [_NARROWEST_COLUMN, *sizes, *(width(piece) + 4 for each in formulas for piece in each.split(r"\allowbreak"))]
    )


def _narrowed(widths: Sequence[float], least: Sequence[float], room: float) -> list[float]:
    """Where the table is too wide, its widest columns wrap, as far as their contents can."""
    cap, given = max(widths), list(widths)
    while _total(given) > room and cap > _NARROWEST_COLUMN:
        cap = min(cap - 2, room)
        given = [min(size, max(cap, floor)) for size, floor in zip(widths, least, strict=True)]
    return given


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
