"""The errors that symbn raises on purpose."""

from __future__ import annotations

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class SymbnError(Exception):
    """A refusal: bad input, or input past a limit. `place` is `FILE:LINE` where there is one."""

    def __init__(self, cause: str, place: str | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.place = place

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}" if self.place else self.cause


class LimitError(SymbnError):
    """The input is past one of the limits in `symbn.limits`."""


class UndefinedError(SymbnError):
    """An expression has no value: it divides by zero or conditions on an impossible event."""


class ProofError(SymbnError):
    """A step of a derivation does not follow."""


@contextmanager
def located(place: str | None) -> Iterator[None]:
    """Give `place` to any error raised inside that does not have one yet."""
    try:
        yield
    except SymbnError as error:
        error.place = error.place or place
        raise


def did_you_mean(name: str, candidates: Iterable[str]) -> str:
    """A clause that offers the nearest candidate, or nothing if none is near."""
    by_folded = {candidate.casefold(): candidate for candidate in candidates if candidate != name}
    nearest = difflib.get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.6)
    return f"; did you mean {by_folded[nearest[0]]}?" if nearest else ""


def shortened(text: str, length: int = 160) -> str:
    """Text cut to a length that suits an error message."""
    return text if len(text) <= length else f"{text[: length - 24]} ... {text[-19:]}"


def listed(names: Iterable[str], most: int = 12) -> str:
    """Names for an error message, with the count of those left out."""
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")
