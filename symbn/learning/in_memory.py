"""Cases that are already in Python: rows, columns or a data frame. pandas is known by its methods, and not imported."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from symbn.errors import SymbnError, located
from symbn.learning.columns import Column, ColumnReader, Columns, Source, Wanted, positions_in
from symbn.learning.data_file import read_columns

SOURCE = "<data>"


def source_of(data: Any) -> Source:
    """From a path, a data frame, a mapping from names to columns, mappings, named tuples, or lists under a header."""
    if isinstance(data, str | os.PathLike):
        return partial(read_columns, data)
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        return partial(
            _columns, list(data.columns), len(data), lambda position: _series(data.iloc[:, position], position)
        )
    if isinstance(data, Mapping):
        header, cells = list(data), [_listed(column, f"the column {name}") for name, column in data.items()]
        if len(lengths := set(map(len, cells))) > 1:
            raise SymbnError(f"the columns differ in length, from {min(lengths)} to {max(lengths)}", SOURCE)
    else:
        header, cells = _transposed(_listed(data, "the data"))
    return partial(_columns, header, len(cells[0]) if cells else 0, lambda position: _column(cells[position], position))


def _place_of(case: int) -> str:
    return f"{SOURCE}: case {case + 1}"


def _columns(header: Sequence[Any], size: int, column: Callable[[int], Column], wanted: Wanted) -> Columns:
    with located(SOURCE):
        positions = positions_in(list(map(str, header)), wanted)
    return Columns({name: column(position) for name, position in positions.items()}, size, SOURCE, _place_of)


def _listed(items: Any, what: str) -> list[Any]:
    if not isinstance(items, Iterable) or isinstance(items, str | bytes | Mapping):
        raise SymbnError(f"{what} has to be a list or the like, not {type(items).__name__}", SOURCE)
    return list(items)


def _transposed(rows: list[Any]) -> tuple[list[Any], list[list[Any]]]:
    rows = [row._asdict() if hasattr(row, "_asdict") else row for row in rows]
    if all(isinstance(row, Mapping) for row in rows):
        header = list({name: None for row in rows for name in row})
        return header, [[row.get(name) for row in rows] for name in header]
    header, *body = (_listed(row, "each row") for row in rows)
    for case, row in enumerate(body):
        if len(row) != len(header):
            raise SymbnError(f"this row has {len(row)} cells, but the header has {len(header)}", _place_of(case))
    return header, [[row[position] for row in body] for position in range(len(header))]


def _column(cells: Sequence[Any], position: int) -> Column:
    reader = ColumnReader(position + 1)
    reader.add(list(map(_text, cells)))
    return reader.column()


def _series(series: Any, position: int) -> Column:
    codes, values = series.factorize()
    texts = [*map(_text, np.asarray(values)), *([""] if (codes < 0).any() else [])]
    return Column(position + 1, texts, codes % max(len(texts), 1))


def _text(cell: Any) -> str:
    """A float is the decimal that it prints as."""
    if cell is None or (not isinstance(cell, str) and str(cell) in ("nan", "NaN", "<NA>", "NaT")):
        return ""
    return str(cell)
