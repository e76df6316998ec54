"""A document as Markdown with LaTeX mathematics, which Jupyter shows."""

from __future__ import annotations

import re
from collections.abc import Iterator

from symbn.prose import Arrows, Block, Bullets, Cite, Equations, Grid, Heading, Inline, Paragraph, Prose
from symbn.render.compose import Document
from symbn.render.latex_math import RELATIONS, Typesetter
from symbn.render.latex_names import escaped
from symbn.terms.types import Term

_SPECIAL = re.compile(r"[\\`*_\[\]<>&#|$~]")


def markdown_document(document: Document) -> str:
    writer = _Writer(document)
    return "\n\n".join(filter(None, ("\n".join(writer.block(block)) for block in document.blocks))) + "\n"


class _Writer:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.setter = Typesetter(probability=document.style.probability)

    def words(self, part: Inline) -> str:
        if isinstance(part, Cite):
            return f"({self.document.numbers[part.lemma]})"
        return str(part)

    def prose(self, parts: Prose) -> str:
        return "".join(
            f"${self.setter.in_prose(part).whole}$"
            if isinstance(part, Term | Arrows)
            else _SPECIAL.sub(lambda found: f"&#{ord(found[0])};", self.words(part))
            for part in parts
        )

    def reason(self, parts: Prose) -> str:
        return "".join(
            self.setter.in_prose(part).whole
            if isinstance(part, Term | Arrows)
            else rf"\text{{{escaped(self.words(part))}}}"
            for part in parts
        )

    def block(self, block: Block) -> Iterator[str]:
        match block:
            case Heading(prose, level):
                yield f"{'#' * (level + 1)} {self.prose(prose)}"
            case Paragraph(prose):
                yield self.prose(prose)
            case Bullets(items):
                yield from (f"- {self.prose(item)}" for item in items)
            case Grid(header, rows, caption):
                if caption:
                    yield self.prose(caption) + "\n"
                for cells in (
                    [*map(self.prose, header)],
                    [":-:"] * len(header),
                    *([*map(self.prose, row)] for row in rows),
                ):
                    yield f"| {' | '.join(cells)} |"
            case Equations(rows, lemma):
                setter, lines = self.setter, []
                for row in rows:
                    sides = [
                        f"{RELATIONS.get(relation, relation)} "
                        + (rf"\boxed{{{setter.latex(term)}}}" if index == row.boxed else setter.latex(term))
                        for index, (relation, term) in enumerate(row.links)
                    ]
                    reason = f" && {self.reason(row.reason)}" if row.reason else ""
                    lines.append(f"{setter.latex(row.left) if row.left else ''} &{' '.join(sides)}{reason}")
                tag = rf" \tag{{{self.document.numbers[lemma]}}}" if lemma else ""
                yield "$$\n\\begin{aligned}\n" + " \\\\\n".join(lines) + f"\n\\end{{aligned}}{tag}\n$$"
