"""One solution as curves over J: P(J) and precision–recall, sampled where they change."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize_scalar

from sparsity_core.model.results import Solution
from sparsity_core.numerics.arrays import Array, frozen

_SPREAD = np.linspace(-5, 5, 61)
_EVEN = np.linspace(0, 1, 80)
_NEAR_GAP = 6 * _EVEN[::3] ** 2
_MOST_POINTS = 2000
"""Peaks that would need more are finer than a screen."""


def _ends(solution: Solution, margin: float) -> float:
    """The farthest |J| within three widths of a peak, and `margin` more."""
    (centres, widths), shape = solution._couplings.peaks, solution.model.teacher.shape
    # Of normal parts, which overlap, a rare one is followed only until it is as low as the main one at three widths.
    spans = 3 if shape.is_discrete else np.sqrt(np.maximum(9 + 2 * np.log(shape.weights / shape.weights.max()), 0))
    return float((np.maximum(centres, solution.gap) + (spans + margin) * widths).max())


def reach(solution: Solution) -> float:
    """A |J| that nearly all non-zero couplings stay below."""
    return _ends(solution, 0)


def _around_peaks(solution: Solution, limit: float) -> Array:
    centres, widths = (values[:, None] for values in solution._couplings.peaks)
    points = centres + widths * _SPREAD
    if centres.size == 1:
        return np.asarray(points[0])
    # Rounding to a power of two below its width lets peaks that overlap share their points.
    steps = 2 ** np.floor(np.log2(widths / (3 if centres.size < 50 else 1)))
    points = np.round(points / steps) * steps
    points = np.unique(points[(points >= solution.gap) & (points <= limit)])
    return points[:: 1 + points.size // _MOST_POINTS]


def magnitudes(solution: Solution, limit: float) -> Array:
    """Values of |J| from the gap to `limit`, closer together around zero and around each of the teacher's peaks."""
    # P(J) jumps at the gap's edge, so a point exactly on it could fall inside when solved again with other rounding.
    gap = solution.gap * (1 + 1e-12)
    # Irrelevant couplings have a variance of at most 1, however widely the relevant ones spread.
    narrow = math.sin(math.pi * solution.generalization_error) / math.sqrt(solution.n_eff or 1)
    points = np.concatenate([gap + (limit - gap) * _EVEN, _around_peaks(solution, limit), gap + narrow * _NEAR_GAP])
    return np.unique(points[(points >= gap) & (points <= limit)])


class Densities(NamedTuple):
    """The continuous part of P(J) for J > 0. It is even in J."""

    magnitude: Array
    relevant: Array
    irrelevant: Array

    @property
    def total(self) -> Array:
        return np.asarray(self.relevant + self.irrelevant)


@lru_cache(maxsize=16)
def densities(solution: Solution, limit: float) -> Densities:
    points = magnitudes(solution, limit)
    return Densities(*map(frozen, (points, *solution._couplings.densities(points))))


class Selection(NamedTuple):
    threshold: Array
    precision: Array
    recall: Array


def selection(solution: Solution) -> Selection:
    """Precision and recall as the threshold rises, from keeping every non-zero coupling to keeping almost none."""
    thresholds = magnitudes(solution, _ends(solution, 1))
    return Selection(thresholds, *solution.precision_recall(thresholds))


def valley(solution: Solution) -> float | None:
    """The first local minimum of P(J) at J > 0, which the paper takes as the threshold, if there is one."""
    points = np.linspace(solution.gap, solution._couplings.peaks[0].max(), 2000)
    slope = np.diff(solution.density(points))
    turns = np.flatnonzero((slope[:-1] < 0) & (slope[1:] > 0))
    if not turns.size:
        return None
    bounds = points[turns[0]], points[turns[0] + 2]
    return float(minimize_scalar(solution.density, bounds=bounds, options={"xatol": 1e-9}).x)
