"""A document as LaTeX."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from symbn.prose import Arrows, Block, Bullets, Cite, Equations, Grid, Heading, Inline, Meets, Paragraph, Prose
from symbn.render.compose import Document
from symbn.render.latex_equations import TEXT_WIDTH, aligned_lines
from symbn.render.latex_math import Group, Typesetter, run
from symbn.render.latex_names import escaped, name_latex
from symbn.render.latex_width import width
from symbn.terms.types import Term

_PREAMBLE = r"""\documentclass[11pt]{article}
\usepackage[margin=2.3cm]{geometry}
\usepackage[T1]{fontenc}
\usepackage{lmodern,amsmath,amssymb,array,booktabs,longtable}
\allowdisplaybreaks
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\raggedright
"""
_WIDEST_INLINE_PIECE = 110.0
_MOST_ROWS_ON_ONE_PAGE = 24
_COLUMN_GAP = 12.0


def latex_document(document: Document) -> str:
    return _PREAMBLE + "\\begin{document}\n\n" + "\n".join(_Writer(document).body()) + "\n\n\\end{document}\n"


def math_group(part: Term | Arrows) -> Group:
    """Mathematics for running text."""
    if isinstance(part, Term):
        return Typesetter(inline=True).group(part)
    signs = ["", *(r" \to " if forward else r" \gets " for forward in part.forward)]
    return run(Group(sign + name_latex(name)) for sign, name in zip(signs, part.names, strict=True))


class _Writer:
    def __init__(self, document: Document) -> None:
        self.document = document

    def prose(self, parts: Prose) -> str:
        return "".join(map(self.inline, parts))

    def inline(self, part: Inline) -> str:
        match part:
            case Term() | Arrows():
                return (
                    "$"
                    + r"\allowbreak ".join(piece.whole for piece in math_group(part).pieces(_WIDEST_INLINE_PIECE))
                    + "$"
                )
            case Cite(lemma):
                return rf"\eqref{{eq:{self.document.numbers[lemma]}}}"
            case Meets(meeting):
                return meeting
        return escaped(str(part))

    def body(self) -> Iterator[str]:
        previous: Block | None = None
        for side_by_side, blocks in itertools.groupby(self.document.blocks, _is_short_grid):
            if side_by_side:
                tables = (self.grid(block, "tabular") for block in blocks if isinstance(block, Grid))
                yield "\\begin{center}\\lineskip=2ex\n" + "\\quad\n".join(tables) + "\n\\end{center}"
                previous = None
                continue
            for block in blocks:
                if isinstance(block, Paragraph) and isinstance(previous, Paragraph):
                    yield ""
                yield from self.block(block)
                previous = block

    def block(self, block: Block) -> Iterator[str]:
        match block:
            case Heading(prose, level):
                yield f"\n\\{'sub' * (level - 1)}section*{{{self.prose(prose)}}}"
            case Paragraph(prose):
                yield self.prose(prose)
            case Bullets(items):
                yield (
                    "\\begin{itemize}\n"
                    + "".join(f"\\item{{}} {self.prose(item)}\n" for item in items)
                    + "\\end{itemize}"
                )
            case Grid():
                yield self.grid(block, "longtable")
            case Equations(rows, lemma):
                lines = aligned_lines(rows, [self.prose(row.reason) for row in rows], lemma is not None)
                if lemma is None:
                    yield "\\begin{align*}\n" + " \\\\\n".join(lines) + "\n\\end{align*}"
                else:
                    label = rf" \label{{eq:{self.document.numbers[lemma]}}}"
                    yield "\\begin{align}\n" + " \\notag\\\\\n".join(lines) + label + "\n\\end{align}"

    def grid(self, grid: Grid, environment: str) -> str:
        header, *rows = [[self.prose(cell) for cell in row] for row in (grid.header, *grid.rows)]
        widths = [max(width(cell, text=True) for cell in column) for column in zip(header, *rows, strict=True)]
        lines = [rf"\begin{{{environment}}}{'[t]' * (environment == 'tabular')}{{{_columns(widths)}}}"]
        if grid.caption:
            lines.append(rf"\multicolumn{{{len(header)}}}{{c}}{{{self.prose(grid.caption)}}}\\")
        lines += [r"\toprule", _table_row(header), r"\midrule" + r"\endhead" * (environment == "longtable")]
        return "\n".join([*lines, *map(_table_row, rows), r"\bottomrule", rf"\end{{{environment}}}"])


def _is_short_grid(block: Block) -> bool:
    return isinstance(block, Grid) and len(block.rows) <= _MOST_ROWS_ON_ONE_PAGE


def _table_row(cells: Sequence[str]) -> str:
    # After `\\`, a bracket or a star would be read as its option.
    return "{}" * cells[0].startswith(("[", "*")) + " & ".join(cells) + r" \\"


def _columns(widths: Sequence[float]) -> str:
    """Centred columns; where the table is too wide, its widest columns wrap."""
    room = TEXT_WIDTH - _COLUMN_GAP * len(widths)
    cap = max(widths)
    while sum(min(column, cap) for column in widths) > room and cap > 20:
        cap -= 2
    return "".join("c" if column <= cap else rf">{{\raggedright\arraybackslash}}p{{{cap:.0f}pt}}" for column in widths)
