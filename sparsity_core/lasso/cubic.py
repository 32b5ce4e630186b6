"""The true curve, the features, and a linear model in them."""

from dataclasses import dataclass

import numpy as np

from sparsity_core.model.results import Result
from sparsity_core.numerics.arrays import Array, frozen

_ORDERS = range(1, 11)
FEATURE_NAMES = (
    *("x" + power for power in ("", *"²³⁴⁵⁶⁷⁸⁹", "¹⁰")),
    *(f"sin {2 * order}πx" for order in _ORDERS),
)
TRUE_COEFFICIENTS = frozen([0.2, 0.3, 0.4] + [0.0] * 17)


def true_curve(x: Array) -> Array:
    linear, square, cube = TRUE_COEFFICIENTS[:3]
    return np.asarray(linear * x + square * x**2 + cube * x**3)


def features(x: Array) -> Array:
    """One row for each x: ten powers, then ten sines."""
    return np.column_stack([x**i for i in _ORDERS] + [np.sin(2 * np.pi * x * i) for i in _ORDERS])


GRID = frozen(np.linspace(-1, 1, 200))
GRID_FEATURES = frozen(features(GRID))
GRID_TRUTH = frozen(true_curve(GRID))


@dataclass(frozen=True, eq=False, repr=False)
class LinearModel(Result):
    """The model y = intercept + coefficients·features(x). The intercept is never penalised."""

    intercept: float
    coefficients: Array

    @property
    def curve(self) -> Array:
        """The prediction on `GRID`."""
        return frozen(self.intercept + GRID_FEATURES @ self.coefficients)

    @property
    def error(self) -> float:
        """The root-mean-square distance from the true curve on `GRID`."""
        return float(np.sqrt(np.mean((self.curve - GRID_TRUTH) ** 2)))

    @property
    def spurious(self) -> Array:
        """Which coefficients are not zero although the true ones are."""
        return frozen((self.coefficients != 0) & (TRUE_COEFFICIENTS == 0))

    @property
    def spurious_count(self) -> int:
        return int(self.spurious.sum())
