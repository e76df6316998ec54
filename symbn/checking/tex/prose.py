"""Equations in running text that are split over several formulas, or typed partly or wholly outside them."""

from __future__ import annotations

import re

from symbn.checking.tex.tokens import Token

Prose = list[Token | list[Token]]
"""Running text: its tokens, and a list for each formula in it."""

EQUALITIES = ("=", "≈", r"\approx", r"\simeq")
_JOINING = (*EQUALITIES, "+", "/", r"\times", r"\cdot")

# The patterns read one character for each item. A formula is ①, or ② if it opens with a sign and ③ if it ends so.
_MARKS = {r"\%": "%", "\\\\": "↵", r"\newline": "↵", r"\textbf": "*", r"\emph": "*", **dict.fromkeys(EQUALITIES, "=")}
_CHANCE = r"(?:Pr|[Pp])\([^()\n①②③]{1,200}\)"
_SIGN = "[-−+*/×·÷]"
_SIDE = rf"(?:{_CHANCE}|[0-9%()\[\]]|\.(?=[0-9])|{_SIGN} ?(?=[0-9.(\[Pp])| (?={_SIGN} |[(\[]*(?:\.?[0-9]|{_CHANCE})))++"
_BOLD = r"(?:\*\*|\*\{)?"
_LINK = "|".join(
    [
        rf"[ \n↵]*+(?:= ?{_BOLD}(?:{_SIDE}|[①③](?: - ①)*)|②)",
        rf"(?<=③)(?: ?{_BOLD}{_SIDE}|[ \n↵]*+[①②③])",
        r"(?<=[①②]) ?[+/×] ?[①③]",
        rf"(?<=[0-9)])\n[+/×] ?+(?!{_CHANCE} ?=){_SIDE}",
    ]
)
_EQUATION = re.compile(rf"(?:[①②③]|(?<!\w)(?=[Pp]){_SIDE})(?P<links>(?:{_LINK})*)")
_ENDED = re.compile(r"(\*\*|\})? ?($|[\n↵.;:?!&]|,(?![0-9])|\(\w\w|(and|so|but|which|while|because|since|as|by)\b)")
_LEADS_ON = re.compile(r" ?=[^\n]{0,40}")


def with_whole_formulas(prose: Prose) -> tuple[Prose, list[list[Token]]]:
    """The text with each such equation made one formula; and those equations whose end cannot be told."""
    sketch, owners = _sketch(prose)
    whole: Prose = []
    unclear = []
    done = 0
    for match in _EQUATION.finditer(sketch):
        is_formula = match[0][0] in "①②③"
        more = None if is_formula else _LEADS_ON.match(sketch, match.end())
        if not match["links"] and not more:
            continue
        first, last = owners[match.start()], owners[match.end() - 1] + 1
        bold = {
            owners[at]
            for mark in re.finditer(r"\*\*|\*\{|↵", match[0])
            for at in range(match.start() + mark.start(), match.start() + mark.end())
        }
        items = (prose[index] for index in range(first, last) if index not in bold)
        tokens = [token for item in items for token in (item if isinstance(item, list) else [item])]
        if not more and (match[0][-1] in "①②③" or _ENDED.match(sketch, match.end())):
            whole += [*prose[done:first], tokens]
            done = last
        elif not is_formula:
            unclear.append(tokens)
    return [*whole, *prose[done:]], unclear


def _sketch(prose: Prose) -> tuple[str, list[int]]:
    """The text in characters, and the item that each belongs to."""
    marks: list[str] = []
    owners: list[int] = []
    line = 0
    for index, item in enumerate(prose):
        first, last = (item[0], item[-1]) if isinstance(item, list) else (item, item)
        if isinstance(item, list):
            is_event = first.text == "+" and len(item) <= 2
            mark = "②" if first.text in _JOINING and not is_event else "③" if last.text in _JOINING else "①"
        else:
            mark = _MARKS.get(item.text) or (item.text if len(item.text) == 1 else "\\")
        gap = "\n" if first.line > line else " " if first.spaced or isinstance(item, list) else ""
        marks.append(gap + mark)
        owners += [index] * len(marks[-1])
        line = last.line
    return "".join(marks), owners
