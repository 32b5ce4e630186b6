"""The minimiser of mean((y − w₀ − w·φ)²) + λ‖w‖₁ for every λ. It is linear in λ between knots."""

import math
from dataclasses import dataclass

import numpy as np

from sparsity_core.model.arguments import Range
from sparsity_core.model.results import Result
from sparsity_core.numerics.arrays import Array, frozen
from sparsity_core.numerics.convergence_warnings import without_convergence_warnings

from .cubic import LinearModel

PENALTY = Range("penalty", 0, math.inf)

# `lars_path` stops at an absolute alpha of 1.2e-7, well short of least squares. Scaling y so that the
# path starts at this alpha moves the stop down to `_NEGLIGIBLE` times the largest penalty.
_NEGLIGIBLE = 1e-12
_FIRST_ALPHA = float(np.finfo(np.float32).eps) / _NEGLIGIBLE
# The optimality conditions must hold to this share of the largest penalty.
_TOLERANCE = 1e-9
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False, repr=False)
class LassoPath(Result):
    """Knots by rising penalty, with one row of coefficients each. The last row is all zero.

    The first penalty is 0 unless rounding stopped the path early. With too few samples to fix all the
    coefficients, the fit at 0 is the limit λ → 0: the exact fit of least ‖w‖₁.
    """

    penalties: Array
    coefficients: Array
    intercepts: Array

    def at(self, penalty: float) -> LinearModel:
        """The fit at any penalty, between the knots.

        Args:
            penalty: λ, which is twice the alpha of scikit-learn's `Lasso`.

        Returns:
            The `LinearModel` there, or at the first knot if the path stopped before reaching it.

        Example:
            >>> import sparsity_core as sc
            >>> sc.lasso.cubic_example().path.at(10).spurious_count
            0
        """
        position = float(np.interp(PENALTY.number(penalty), self.penalties, np.arange(len(self.penalties))))
        knots = [math.floor(position), math.ceil(position)]
        shares = np.array([1 - position % 1, position % 1])
        return LinearModel(float(shares @ self.intercepts[knots]), frozen(shares @ self.coefficients[knots] + 0.0))

    def sampled(self, penalties: Array) -> tuple[Array, Array]:
        """The knots and those `penalties` that the path reaches, with a row of coefficients for each."""
        merged = np.union1d(self.penalties, penalties[penalties >= self.penalties[0]])
        columns = [np.interp(merged, self.penalties, column) for column in self.coefficients.T]
        return frozen(merged), frozen(np.column_stack(columns))


def lasso_path(design: Array, y: Array) -> LassoPath:
    from sklearn.linear_model import lars_path

    centered, response = design - design.mean(axis=0), y - y.mean()
    scale = _FIRST_ALPHA * len(y) / np.abs(response @ centered).max()
    with without_convergence_warnings():
        alphas, _, columns = lars_path(centered, scale * response, method="lasso")
    penalties, coefficients = 2 * alphas / scale, columns.T / scale
    penalties[penalties <= _NEGLIGIBLE * penalties[0]] = 0
    # A coefficient that leaves the model is left at rounding error, not at zero.
    coefficients[1:][np.abs(coefficients[1:]) < _ROUNDING * np.abs(coefficients[:-1])] = 0
    if penalties[-1] == 0:  # Likewise those that an exact fit does not need.
        coefficients[-1, np.abs(coefficients[-1]) < _ROUNDING * np.abs(coefficients[-1]).max()] = 0

    sound = _optimal_segments(centered, response, penalties, coefficients)
    last = len(sound) if sound.all() else int(sound.argmin())
    penalties, coefficients = penalties[last::-1], coefficients[last::-1]
    intercepts = y.mean() - coefficients @ design.mean(axis=0)
    return LassoPath(frozen(penalties), frozen(coefficients), frozen(intercepts))


def _optimal_segments(design: Array, y: Array, penalties: Array, coefficients: Array) -> Array:
    """Whether the optimality conditions hold all the way from each knot to the next.

    The pull −∇(mean squared error) is λ·sign(w) where w ≠ 0, and at most λ in size elsewhere. Both are
    linear in λ along a segment, so it is enough to check its two ends with the signs of its inside.
    """
    pulls = 2 * (y - coefficients @ design.T) @ design / len(y)
    signs = np.sign(coefficients[:-1] + coefficients[1:])
    sound = (np.diff(penalties) < 0) & (coefficients[:-1] * coefficients[1:] >= 0).all(axis=1)
    for end in (slice(None, -1), slice(1, None)):
        pull, penalty = pulls[end], penalties[end, None]
        violation = np.where(signs, np.abs(pull - penalty * signs), np.abs(pull) - penalty)
        sound &= violation.max(axis=1) <= _TOLERANCE * penalties[0]
    return np.asarray(sound)
