"""A sheet of worked solutions as one run of blocks, with its equations numbered."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from symbn.model.network import Network
from symbn.proof.derivation import Shown, Worked
from symbn.prose import Amount, Block, Bullets, Cite, Equations, Grid, Heading, Inline, Paragraph, Prose, Row, joined
from symbn.render.abbreviations import Abbreviations
from symbn.render.chains import chain_blocks
from symbn.render.figures import decimal_form
from symbn.render.model_blocks import model_blocks
from symbn.render.style import Style
from symbn.terms.numerals import as_fraction
from symbn.terms.types import Term, as_vars

_ROUTES = {"bayes": "by Bayes' rule", "joint": "from the joint distribution", "normalising": "by normalising"}
_MOST_CONDITIONS_SHOWN = 12


@dataclass(frozen=True)
class Document:
    blocks: tuple[Block, ...]
    """Every `Cite` in them has a number, and no `Amount` is left."""
    numbers: Mapping[int, int]
    """The equation number of each lemma that is cited."""
    style: Style


def compose(network: Network, solutions: Sequence[Worked], style: Style) -> Document:
    blocks: list[Block] = [Heading((network.title,), 1)] if network.title else []
    blocks += model_blocks(network)
    for index, worked in enumerate(solutions):
        blocks += _solution_blocks(network, worked, f"({_letters(index)}) " if len(solutions) > 1 else "", style)
    cited: set[int] = set()

    def noted(part: Inline) -> Prose:
        if isinstance(part, Cite):
            cited.add(part.lemma)
        return (part,)

    for block in blocks:
        _mapped(block, noted)
    displayed = [block.lemma for block in blocks if isinstance(block, Equations) and block.lemma in cited]
    numbers = {lemma: number for number, lemma in enumerate(displayed, 1) if lemma}
    starts = {lemma.number: lemma.start for worked in solutions for lemma in worked.lemmas}

    def settled(part: Inline) -> Prose:
        if isinstance(part, Cite) and part.lemma not in numbers:
            return ("the value of ", starts[part.lemma])
        return _amount(part.term, style) if isinstance(part, Amount) else (part,)

    blocks = [
        replace(block, lemma=None) if isinstance(block, Equations) and block.lemma not in cited else block
        for block in blocks
    ]
    return Document(tuple(_mapped(block, settled) for block in blocks), numbers, style)


def _solution_blocks(network: Network, worked: Worked, label: str, style: Style) -> list[Block]:
    names = Abbreviations(network, worked)

    def abbreviated(block: Block) -> Block:
        return _mapped(block, lambda part: (names.applied(part) if isinstance(part, Term) else part,))

    heading = Heading((label, *((worked.question.wording,) if worked.question.wording else _with_route(worked))))
    blocks = [abbreviated(heading)]
    if names.named:
        blocks.append(Paragraph(names.sentence()))
    for block in map(abbreviated, _body(worked, style)):
        if isinstance(block, Paragraph) and isinstance(last := blocks[-1], Paragraph):
            blocks[-1] = Paragraph((*last.prose, " ", *block.prose))
        else:
            blocks.append(block)
    return blocks


def _body(worked: Worked, style: Style) -> Iterator[Block]:
    for item in worked.outline:
        if not isinstance(item, Shown):
            yield item
            continue
        if item.equations:
            yield from chain_blocks(item.lemma, item.lemma is worked.conclusion, style)
        yield from (block for step in item.lemma.steps for block in step.exhibits)
    if len(worked.conditions) > _MOST_CONDITIONS_SHOWN:
        yield Paragraph(("This holds provided that no divisor above is 0.",))
    elif worked.conditions:
        yield Paragraph(("This holds provided ", *joined(worked.conditions), "."))
    if not worked.conclusion.replayed:
        yield Paragraph(("Part of this answer is computed, not replayed: the checker does not repeat that work.",))


def _with_route(worked: Worked) -> Prose:
    route = worked.question.route
    if route is None:
        return worked.heading
    how: Prose = (
        ("by eliminating ", *joined(as_vars(route.order), ", "))
        if route.order
        else (_ROUTES.get(route.name, "by elimination"),)
    )
    return (*worked.heading[:-1], " ", *how, ".")


def _letters(index: int) -> str:
    return (_letters(index // 26 - 1) if index >= 26 else "") + chr(ord("a") + index % 26)


def _amount(term: Term, style: Style) -> Prose:
    value = as_fraction(term)
    decimal = decimal_form(term, style.digits)
    if decimal is None or (decimal[0] == "≈" and value is not None and value.denominator < 10):
        return (term,)
    return (decimal[1],) if decimal[0] == "=" else ("about ", decimal[1])


def _mapped(block: Block, change: Callable[[Inline], Prose]) -> Block:
    """The block with each inline part replaced. In equations, a term has to stay one term."""

    def prose(parts: Prose) -> Prose:
        return tuple(new for part in parts for new in change(part))

    def term(old: Term) -> Term:
        (new,) = change(old)
        assert isinstance(new, Term)
        return new

    def row(old: Row) -> Row:
        return Row(
            old.left and term(old.left),
            tuple((sign, term(side)) for sign, side in old.links),
            prose(old.reason),
            old.boxed,
        )

    match block:
        case Heading() | Paragraph():
            return replace(block, prose=prose(block.prose))
        case Bullets(items):
            return Bullets(tuple(map(prose, items)))
        case Grid(header, rows, caption):
            return Grid(tuple(map(prose, header)), tuple(tuple(map(prose, cells)) for cells in rows), prose(caption))
        case Equations(rows, lemma):
            return Equations(tuple(map(row, rows)), lemma)
    return block
