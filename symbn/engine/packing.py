"""Matrix products of non-negative integers, with a whole row packed into one long integer.

Multiplying that by a number multiplies every cell of the row, at the cost of one Python call instead of many.
"""

from __future__ import annotations

import itertools

import gmpy2
import numpy as np

from symbn.engine.potentials import Array

# In nanoseconds. They need only be roughly right.
_TIME_FOR_A_CALL = 130
_TIME_TO_PACK_A_CELL = 45
_TIME_TO_UNPACK_A_CELL = 80
_TIME_FOR_A_ROW = 500


def time_when_packed(rows: int, inner: int, columns: int, density: float, bits: int, packed_bits: int) -> float:
    """For `rows` by `inner` numbers of this density and length, times `inner` packed rows of `columns` cells."""
    slot = bits + packed_bits
    each = _TIME_FOR_A_CALL + columns * (slot / 50 + slot * (bits + 32) / 8000)
    packing = inner * (_TIME_FOR_A_ROW + columns * _TIME_TO_PACK_A_CELL)
    return rows * inner * density * each + packing + rows * (_TIME_FOR_A_ROW + columns * _TIME_TO_UNPACK_A_CELL)


def packed(stack: Array, slot: int) -> Array:
    """Along the middle axis, which is left with length 1."""
    depth, _, inner = stack.shape
    rows = stack.swapaxes(1, 2).reshape(depth * inner, -1).tolist()
    return np.fromiter(map(gmpy2.pack, rows, itertools.repeat(slot)), object, len(rows)).reshape(depth, 1, inner)


def unpacked(stack: Array, slot: int, columns: int) -> Array:
    """Along the last axis."""
    cells: list[object] = []
    zeros = [gmpy2.mpz(0)] * columns
    for number in stack.ravel().tolist():
        row = gmpy2.unpack(number, slot) if number else []
        cells += row
        cells += zeros[len(row) :]
    return np.fromiter(cells, object, len(cells)).reshape(*stack.shape[:2], columns)
