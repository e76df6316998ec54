"""LaTeX mathematics for pages that MathJax or KaTeX sets, which read no commands inside `\\text`."""

from __future__ import annotations

import re

from symbn.prose import Arrows, Cite, Equations, Inline, Prose
from symbn.render.compose import Document
from symbn.render.latex.formulas import RELATIONS, Typesetter
from symbn.render.latex.names import TEXT_ARGUMENT, escaped, unescaped
from symbn.terms.types import Term

_TEXT = re.compile(rf"\\(textit|text)\{{({TEXT_ARGUMENT})\}}")
_IN_MATHEMATICS = {"\\": r"\backslash ", "~": r"{\sim}", "^": r"\hat{}", "|": r"\vert ", "`": "{}'", "<": r"{\lt}"}


class MathJax:
    def __init__(self, document: Document) -> None:
        self.numbers = document.numbers
        self.setter = Typesetter(probability=document.style.probability)

    def words(self, part: Inline) -> str:
        return f"({self.numbers[part.lemma]})" if isinstance(part, Cite) else str(part)

    def inline(self, part: Term | Arrows) -> str:
        return _portable(self.setter.in_prose(part).whole).strip()

    def displayed(self, equations: Equations) -> str:
        lines = []
        for row in equations.rows:
            sides = [
                f"{RELATIONS.get(relation, relation)} "
                + (rf"\boxed{{{self.setter.latex(term)}}}" if index == row.boxed else self.setter.latex(term))
                for index, (relation, term) in enumerate(row.links)
            ]
            reason = f" && {self._reason(row.reason)}" if row.reason else ""
            lines.append(f"{self.setter.latex(row.left) if row.left else ''} &{' '.join(sides)}{reason}")
        tag = rf" \tag{{{self.numbers[equations.lemma]}}}" if equations.lemma else ""
        return _portable("\\begin{aligned}\n" + " \\\\\n".join(lines) + f"\n\\end{{aligned}}{tag}")

    def _reason(self, parts: Prose) -> str:
        return "".join(
            self.setter.in_prose(part).whole
            if isinstance(part, Term | Arrows)
            else rf"\text{{{escaped(self.words(part))}}}"
            for part in parts
        )


def _portable(latex: str) -> str:
    """Text with each special character set apart, as mathematics."""

    def respelt(match: re.Match[str]) -> str:
        pieces = re.split(r"([\\~^|`<#$%&_{}])", unescaped(match[2]))
        parts = [
            _IN_MATHEMATICS.get(piece, "\\" + piece) if odd % 2 else rf"\{match[1]}{{{piece}}}"
            for odd, piece in enumerate(pieces)
            if piece
        ]
        return parts[0] if len(pieces) == 1 and parts else f"{{{''.join(parts)}}}"

    return _TEXT.sub(respelt, latex)
