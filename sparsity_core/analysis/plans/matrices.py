"""Tables of measurements, as people bring them."""

import numpy as np
from numpy.typing import ArrayLike

from sparsity_core.numerics.arrays import Array

_FEWEST_ROWS = 4


def standardised(name: str, table: ArrayLike) -> Array:
    """A copy whose columns have mean 0 and variance 1. A constant column becomes 0."""
    from sklearn.preprocessing import StandardScaler
    from sklearn.utils import check_array

    try:
        values = check_array(table, dtype=float, copy=True, ensure_all_finite=False, ensure_min_samples=_FEWEST_ROWS)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers, with a row for each sample: {error}") from None
    if not np.isfinite(values).all():
        row, column = np.argwhere(~np.isfinite(values))[0]
        raise ValueError(f"{name} has a missing or infinite value in row {row}, column {column}: fill it in or drop it")
    if not np.ptp(values, axis=0).any():
        raise ValueError(f"{name} is the same for every sample")
    return np.asarray(StandardScaler(copy=False).fit_transform(values))
