"""The output formats, by name and by file suffix."""

from __future__ import annotations

import json
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from symbn.errors import SymbnError
from symbn.proof.derivation import Sheet
from symbn.proof.saved import saved_document
from symbn.render.compose import Document, compose
from symbn.render.latex import latex_document
from symbn.render.markdown import markdown_document
from symbn.render.style import Style
from symbn.render.text import text_document


class Output(NamedTuple):
    suffixes: tuple[str, ...]
    write: Callable[[Sheet, Style], str]


def _composed(write: Callable[[Document], str]) -> Callable[[Sheet, Style], str]:
    return lambda sheet, style: write(compose(sheet.network, sheet.solutions, style))


def _json(sheet: Sheet, style: Style) -> str:
    return json.dumps(saved_document(sheet.network, sheet.saved), ensure_ascii=False, indent=1) + "\n"


OUTPUTS = {
    "text": Output((".txt",), _composed(text_document)),
    "latex": Output((".tex",), _composed(latex_document)),
    "json": Output((".json",), _json),
    "markdown": Output((".md", ".markdown"), _composed(markdown_document)),
}


def format_of(path: str) -> str:
    suffix = Path(path).suffix.lower()
    for name, output in OUTPUTS.items():
        if suffix in output.suffixes:
            return name
    known = ", ".join(output.suffixes[0] for output in OUTPUTS.values())
    raise SymbnError(f"the file's name does not show a format ({known}); choose one with --format", path)
