"""Blocks as HTML that needs no style sheet, with LaTeX mathematics, for a course platform's MathJax to set."""

from __future__ import annotations

import base64
from collections.abc import Iterable

from symbn.prose import Arrows, Block, Bullets, Equations, Grid, Heading, Paragraph, Prose
from symbn.render.compose import Document
from symbn.render.markup import escaped
from symbn.render.mathjax import MathJax
from symbn.render.pictures.plots import scene_of
from symbn.render.pictures.svg import svg
from symbn.terms.types import Term


def plain_html(document: Document, blocks: Iterable[Block]) -> str:
    math = MathJax(document)
    return "\n".join(_block(math, block) for block in blocks)


def _prose(math: MathJax, parts: Prose) -> str:
    # A backslash in an element of its own cannot open a formula.
    return "".join(
        rf"\({escaped(math.inline(part))}\)"
        if isinstance(part, Term | Arrows)
        else escaped(math.words(part)).replace("\\", "<span>\\</span>").replace("$$", "$<span>$</span>")
        for part in parts
    )


def _block(math: MathJax, block: Block) -> str:
    match block:
        case Heading(prose):
            return f"<h4>{_prose(math, prose)}</h4>"
        case Paragraph(prose):
            return f"<p>{_prose(math, prose)}</p>"
        case Bullets(items):
            return "<ul>" + "".join(f"<li>{_prose(math, item)}</li>" for item in items) + "</ul>"
        case Grid(header, rows, caption):
            lines = (
                "<tr>" + "".join(f"<{tag}>{_prose(math, cell)}</{tag}>" for cell in row) + "</tr>"
                for tag, row in [("th", header), *(("td", row) for row in rows)]
            )
            above = f"<caption>{_prose(math, caption)}</caption>" if caption else ""
            return f'<table border="1" cellpadding="4" style="margin: 0.6em 0">{above}{"".join(lines)}</table>'
        case Equations():
            return rf"<p>\[{escaped(math.displayed(block))}\]</p>"
    image = base64.b64encode(svg(scene_of(block)).encode()).decode()
    below = f"<br>{_prose(math, block.caption)}" if block.caption else ""
    return f'<p><img alt="{type(block).__name__}" src="data:image/svg+xml;base64,{image}">{below}</p>'
