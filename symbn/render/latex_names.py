"""Users' words in LaTeX. Whatever they hold, they stay text."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache

from symbn.terms.names import split_index
from symbn.terms.numerals import state_number

_SPECIAL = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    **{character: "\\" + character for character in "#$%&_{}"},
}
_GREEK = {
    *("alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu", "nu"),
    *("xi", "pi", "rho", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega"),
    *("Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Upsilon", "Phi", "Psi", "Omega"),
}
_SUBSCRIPTED = re.compile(r"([^\W\d_]+)(?:_?([0-9]+(?:_[0-9]+)*)|_([A-Za-z0-9]{1,8}|[a-z0-9:+-]{1,8}))?")
_ACCENTED = re.compile(r"([A-Za-z])(bar|hat)")
_LAST_LATIN = "\u017e"


def escaped(words: str) -> str:
    """Text for LaTeX's text mode."""
    plain = "".join(map(_escaped_character, words))
    return re.sub(r"([-,'])(?=\1)", r"\1{}", plain)  # no ligatures: -- stays two hyphens


def _escaped_character(character: str) -> str:
    if character.isspace() or unicodedata.category(character)[0] == "C":
        return " "
    if character <= _LAST_LATIN:
        return _SPECIAL.get(character, character)
    from pylatexenc.latexencode import unicode_to_latex

    return str(unicode_to_latex(character, replacement_latex_protection="braces-all", unknown_char_warning=False))


@lru_cache(maxsize=1 << 12)
def name_latex(name: str) -> str:
    """A variable or parameter: `x1` is x with a subscript, `theta` is the Greek letter, and a word is in italics."""
    base, index = split_index(name)
    letter, subscript = _as_letter(base)
    subscript = ",".join(filter(None, [subscript, escaped(str(index)) if index else ""]))
    return f"{letter}_{{{subscript}}}" if subscript else letter


def span_latex(base: str, first: str, last: str) -> str:
    letter, subscript = _as_letter(base)
    return f"{letter}_{{{subscript + ',' if subscript else ''}{escaped(first)}:{escaped(last)}}}"


@lru_cache(maxsize=1 << 12)
def state_latex(state: str) -> str:
    if state_number(state) is not None and re.fullmatch(r"[-0-9./]+", state):
        return f"{{{state}}}" if state.startswith("-") else state
    if re.fullmatch(r"[a-z][0-9]*", state):
        return name_latex(state)
    return rf"\text{{{escaped(state)}}}"


def _as_letter(word: str) -> tuple[str, str]:
    match = _SUBSCRIPTED.fullmatch(word)
    letter = _letter(match[1]) if match else None
    if match and letter:
        subscript = (match[2] or "").replace("_", ",") or match[3] or ""
        return letter, rf"\mathrm{{{subscript}}}" if len(subscript) > 2 and subscript.isalpha() else subscript
    return rf"\textit{{{escaped(word)}}}", ""


def _letter(stem: str) -> str | None:
    if len(stem) == 1 and stem.isascii():
        return stem
    if accented := _ACCENTED.fullmatch(stem):
        return rf"\{accented[2]}{{{accented[1]}}}" if stem not in ("chat", "that", "what") else None
    if len(stem) == 1 and (described := unicodedata.name(stem, "")).startswith("GREEK"):
        spelt = described.split()[-1].lower().replace("lamda", "lambda")
        stem = spelt.capitalize() if stem.isupper() else spelt
    return f"{{\\{stem}}}" if stem in _GREEK else None
