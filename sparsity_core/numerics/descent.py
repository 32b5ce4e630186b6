"""The minimum of Σ loss(y, b + X·w) + λ(a|w|₁ + (1 − a)|w|²/2), for the squared and the logistic loss.

Each Newton step is a weighted least-squares fit, which scikit-learn solves on a working set of the inputs. Its own
logistic solvers would not do: liblinear penalises b and copies X four times over, and saga is slow.

A penalty that bends has P′(w) = λ·slope(α|w|/λ). Each step then takes the Lasso that touches it at the last weights,
which lies above it, and so descends to a local minimum: the local linear approximation of Zou and Li (2008).
"""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from sparsity_core.errors import ConvergenceError
from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.convergence_warnings import without_convergence_warnings

MOST_STEPS = 200
# On the conditions for a minimum, as shares of λ: where the steps end, and what is accepted once they stall.
AIM, TOLERANCE = 1e-7, 1e-3
BENT_AIM = 1e-4  # Reweighting gains digits at a steady rate, where Newton's method doubles them.
# A weak penalty is approached in stages that each start from the last, and are solved to this share of their own λ.
STAGE_RATIO, STAGE_AIM = 4, 0.3
FEWEST_NEW_INPUTS = 50
MOST_SWEEPS, MOST_REWEIGHTINGS = 1000, 30
LARGEST_GRAM_MATRIX = 2500

Slope = Callable[[Array], Array]


class Estimate(NamedTuple):
    weights: Array
    intercept: float = 0.0


class Loss(NamedTuple):
    """Functions of the outcomes and their predictions."""

    total: Callable[[Array, Array], float]
    derivatives: Callable[[Array, Array], tuple[Array, Array]]
    """The residual, which is minus the first derivative in the prediction, and the second derivative."""


def _logistic_derivatives(y: Array, predictions: Array) -> tuple[Array, Array]:
    error_chance = expit(-y * predictions)
    # A step's response is residual/curvature, which these floors keep within bounds for an example that is far off.
    return y * error_chance, np.maximum(error_chance * np.maximum(1 - error_chance, 1e-3), 1e-100)


SQUARED = Loss(lambda y, guess: (y - guess) @ (y - guess) / 2, lambda y, guess: (y - guess, np.ones_like(y)))
LOGISTIC = Loss(lambda y, guess: np.logaddexp(0, -y * guess).sum(), _logistic_derivatives)


def _least_squares(
    block: Array, response: Array, start: Array, penalty: float, l1_ratio: float, aim: float, slopes: Slope
) -> Array:
    """Each weight's penalty is scaled by its slope, and the fit is repeated until the slopes stand still."""
    from sklearn.linear_model import enet_path, ridge_regression

    rows, columns = block.shape
    if l1_ratio == 0:
        return np.asarray(ridge_regression(block, response, penalty, solver="sparse_cg", tol=1e-13, check_input=False))
    gram = block.T @ block if columns <= min(LARGEST_GRAM_MATRIX, 2 * rows) else None
    weights, tightening = start, 1.0
    for _ in range(MOST_REWEIGHTINGS):
        # A column is stretched to lower its penalty. A slope of 0 is raised by no more than the fit may miss.
        scale, last = np.maximum(slopes(weights), aim), weights
        # It stops at a duality gap of tol·|response|², and missing the conditions by aim·λ leaves one of aim·λ·|w|₁.
        gap = aim * penalty * np.abs(last).sum()
        with without_convergence_warnings():
            _, path, _ = enet_path(
                block / scale if gram is None and scale.min() < 1 else block,  # A Gram matrix takes its place.
                response,
                l1_ratio=l1_ratio,
                alphas=np.array([penalty / rows]),
                precompute=False if gram is None else gram / np.outer(scale, scale),
                Xy=None if gram is None else response @ block / scale,
                coef_init=scale * last,
                check_input=False,
                max_iter=MOST_SWEEPS,
                tol=tightening * (min(gap / (response @ response), 1e-3) or 1e-3),
            )
        weights = path[:, 0] / scale
        if (path[:, 0] == scale * last).all() and tightening > 1e-7:
            # With one weight in use, or none, the gap is of second order in the miss, and the start may pass as it is.
            tightening *= 1e-4
        elif np.abs(slopes(weights) - scale).max() <= 2 * aim:
            break
    return np.asarray(weights)


class Descent:
    """A fit on its way to the minimum. X is only read, and may be in single precision.

    The columns of `unpenalised` are orthogonal, with a mean square of 1. An intercept is the first of them.
    """

    def __init__(
        self, X: Array, y: Array, loss: Loss, l1_ratio: float, unpenalised: Array, slope: Slope = np.ones_like
    ) -> None:
        self._slope = slope
        self._X, self._y, self._loss, self._l1_ratio, self._unpenalised = X, y, loss, l1_ratio, unpenalised
        self.weights, self.intercept, self.predictions = np.zeros(X.shape[1]), 0.0, np.zeros(len(y))
        self._differentiate()

    def _differentiate(self) -> None:
        self.residual, self.curvature = self._loss.derivatives(self._y, self.predictions)
        self.correlations = np.asarray(self.residual.astype(self._X.dtype) @ self._X, dtype=float)

    def _slopes(self, weights: Array, penalty: float) -> Array:
        return self._slope(len(self._y) / len(self.weights) * np.abs(weights) / penalty)

    def _excess(self, penalty: float) -> Array:
        """For every input, by what share of λ its correlation with the residual misses the condition for a minimum."""
        mix, weights = self._l1_ratio, self.weights
        gradient = (1 - mix) * weights + mix * self._slopes(weights, penalty) * np.sign(weights)
        return np.asarray(np.abs(self.correlations / penalty - gradient) - mix * (weights == 0))

    def miss(self, penalty: float) -> float:
        imbalance = np.abs(self.residual @ self._unpenalised).max(initial=0) / math.sqrt(len(self.weights)) / penalty
        return float(max(self._excess(penalty).max(), imbalance))

    def _working_set(self, penalty: float) -> Array:
        """The inputs in use, and as many again of those most correlated with the residual."""
        chosen = (self.weights != 0) | (self._l1_ratio == 0)
        candidates = np.argsort(np.where(chosen, np.inf, -np.abs(self.correlations)), kind="stable")
        candidates = candidates[: max(FEWEST_NEW_INPUTS, int(chosen.sum()))]
        chosen[candidates[np.abs(self.correlations[candidates]) >= 0.8 * self._l1_ratio * penalty]] = True
        chosen[candidates[0]] = True  # A fit needs an input, even if only the intercept has to move.
        return np.flatnonzero(chosen)

    def _newton_step(self, penalty: float, aim: float) -> tuple[Array, float, Array]:
        """The changes in the weights, the intercept and the predictions. The unpenalised columns are projected out."""
        inputs, root = self._working_set(penalty), np.sqrt(self.curvature)
        block = np.empty((len(root), len(inputs)), order="F")
        for first in range(0, len(inputs), 64):  # All at once would make a second copy.
            block[:, first : first + 64] = self._X[:, inputs[first : first + 64]]
        block *= root[:, None]
        basis, triangle = np.linalg.qr(self._unpenalised * root[:, None])
        means, shift = basis.T @ block, basis.T @ (self.residual / root)
        for first in range(0, len(inputs), 64):
            block[:, first : first + 64] -= basis @ means[:, first : first + 64]
        start, step = self.weights[inputs], np.zeros_like(self.weights)
        response = block @ start + self.residual / root - basis @ shift
        slopes = partial(self._slopes, penalty=penalty)
        step[inputs] = change = _least_squares(block, response, start, penalty, self._l1_ratio, aim, slopes) - start
        intercept = np.linalg.solve(triangle, shift - means @ change)[:1].sum()
        return step, float(intercept), (basis @ shift + block @ change) / root

    def _objective(self, weights: Array, predictions: Array, penalty: float) -> float:
        cost = self._l1_ratio * np.abs(weights).sum() + (1 - self._l1_ratio) * weights @ weights / 2
        return float(self._loss.total(self._y, predictions) + penalty * cost)

    def descend(self, penalty: float, aim: float) -> None:
        for _ in range(MOST_STEPS):
            if (miss := self.miss(penalty)) <= aim:
                return
            step, shift, change = self._newton_step(penalty, max(aim, min(miss, 1) / 10) / 10)
            bar = self._objective(self.weights, self.predictions, penalty) * (1 + 1e-14)
            for share in 0.5 ** np.arange(30):
                weights, predictions = self.weights + share * step, self.predictions + share * change
                # Reweighting only ever descends, so a bent penalty needs no search.
                if self._slope is not np.ones_like or self._objective(weights, predictions, penalty) <= bar:
                    break
            else:
                return
            self.weights, self.intercept, self.predictions = weights, self.intercept + share * shift, predictions
            self._differentiate()


def penalised_path(
    X: Array,
    y: Array,
    loss: Loss,
    penalties: Iterable[float],
    l1_ratio: float = 1,
    intercept: bool = False,
    aim: float = AIM,
    slope: Slope = np.ones_like,
) -> Iterator[Estimate]:
    """Each fit starts from the last. The conditions for a minimum are checked on every input."""
    descent = Descent(X, y, loss, l1_ratio, np.ones((len(y), int(intercept))), slope)
    stage = float(np.abs(descent.correlations).max()) if l1_ratio else 0
    for penalty in penalties:
        while (stage := stage / STAGE_RATIO) > 2 * penalty:
            descent.descend(stage, STAGE_AIM)
        descent.descend(penalty, max(aim, 100 * float(np.finfo(X.dtype).eps)))
        if not descent.miss(penalty) <= TOLERANCE:
            raise ConvergenceError(f"the penalised fit did not reach its minimum in {MOST_STEPS} steps")
        yield Estimate(descent.weights, descent.intercept)
        stage = penalty if l1_ratio else 0


def penalised_fit(
    X: Array, y: Array, loss: Loss, penalty: float, l1_ratio: float = 1, intercept: bool = False
) -> Estimate:
    """A strong penalty leaves the weights zero, and so do labels that an intercept can fit alone."""
    if intercept and loss is LOGISTIC and np.ptp(y) == 0:
        return Estimate(np.zeros(X.shape[1]), y[0] * math.inf)
    return next(penalised_path(X, y, loss, [penalty], l1_ratio, intercept))
