"""A graph's scene in Graphviz's language. `neato -n` keeps its positions, and `dot` lays it out afresh."""

from __future__ import annotations

from collections.abc import Iterator

from symbn.render.pictures.scene import RADIUS, Scene, Shape

_STRETCH = 1.6
"""Graphviz sets larger type in larger nodes."""
_LINKS = {
    "": "",
    "active": ' [penwidth=2.5, color="#1a4f9c"]',
    "blocked": ' [penwidth=2, style=dashed, color="#b3261e"]',
    "cut": " [style=dotted]",
}


def dot(scene: Scene, title: str = "") -> str:
    return f"digraph {_quoted(title or 'model')} {{\n" + "".join(f"  {line}\n" for line in _lines(scene)) + "}\n"


def _lines(scene: Scene) -> Iterator[str]:
    for shape in scene.shapes:
        yield f"{_quoted(shape.name)} [{', '.join(_attributes(shape))}];"
    for number, plate in enumerate(scene.plates):
        members = " ".join(f"{_quoted(name)};" for name in plate.members)
        yield f"subgraph cluster_{number} {{ label={_quoted(plate.label.plain)}; labelloc=b; labeljust=r; {members} }}"
    for link in scene.links:
        yield f"{_quoted(link.start.name)} -> {_quoted(link.end.name)}{_LINKS[link.mark]};"


def _attributes(shape: Shape) -> Iterator[str]:
    # Graphviz reads entities in a label.
    yield f"label={_quoted(shape.name.replace('&', '&amp;') if shape.outlined else '…')}"
    yield f"shape={'plaintext' if not shape.outlined else 'circle' if shape.half_width == RADIUS else 'ellipse'}"
    yield f'pos="{shape.centre[0] * _STRETCH:.0f},{0 - shape.centre[1] * _STRETCH:.0f}!"'
    if styles := ["filled"] * shape.observed + ["dashed"] * shape.hidden:
        yield f'style="{",".join(styles)}"'
    if shape.blocking:
        yield 'penwidth=2.5, color="#b3261e", fillcolor=lightgrey'


def _quoted(words: str) -> str:
    plain = "".join(character if character.isprintable() else " " for character in words)
    return '"' + plain.replace("\\", "\\\\").replace('"', '\\"') + '"'
