"""Where the inputs of the examples come from: a random law, or the rows of a user's own matrix."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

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


def _refuse_columns(names: Sequence[object], faulty: Array, fault: str, advice: str) -> None:
    if count := int(faulty.sum()):
        first = ", ".join(shown(names[place]) for place in np.flatnonzero(faulty)[:5])
        which = f"column {first}" if count == 1 else f"{count:,} columns ({first}{', ...' if count > 5 else ''})"
        raise ValueError(f"patterns has {fault} in {which}: {advice}")


def _rounding(dtype: Any) -> float:
    """The spread, over a column's largest size, that arithmetic in its type can leave on a constant."""
    stored = getattr(dtype, "numpy_dtype", getattr(dtype, "subtype", dtype))  # Nullable and sparse types wrap one.
    return min(ROUNDING_STEPS * float(np.finfo(stored if stored.kind == "f" else float).eps), 0.01)


def _standardised(table: Any) -> Matrix:
    import pandas as pd

    if hasattr(table, "toarray"):
        raise TypeError("patterns must be dense, since standardising fills in the zeros: pass patterns.toarray()")
    try:
        shape = np.shape(table)
    except ValueError:
        raise ValueError("patterns must have rows of one length") from None
    if not shape:
        raise TypeError(f"patterns must be {', '.join(map(repr, PATTERNS))} or a matrix, got {shown(table)}")
    if len(shape) != 2 or min(shape) < 2:
        raise ValueError(f"patterns must be a matrix of at least 2 rows and 2 columns, got the shape {shape}")

    frame = pd.DataFrame(table).infer_objects()
    names = list(frame.columns)
    _refuse_columns(names, frame.isna().to_numpy().any(axis=0), "missing values", "fill them in, or drop those rows")
    not_numbers = np.array([dtype.kind not in "biuf" for dtype in frame.dtypes])
    _refuse_columns(names, not_numbers, "values that are not real numbers", "convert or drop them")
    values = np.array(frame.to_numpy(dtype=float), order="C")
    _refuse_columns(names, np.isinf(values).any(axis=0), "infinite values", "replace them, or drop those rows")
    largest = np.abs(values).max(axis=0)
    values /= np.where(largest > 0, largest, 1)  # So that no square overflows or underflows.
    constant = np.ptp(values, axis=0) < [_rounding(dtype) for dtype in frame.dtypes]
    _refuse_columns(names, constant, "a constant value", "a constant column cannot be standardised, so drop it")
    values -= values.mean(axis=0)
    values /= values.std(axis=0)
    return Matrix(values)


def checked_patterns(patterns: object) -> str | Matrix:
    if isinstance(patterns, str):
        return choice("patterns", patterns, {kind: kind for kind in PATTERNS})
    return _standardised(patterns)
