"""Checks a piece of work in any of its formats."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from pathlib import PurePath

from symbn import limits
from symbn.checking.findings import Findings
from symbn.checking.judging import check_sides
from symbn.checking.plain import plain_readings, plain_sides
from symbn.checking.tex.documents import latex_sides
from symbn.checking.tex.formulas import readings
from symbn.checking.tex.markdown import markdown_as_latex
from symbn.checking.tex.symbols import symbols
from symbn.checking.tex.tokens import expanded_tokens
from symbn.checking.vocabulary import Vocabulary
from symbn.checking.work import Side
from symbn.errors import located
from symbn.model.network import Network
from symbn.terms.types import Term

_LATEX = (".tex", ".ltx", ".latex")
_MARKDOWN = (".md", ".markdown", ".rmd", ".qmd")
_DELIMITERS = ("$", "$$", r"\[", r"\]", r"\(", r"\)")
_MATHS = re.compile(r"(?m)^[^#\"\n]*(\$|\\\[|\\\(|\\begin\{|```math)")


def check_work(network: Network, source: str, file: str) -> Findings:
    """The file's suffix gives the format; where it does not, any LaTeX delimiter makes it a document."""
    with located(file):
        limits.WORK_BYTES.check(len(source), "the work")
    source = unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", source))
    suffix = PurePath(file.removesuffix(".gz")).suffix.lower()
    vocabulary = Vocabulary(network)
    if suffix in _LATEX or (suffix not in _MARKDOWN and re.search(r"(?m)^\s*(\\documentclass|%)", source)):
        sides = latex_sides(source, file, vocabulary)
    elif suffix in _MARKDOWN or _MATHS.search(source):
        sides = latex_sides(markdown_as_latex(source), file, vocabulary)
    else:
        sides = plain_sides(source)
    return check_sides(vocabulary, sides, file)


def answer_side(answer: str) -> Side:
    """One expression: LaTeX if it has a backslash or a dollar sign, else plain."""
    limits.WORK_BYTES.check(len(answer), "the answer")

    def read(vocabulary: Vocabulary) -> Sequence[Term]:
        if "\\" not in answer and "$" not in answer:
            return plain_readings(answer.strip(), vocabulary)
        tokens = expanded_tokens(answer, "<answer>")
        return readings(symbols(token for token in tokens if token.text not in _DELIMITERS), vocabulary)

    return Side(1, "=", answer, read)
