"""LaTeX mathematics as the MathML that browsers draw: latex2mathml's, with what it gets wrong put right."""

from __future__ import annotations

import html
import re
import unicodedata
from functools import lru_cache
from xml.etree.ElementTree import Element, fromstring, tostring

from latex2mathml.converter import convert_to_element

from symbn.render.latex.names import TEXT_ARGUMENT, unescaped
from symbn.render.markup import printable

_SET_ASIDE = re.compile(
    rf"\\(textit|text|operatorname|mathrm)\{{({TEXT_ARGUMENT})\}}"
    r"|((?:\\not)?\\perp\\!\\!\\!\\perp)|\{(=|\\ne|\+|-|:|\\times)\}"
)
_TIGHT = {r"\ne": "≠", "-": "−", r"\times": "×"}
_CLOSING = ")]}"


@lru_cache(maxsize=1 << 12)
def mathml(latex: str, display: bool = False) -> str:
    """A piece that opens or closes with a space continues a formula, so an operator there keeps its spacing."""
    aside: list[Element] = []

    def set_aside(match: re.Match[str]) -> str:
        aside.append(_own_element(match))
        return rf"\text{{{len(aside) - 1}}}"

    source = _SET_ASIDE.sub(set_aside, latex).replace(r"\begin{pmatrix}", r"{\left(\begin{matrix}")
    source = re.sub(r"\\\\\[[^\]]*\]", r"\\\\", source.replace(r"\end{pmatrix}", r"\end{matrix}\right)}"))
    source = "{}" * latex.startswith(" ") + source + "{}" * latex.endswith(" ")
    root = Element("math", {"displaystyle": "true"} if display else {})
    root.extend(convert_to_element(source or "{}", display="block" if display else "inline"))
    _mend(root, aside)
    return tostring(root, encoding="unicode", short_empty_elements=False)


def _own_element(match: re.Match[str]) -> Element:
    """Users' words never pass through the converter, which reads markup into them."""
    command, words, independent, sign = match.groups()
    if independent:
        # Few fonts have the double tack, so it is two single ones, which the style sheet draws together.
        stroke = '<mpadded width="0" lspace="0.3em"><mtext>/</mtext></mpadded>' * independent.startswith(r"\not")
        return fromstring(f'<mrow class="independent">{stroke}<mi>⟂</mi><mi>⟂</mi></mrow>')
    if sign:
        element, text = Element("mo", lspace="0", rspace="0"), _TIGHT.get(sign, sign)
    else:
        element = Element("mtext", {"class": "name"} if command == "textit" else {})
        text = printable(unescaped(words)).replace(" ", "\u00a0")
    element.text = text
    return element


def _mend(parent: Element, aside: list[Element]) -> None:
    for index, child in enumerate(parent):
        text = child.text = html.unescape(child.text or "")
        if child.tag == "mtext" and text.isdigit():
            parent[index] = aside[int(text)]
            continue
        if child.tag in ("mrow", "mi") and not len(child) and not text:
            child.tag = "mi"  # an operand of no width
        elif text == "−" and index and parent[index - 1].tag == "mo" and (parent[index - 1].text or "") not in _CLOSING:
            child.set("form", "prefix")
        elif text in ("~", "∼"):
            child.tag, child.text = "mo", "∼"
        elif text == "/":
            child.attrib.update(lspace="0", rspace="0")
        elif text in ("(", ")", "[", "]") and "stretchy" not in child.attrib:
            child.set("stretchy", "false")
        elif text == "¯":
            child.attrib.update(stretchy="false")
            parent.set("accent", "true")
        elif text == "^":
            parent.set("accent", "true")
        elif child.tag == "mi" and len(text) == 1:
            _mend_letter(child, text)
        _mend(child, aside)


def _mend_letter(element: Element, letter: str) -> None:
    name = unicodedata.name(letter, "")
    if element.get("mathvariant", "").startswith("bold"):
        element.attrib = {"class": "bold"}
    if name.startswith("GREEK CAPITAL"):
        element.set("mathvariant", "normal")
