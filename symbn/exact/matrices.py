"""Exact matrices of values. Those that hold only rationals are worked on by flint."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import flint

from symbn.errors import UndefinedError
from symbn.exact.ratio import Value
from symbn.exact.values import is_zero, same

Rows = tuple[tuple[Value, ...], ...]


class Matrix:
    """Immutable, with at least one row and one column. `@` is the matrix product."""

    def __init__(self, rows: Iterable[Iterable[Value]]) -> None:
        self.rows = tuple(map(tuple, rows))
        self.shape = len(self.rows), len(self.rows[0])

    @staticmethod
    def column(values: Iterable[Value]) -> Matrix:
        return Matrix((value,) for value in values)

    @staticmethod
    def zeros(height: int, width: int) -> Matrix:
        return Matrix([[Fraction(0)] * width] * height)

    @staticmethod
    def identity(size: int) -> Matrix:
        zero, one = Fraction(0), Fraction(1)
        return Matrix([one if row == column else zero for column in range(size)] for row in range(size))

    @staticmethod
    def sparse(height: int, width: int, entries: Mapping[tuple[int, int], Fraction]) -> Matrix:
        """A rational matrix from its entries that are not 0."""
        rational = flint.fmpq_mat(height, width)
        for place, entry in entries.items():
            rational[place] = flint.fmpq(entry.numerator, entry.denominator)
        return Matrix._of(rational)

    @staticmethod
    def from_blocks(blocks: Sequence[Sequence[Matrix]]) -> Matrix:
        return Matrix(
            [value for part in parts for value in part]
            for band in blocks
            for parts in zip(*(block.rows for block in band), strict=True)
        )

    @cached_property
    def rows(self) -> Rows:
        """Worked out only for a matrix that came from flint, and only when it is read."""
        return tuple(tuple(Fraction(int(cell.p), int(cell.q)) for cell in row) for row in self._rational.tolist())

    @cached_property
    def _rational(self) -> Any:
        cells = [cell for row in self.rows for cell in row]
        rationals = [flint.fmpq(cell.numerator, cell.denominator) for cell in cells if type(cell) is Fraction]
        return flint.fmpq_mat(*self.shape, rationals) if len(rationals) == len(cells) else None

    @staticmethod
    def _of(rational: Any) -> Matrix:
        matrix = Matrix.__new__(Matrix)
        matrix._rational, matrix.shape = rational, (rational.nrows(), rational.ncols())
        return matrix

    def _both_rational(self, other: Matrix) -> bool:
        return self._rational is not None and other._rational is not None

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Matrix) or self.shape != other.shape:
            return False
        return all(all(map(same, *pair)) for pair in zip(self.rows, other.rows, strict=True))

    def __hash__(self) -> int:
        return hash(self.shape)

    def __repr__(self) -> str:
        return f"Matrix({self.rows})"

    def __add__(self, other: Matrix) -> Matrix:
        if self._both_rational(other):
            return Matrix._of(self._rational + other._rational)
        return Matrix([a + b for a, b in zip(*pair, strict=True)] for pair in zip(self.rows, other.rows, strict=True))

    def __neg__(self) -> Matrix:
        return self.mapped(lambda cell: -cell) if self._rational is None else Matrix._of(-self._rational)

    def __sub__(self, other: Matrix) -> Matrix:
        return self + -other

    def __matmul__(self, other: Matrix) -> Matrix:
        if self._both_rational(other):
            return Matrix._of(self._rational * other._rational)
        columns = other.transposed().rows
        return Matrix([_dot(row, column) for column in columns] for row in self.rows)

    def mapped(self, change: Callable[[Value], Value]) -> Matrix:
        return Matrix(map(change, row) for row in self.rows)

    def scaled(self, factor: Value) -> Matrix:
        return self.mapped(lambda cell: cell * factor)

    def transposed(self) -> Matrix:
        return (
            Matrix(zip(*self.rows, strict=True)) if self._rational is None else Matrix._of(self._rational.transpose())
        )

    def part(self, rows: Sequence[int], columns: Sequence[int]) -> Matrix:
        return Matrix([self.rows[row][column] for column in columns] for row in rows)

    @property
    def is_zero(self) -> bool:
        return all(is_zero(cell) for row in self.rows for cell in row)

    def pivot_columns(self) -> list[int]:
        """The columns that are no combination of those before them, for generic parameters."""
        return _reduced([list(row) for row in self.rows], self.shape[1])[0]

    def determinant(self) -> Value:
        if self._rational is not None:
            found = self._rational.det()
            return Fraction(int(found.p), int(found.q))
        pivots, product = _reduced([list(row) for row in self.rows], self.shape[1])
        return product if len(pivots) == self.shape[0] else Fraction(0)

    def solve(self, right: Matrix) -> Matrix:
        """The X for which `self @ X` is `right`. Raises `UndefinedError` if this square matrix is singular."""
        size = self.shape[0]
        if self._both_rational(right):
            try:
                return Matrix._of(self._rational.solve(right._rational))
            except ZeroDivisionError:
                pass
        else:
            work = [[*row, *extra] for row, extra in zip(self.rows, right.rows, strict=True)]
            if len(_reduced(work, size)[0]) == size:
                return Matrix(row[size:] for row in work)
        raise UndefinedError("a singular matrix has no inverse")

    def inverse(self) -> Matrix:
        return self.solve(Matrix.identity(self.shape[0]))

    def symmetric_pivots(self) -> list[Value] | None:
        """The diagonal of D in L D L^T, for a symmetric matrix; None if a zero pivot has a non-zero row.

        The matrix is positive semi-definite exactly if there is a D and none of it is negative.
        """
        work = [list(row) for row in self.rows]
        for index, row in enumerate(work):
            if is_zero(row[index]):
                if not all(map(is_zero, row)):
                    return None
                continue
            for later in work[index + 1 :]:
                _eliminate(later, row, later[index] / row[index])
        return [row[index] for index, row in enumerate(work)]


def _dot(row: Sequence[Value], column: Sequence[Value]) -> Value:
    return sum((a * b for a, b in zip(row, column, strict=True) if a != 0 and b != 0), Fraction(0))


def _eliminate(row: list[Value], pivot_row: Sequence[Value], times: Value) -> None:
    if times != 0:
        row[:] = [cell if other == 0 else cell - times * other for cell, other in zip(row, pivot_row, strict=True)]


def _reduced(work: list[list[Value]], width: int) -> tuple[list[int], Value]:
    """Gauss-Jordan elimination in place on the first columns: the pivots' columns, and their signed product."""
    columns: list[int] = []
    product: Value = Fraction(1)
    for column in range(width):
        top = len(columns)
        found = next((index for index in range(top, len(work)) if not is_zero(work[index][column])), None)
        if found is None:
            continue
        work[top], work[found] = work[found], work[top]
        pivot = work[top][column]
        product = product * (pivot if found == top else -pivot)
        work[top] = [cell / pivot for cell in work[top]]
        for index, row in enumerate(work):
            if index != top:
                _eliminate(row, work[top], row[column])
        columns.append(column)
    return columns, product
