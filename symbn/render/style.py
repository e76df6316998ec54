"""Choices of presentation. None of them changes the derivation underneath."""

from __future__ import annotations

from dataclasses import dataclass

from symbn.prose import Detail


@dataclass(frozen=True)
class Style:
    digits: int = 3
    """Significant digits of a rounded result."""
    detail: Detail = Detail.NORMAL
