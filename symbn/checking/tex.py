"""Finds the mathematics in a LaTeX or Markdown document."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from functools import partial

from symbn.checking.tex_math import CALLS, PROBABILITY, readings
from symbn.checking.tex_rows import RELATIONS, display_sides, has_relation, levels
from symbn.checking.tex_symbols import Sym, symbols
from symbn.checking.tex_tokens import INDEPENDENT, PARAGRAPH, Token, Tokens, expanded_tokens, source_of
from symbn.checking.vocabulary import Vocabulary
from symbn.checking.work import Side, unreadable

_DISPLAY = re.compile(
    r"\\begin\{((equation|align|alignat|flalign|xalignat|eqnarray|IEEEeqnarray|gather|multline|displaymath|dmath"
    r"|aligned|split|gathered)\*?)\}"
)
_CLOSERS = {"$$": "$$", r"\[": r"\]", "$": "$", r"\(": r"\)", r"\begin{math}": r"\end{math}"}
_INLINE = ("$", r"\(", r"\begin{math}")
_NAMING = re.compile(
    r"(?:Write|Let|write|let|and|;) \$ (?:for|denote|stand for) (\$(?:(?:,| and|, and) \$)*)(?! (?:for|denote))"
)
_CODE = re.compile(
    r"^ {0,3}(?P<fence>```+|~~~+) *\{?(?P<language>\w*).*?\n(?P<code>.*?)(?:^ {0,3}(?P=fence)|\Z)"
    r"|<!--.*?(?:-->|\Z)|(?<!\$)`[^`\n]*`(?!\$)",
    re.DOTALL | re.MULTILINE,
)


def markdown_as_latex(source: str) -> str:
    """The same lines, without what LaTeX would misread: code, comments, percentages and prices."""

    def without_code(match: re.Match[str]) -> str:
        if match["language"] == "math":
            return f"\\[\n{match['code']}\\]"
        return "\n" * match[0].count("\n")

    source = re.sub(r"\$`|`\$", "$", _CODE.sub(without_code, source))
    source = re.sub(r"(?m)^(?: {0,3}>)+(?= |$)(?! *[-+.\d\\])", "", source)
    source = re.sub(r"(?<=\d)%|(?<!\\)%(?=[^\n%$]*\$)", r"\\%", source)
    return re.sub(r"(?m)(?<![$\\\w})])\$(?=\d[^$\n]*(?:\s\$[^\s.,;]|$))", " ", source)


def latex_sides(source: str, file: str, vocabulary: Vocabulary) -> Iterator[Side]:
    tokens = Tokens(expanded_tokens(source, file))
    prose: list[Token | list[Token]] = []
    """The paragraph so far: its tokens, and a list for each formula in it."""
    for token in tokens:
        display = _DISPLAY.fullmatch(token.text)
        if token.text in _INLINE:
            if (formula := _inline(tokens, _CLOSERS[token.text])) is not None:
                prose.append(formula)
        elif display or token.text in _CLOSERS:
            yield from _in_prose(prose, vocabulary)
            prose = []
            yield from _display(
                token, rf"\end{{{display[1]}}}" if display else _CLOSERS[token.text], tokens, vocabulary
            )
        elif token.text in (r"\input", r"\include", r"\subfile"):
            name = source_of(tokens.argument()) if tokens.peek() == "{" else ""
            yield from _in_prose(prose, vocabulary)
            prose = []
            yield unreadable(token.line, f"{token.text}{{{name}}}", "other files are not opened")
        elif token.text == PARAGRAPH:
            yield from _in_prose(prose, vocabulary)
            prose = []
        else:
            prose.append(token)
    yield from _in_prose(prose, vocabulary)


def _display(opener: Token, closer: str, tokens: Tokens, vocabulary: Vocabulary) -> Iterator[Side]:
    if re.search("alignat|IEEE", closer):
        tokens.argument()
    body: list[Token] = []
    for token in tokens:
        if token.text == closer:
            paired = not re.search(r"eqnarray|\\begin\{array", closer + "".join(item.text for item in body[:40]))
            yield from display_sides(symbols(body), vocabulary, paired, False)
            return
        # Markdown allows an align within dollars. Anywhere else, a new display means that this one was left open.
        nested = re.fullmatch(r"\\begin\{(equation|align|eqnarray|gather)\*?\}", token.text)
        if token.text in ("$$", r"\[") or (nested and closer not in ("$$", r"\]")):
            tokens.push([token])
            break
        if not (_DISPLAY.fullmatch(token.text.replace(r"\end", r"\begin")) and closer in ("$$", r"\]")):
            body.append(token)
    yield unreadable(opener.line, opener.text, f"it is never closed by {closer}")


def _inline(tokens: Tokens, closer: str) -> list[Token] | None:
    """None for a dollar sign that opens nothing."""
    found: list[Token] = []
    depth = 0
    for token in tokens:
        if token.text == closer and depth <= 0:
            return found
        if token.text == "$$" and closer == "$" and not token.spaced:
            tokens.push([token._replace(text="$")])
            return found
        if token.text in (PARAGRAPH, "$$", r"\[") or (_DISPLAY.fullmatch(token.text) and "ed}" not in token.text):
            tokens.push([token])
            break
        depth += (token.text == "{") - (token.text == "}")
        found.append(token)
    return None


def _in_prose(prose: Sequence[Token | list[Token]], vocabulary: Vocabulary) -> Iterator[Side]:
    formulas = [item for item in prose if isinstance(item, list) and item]
    if not formulas:
        return
    outline = source_of(Token("$", 0, True) if isinstance(item, list) else item for item in prose if item)
    for naming in _NAMING.finditer(outline):
        first = outline.count("$", 0, naming.start())
        name, *members = formulas[first : first + 1 + naming[1].count("$")]
        listed = [sym for member in members for sym in (Sym("sign", ",", 0), *symbols(member))][1:]
        if len(members) > 1 or has_relation(listed):
            yield Side(name[0].line, None, source_of(name), partial(readings, symbols(name)), True)
            yield Side(name[0].line, ":=", source_of(name), partial(readings, listed), True)
    crowded = {item.line for item in prose if isinstance(item, Token) and item.text.isalpha()}
    for formula in formulas:
        syms = symbols(formula)
        if has_relation(syms) and (_states_a_value(syms) or _is_about_chances(syms)):
            alone = not {formula[0].line, formula[-1].line} & crowded
            yield from display_sides(syms, vocabulary, True, not (alone or _states_a_value(syms)))


def _is_about_chances(syms: Sequence[Sym]) -> bool:
    heads = (sym.text for sym, after in itertools.pairwise(syms) if after.text in ("(", "["))
    return any(head in PROBABILITY or head in CALLS for head in heads) or any(INDEPENDENT in sym.text for sym in syms)


def _states_a_value(syms: Sequence[Sym]) -> bool:
    """Whether equalities lead to a number, from a probability or from arithmetic."""
    relations = [index for index, (sym, level) in enumerate(levels(syms)) if not level and sym.text in RELATIONS]
    if not relations or any(syms[index].text not in ("=", "≈") for index in relations):
        return False
    first, last = syms[: relations[0]], syms[relations[-1] + 1 :]
    return _is_arithmetic(last) and (_is_arithmetic(first) or _is_about_chances(syms))


def _is_arithmetic(syms: Sequence[Sym]) -> bool:
    return any(sym.kind == "number" for sym in syms) and all(sym.kind in ("number", "sign") for sym in syms)
