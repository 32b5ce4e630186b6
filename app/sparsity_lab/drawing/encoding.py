"""Columns of single-precision numbers in a form that compresses well. columns.js reads them back."""

import base64

import numpy as np
from numpy.typing import NDArray

Column = NDArray[np.float32]


def without_mirror_image(column: Column) -> tuple[Column, int]:
    """The second half, and 1 or −1, if the column reads the same backwards times that sign, as those of P(J) do.

    Otherwise all of it, and 0.
    """
    if column.size > 1 and abs(column[0]) == abs(column[-1]):
        sign = 1 if column[0] == column[-1] else -1
        # A NaN is unequal even to its own image.
        if np.count_nonzero(column != sign * column[::-1]) == np.count_nonzero(np.isnan(column)):
            return column[column.size // 2 :], sign
    return column, 0


def byte_planes(bits: NDArray[np.int32]) -> bytes:
    """Along a smooth curve the bit patterns' second differences are small.

    With their sign moved to the lowest bit and their bytes grouped by significance, there are long runs of zeros.
    """
    steps = bits.copy()
    for _ in range(2):
        steps[1:] = steps[1:] - steps[:-1]
    return ((steps << 1) ^ (steps >> 31)).astype("<i4", copy=False).view(np.uint8).reshape(-1, 4).T.tobytes()


def encoded(column: Column) -> str:
    """Its length, its mirror sign and its numbers, with nothing lost."""
    kept, sign = without_mirror_image(column)
    return f"{column.size} {sign} {base64.b64encode(byte_planes(kept.view(np.int32))).decode()}"
