"""Where the inputs of the examples come from: a random law, or the rows of a user's own matrix."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from sparsity_core.analysis.discovery import as_table, numbers
from sparsity_core.model.arguments import choice, shown
from sparsity_core.numerics.arrays import Array

PATTERNS: dict[str, Callable[[np.random.Generator, tuple[int, int]], Array]] = {
    "gaussian": lambda random, shape: random.standard_normal(shape),
    "binary": lambda random, shape: np.where(random.integers(2, size=shape, dtype=bool), 1.0, -1.0),
}
ROUNDING_STEPS = 45


@dataclass(frozen=True, eq=False, repr=False)
class Matrix:
    """A row for each sample and a column for each input. Every column has mean 0 and variance 1."""

    values: Array

    def __repr__(self) -> str:
        """The checksum tells the tables of two matrices apart."""
        rows, columns = self.values.shape
        return f"matrix {rows}x{columns} {zlib.crc32(self.values.data):08x}"


def _rounding(dtype: Any) -> float:
    """The spread, over a column's largest size, that arithmetic in its type can leave on a constant."""
    stored = getattr(dtype, "numpy_dtype", getattr(dtype, "subtype", dtype))  # Nullable and sparse types wrap one.
    return min(ROUNDING_STEPS * float(np.finfo(stored if stored.kind == "f" else float).eps), 0.01)


def _standardised(table: Any) -> Matrix:
    frame = as_table("patterns", table).infer_objects()
    if min(frame.shape) < 2:
        kinds = ", ".join(map(repr, PATTERNS))
        raise ValueError(f"patterns must be {kinds} or a matrix of at least 2 rows and 2 columns, got {shown(table)}")
    values = np.array(numbers("patterns", frame), order="C")
    largest = np.abs(values).max(axis=0)
    values /= np.where(largest > 0, largest, 1)  # So that no square overflows or underflows.
    constant = np.ptp(values, axis=0) < [_rounding(dtype) for dtype in frame.dtypes]
    if constant.any():
        names = shown(list(frame.columns[constant]))
        raise ValueError(f"patterns has constant columns, which cannot be standardised: drop {names}")
    values -= values.mean(axis=0)
    values /= values.std(axis=0)
    return Matrix(values)


def checked_patterns(patterns: object) -> str | Matrix:
    if isinstance(patterns, str):
        return choice("patterns", patterns, {kind: kind for kind in PATTERNS})
    return _standardised(patterns)
