"""Inputs, outcomes and covariates as people bring them, checked and turned into numbers."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.linalg import orth

from sparsity_core.model.arguments import shown
from sparsity_core.numerics.arrays import Array

from .structure import blocks

if TYPE_CHECKING:
    import pandas as pd

_FEWEST_SAMPLES = 10


class Inputs(NamedTuple):
    columns: Array
    """The distinct inputs that vary, centred and of length 1."""
    places: Array
    """For each input, its place among those, or −1 if it is constant."""
    signs: Array
    """−1 for a copy that runs against its original."""


def _refuse(name: str, table: "pd.DataFrame", faulty: Any) -> None:
    if (faulty := np.asarray(faulty)).any():
        row, column = np.unravel_index(faulty.argmax(), faulty.shape)
        where = f"in column {shown(table.columns[column])}, row {shown(table.index[row])}"
        if table.iloc[[row], column].isna().item():
            raise ValueError(f"{name} has a missing or masked value {where}: fill it in, or drop that column or row")
        raise ValueError(f"{name} has {shown(table.iat[row, column])} where a finite number must be, {where}")


def as_table(name: str, values: Any) -> "pd.DataFrame":
    """With no copy of an array. Masked values become missing ones."""
    import pandas as pd

    if hasattr(values, "toarray"):
        raise TypeError(f"{name} must be dense, since standardising fills in the zeros: pass {name}.toarray()")
    try:
        return pd.DataFrame(values, copy=np.ma.is_masked(values))
    except (TypeError, ValueError):
        raise TypeError(f"{name} must be a table with a row for each sample, got {shown(values)}") from None


def numbers(name: str, table: "pd.DataFrame") -> Array:
    import pandas as pd

    read = table.copy(deep=False)
    for place in np.flatnonzero([dtype.kind not in "biuf" for dtype in table.dtypes]):
        read.isetitem(place, pd.to_numeric(table.iloc[:, place].astype(str), errors="coerce"))
    values = read.to_numpy(dtype=float, na_value=np.nan)
    _refuse(name, table, ~np.isfinite(values))
    return np.asarray(values)


def checked_inputs(name: str, table: "pd.DataFrame") -> Inputs:
    rows, count = table.shape
    if rows < _FEWEST_SAMPLES or not count:
        raise ValueError(f"{name} needs a row for each of at least {_FEWEST_SAMPLES} samples, but is {rows} × {count}")
    columns, probes = np.empty((rows, count), np.float32, order="F"), np.random.default_rng(0).normal(size=(2, rows))
    marks = np.empty((2, count))
    for part in blocks(columns):
        block = numbers(name, table.iloc[:, part])
        block = block / np.maximum(np.abs(block).max(axis=0), 1e-300)  # So that no square overflows or underflows.
        block -= block.mean(axis=0)
        block /= np.where(np.ptp(block, axis=0) > 1e-13, np.linalg.norm(block, axis=0), np.inf)
        columns[:, part], marks[:, part] = block, probes @ block
    # Copies of a column, in any units, have the same random projections but for their sign.
    _, first, copied = np.unique(np.abs(marks).round(7), axis=1, return_index=True, return_inverse=True)
    originals = first[copied.ravel()]
    distinct = np.unique(originals[marks.any(axis=0)])
    if not distinct.size:
        raise ValueError(f"{name} is the same for every sample")
    places = np.where(marks.any(axis=0), np.searchsorted(distinct, originals), -1)
    return Inputs(np.asfortranarray(columns[:, distinct]), places, np.sign(marks[0] * marks[0, originals]))


def aligned(name: str, values: Any, inputs: "pd.DataFrame", labels: "pd.Index | None") -> "pd.DataFrame":
    """With the rows of X: by their labels if both sides have some, and otherwise by position."""
    import pandas as pd

    table = as_table(name, values)
    parts = values.values() if isinstance(values, dict) else [values]
    has_labels = any(isinstance(part, pd.Series | pd.DataFrame) for part in parts)
    if labels is not None and has_labels and not table.index.equals(labels):
        unknown = labels[~labels.isin(table.index)]
        if len(unknown) and labels.dtype.kind == "O" and inputs.columns.isin(table.index).all():
            raise ValueError(f"X has the samples of {name} in its columns, and needs them in its rows: pass X.T")
        if len(unknown) or (labels.dtype.kind in "iu" and len(table) != len(labels)):
            fault = f"has no row named {shown(unknown[0])}" if len(unknown) else f"has {len(table):,} rows"
            raise ValueError(
                f"{name} {fault}, so it cannot be matched to the {len(labels):,} samples of X: "
                f"its rows start with {shown(list(table.index[:3]))}. Give the samples the same names in both"
            )
        if len(twice := table.index[table.index.duplicated()].append(labels[labels.duplicated()])):
            raise ValueError(f"two samples are named {shown(twice[0])}, so {name} cannot be matched to X")
        table = table.loc[labels]
    if len(table) != len(inputs):
        turned = ": pass X.T, with the samples in rows" if len(table) == inputs.shape[1] else ""
        raise ValueError(f"{name} has {len(table):,} rows, but X has {len(inputs):,}, one for each sample{turned}")
    return table


def _coded(name: str, table: "pd.DataFrame") -> tuple[Array, str]:
    """One column as numbers, or as an indicator of each of its labels, in their order. And a list of those labels."""
    import pandas as pd

    column = table.iloc[:, 0]
    _refuse(name, table, table.isna())
    if column.dtype != "category":
        if column.dtype.kind in "biuf" or pd.to_numeric(column.astype(str), errors="coerce").notna().mean() > 0.8:
            return numbers(name, table), ""
        column = column.astype(str).str.strip().str.normalize("NFKC").astype("category")
    counts = (column := column.cat.remove_unused_categories()).value_counts(sort=False)
    labels = ", ".join(f"{shown(label)} ({count:,})" for label, count in counts.head(6).items())
    described = f"{len(counts):,} labels in column {shown(column.name)}: {labels}"
    if len(counts) > len(column) / 2:
        raise ValueError(f"{name} has {described}. So many cannot be categories: give numbers, or leave it out")
    if counts.index.astype(str).str.lower().has_duplicates:
        raise ValueError(f"{name} has {described}. Some differ only in their capitals: spell each in one way")
    return pd.get_dummies(column).to_numpy(dtype=float), described


def checked_outcome(table: "pd.DataFrame") -> Array:
    """Of two labels, the one that sorts last counts as 1."""
    if table.shape[1] != 1:
        raise ValueError(f"y must be one column, but has {table.shape[1]:,}")
    values, labels = _coded("y", table)
    if values.shape[1] > 2:
        raise ValueError(f"y must hold numbers or two labels, but has {labels}")
    if np.ptp(values[:, -1]) == 0:
        raise ValueError("y is the same for every sample")
    return values[:, -1]


def covariate_basis(table: "pd.DataFrame") -> Array:
    """Orthonormal columns that span a constant and the covariates."""
    coded = [_coded("covariates", table.iloc[:, [place]])[0] for place in range(table.shape[1])]
    centred = [part - part.mean(axis=0) for part in coded if np.ptp(part, axis=0).any()]
    basis = orth(np.hstack([np.ones((len(table), 1)), *(part / np.abs(part).max(axis=0) for part in centred)]), 1e-9)
    if basis.shape[1] > len(table) / 2:
        raise ValueError(f"covariates take up {basis.shape[1]:,} of the {len(table):,} samples: leave some out")
    return np.asarray(basis)
