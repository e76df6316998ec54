"""A document as Markdown with LaTeX mathematics."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symbn.prose import Arrows, Block, Bullets, Equations, Grid, Heading, Paragraph, Prose
from symbn.render.compose import Document
from symbn.render.mathjax import MathJax
from symbn.terms.types import Term

_SPECIAL = re.compile(r"[\\`*_\[\]<>&#|$~]")


def markdown_document(document: Document) -> str:
    math = MathJax(document)
    return "\n\n".join(filter(None, ("\n".join(_lines(math, block)) for block in document.blocks))) + "\n"


def _prose(math: MathJax, parts: Prose) -> str:
    return "".join(
        f"${math.inline(part)}$"
        if isinstance(part, Term | Arrows)
        else _SPECIAL.sub(lambda found: f"&#{ord(found[0])};", math.words(part))
        for part in parts
    )


def _lines(math: MathJax, block: Block) -> Iterator[str]:
    match block:
        case Heading(prose, level):
            yield f"{'#' * (level + 1)} {_prose(math, prose)}"
        case Paragraph(prose):
            yield _prose(math, prose)
        case Bullets(items):
            yield from (f"- {_prose(math, item)}" for item in items)
        case Grid(header, rows, caption):
            if caption:
                yield _prose(math, caption) + "\n"
            head, *body = [[_prose(math, cell) for cell in row] for row in (header, *rows)]
            yield from (f"| {' | '.join(cells)} |" for cells in (head, [":-:"] * len(head), *body))
        case Equations():
            yield f"$$\n{math.displayed(block)}\n$$"
