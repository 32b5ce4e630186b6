"""What a plot of experiments shows: means with error bars, and one student beside its teacher."""

import numpy as np
from numpy.typing import ArrayLike

from sparsity_core.numerics.arrays import Array


def mean_and_error(values: ArrayLike) -> tuple[Array, Array]:
    """The mean and its standard error along the last axis, over the instances that have a result.

    The mean is NaN where there is no result, and the error where there are fewer than two.
    """
    values = np.asarray(values, dtype=float)
    count = np.sum(~np.isnan(values), axis=-1)
    with np.errstate(invalid="ignore"):  # 0/0 is the NaN that is wanted.
        mean = np.asarray(np.nansum(values, axis=-1) / count)
        squares = np.nansum((values - mean[..., None]) ** 2, axis=-1)
        return mean, np.sqrt(squares / (count * (count - 1)))


def coupling_classes(teacher: Array, student: Array, threshold: float = 0.0) -> dict[str, Array]:
    """A mask for each class. The student selects a coupling whose size exceeds the threshold."""
    relevant, selected = teacher != 0, np.abs(student) > threshold
    return {
        "true positive": relevant & selected,
        "false positive": ~relevant & selected,
        "false negative": relevant & ~selected,
        "true negative": ~relevant & ~selected,
    }


def coupling_histogram(student: Array, edges: Array) -> Array:
    """Heights for the non-zero couplings. The area is n_eff, as under the continuous part of P(J)."""
    return np.asarray(np.histogram(student[student != 0], edges)[0] / (len(student) * np.diff(edges)))
