"""The path of fits as the penalty falls, followed by arc length for many α at once."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from sparsity_core.errors import ConvergenceError
from sparsity_core.numerics.arrays import Array

from .bent import Bent
from .equations import TRUSTED_STEP, Equations, Linearised
from .stages import CLOSE, Stage, cold, converged

_MAX_STRIDES, _ORDER = 400, 4
_DRIFT = 0.2
"""The farthest that a stride may land from the path."""
_SHORTEST_STRIDE, _CLOSEST = 0.01, 1e-7
_GREATEST_THRESHOLD = 30.0
"""Noise this far below the threshold cannot change the stability. With less, the path would turn a sharp corner."""
_LEAST_STABILITY = 1e-4
"""Where a path is ended. That is well above the error of the quadrature along the way."""


class Walk(NamedTuple):
    ends: Array
    """For each α, a point near the root at the lowest λ asked for, or else where the fit turns unstable."""
    rows: Array
    peaks: Array
    """Points near each local maximum of the merit on the way, and in `rows` the α of each."""


class _Foot(NamedTuple):
    """The nearest point of the path, as far as the linearised equations tell."""

    points: Array
    distance: Array
    heading: Array
    """The unit tangent, towards weaker penalties."""
    spare: Array
    """The stability above `_LEAST_STABILITY`."""
    rate: Array
    """Its derivative along the heading."""
    gradient: Array

    @classmethod
    def of(cls, near: Linearised) -> "_Foot":
        heading, (stability, rate) = -near.tangent / np.linalg.norm(near.tangent, axis=1)[:, None], near.stability.T
        shift = near.step - np.vecdot(near.step, heading)[:, None] * heading
        distance, spare = np.linalg.norm(shift, axis=1), stability + rate * shift[:, -1] - _LEAST_STABILITY
        points = near.points + shift * np.minimum(TRUSTED_STEP / distance, 1)[:, None]
        return cls(points, distance, heading, spare, rate * heading[:, -1], near.gradient)


def _start(equations: Equations, alphas: Array, lowest: Array) -> Linearised:
    """A penalty that is not convex has many local minima. Its fit is the one reached from where nothing is left."""
    if equations.is_bent:
        start, shape = equations.empty(alphas, lowest), equations.teacher.shape
        signal, deviations = np.exp(start[:, 0]), -ndtri(1e-3 * np.minimum(alphas, 1))
        threshold = signal * shape.means[-1] + deviations * np.sqrt(1 + signal**2 * shape.variances[-1])
        start[:, [1, -1]] += np.maximum(np.log(threshold) - start[:, 1], 0)[:, None]
        return converged(equations, alphas, start, Stage(_ORDER, 1e-2, 1e-2))
    # A convex fit is the same from anywhere, so any stronger penalty at which Newton's method succeeds will do.
    root = converged(equations, alphas, cold(equations, alphas, lowest + 1), CLOSE)
    for rise in range(2, 20):
        if (rows := ~CLOSE.is_reached(root)).any():
            root.put(
                rows, converged(equations, alphas[rows], cold(equations, alphas[rows], lowest[rows] + rise), CLOSE)
            )
    return root


@np.errstate(all="ignore")
def walk(equations: Equations, alphas: Array, lowest: Array) -> Walk:
    """Down to log λ = `lowest` by arc length, or as far as the fit is stable.

    Each stride takes one evaluation, which both corrects the last stride and aims the next. No stride goes past where
    the stability would come to 0 at its present rate, so near that end the strides are Newton's steps towards it.
    """
    if isinstance(equations.weights, Bent):
        equations = replace(equations, weights=replace(equations.weights, greatest_threshold=_GREATEST_THRESHOLD))
    here, length = _Foot.of(_start(equations, alphas, lowest)), np.full(alphas.size, 0.6)
    points, distance, heading, spare, rate, gradient = here
    peaks = [(np.flatnonzero(gradient >= 0), points[gradient >= 0])]
    for _ in range(_MAX_STRIDES):
        to_lowest = (lowest - points[:, -1]) / heading[:, -1]
        to_end = np.where(rate < 0, -spare / rate, np.sign(spare) * math.inf)
        remaining = np.minimum(to_lowest, to_end)
        precision = np.clip(np.minimum(to_end - to_lowest, spare) / 4, _CLOSEST, _DRIFT / 8)
        if not (rows := np.flatnonzero(~(abs(remaining) + distance <= precision))).size:
            break
        stride = np.clip(remaining, -length, length)[rows]
        tried = equations.linearised(points[rows] + stride[:, None] * heading[rows], alphas[rows], _ORDER)
        there = _Foot.of(tried)
        surprise = abs(there.spare - spare[rows] - stride * rate[rows]) / np.maximum(spare[rows] / 2, 0.02)
        is_sound = (np.vecdot(there.heading, heading[rows]) > 0.5) & ((there.spare > 0) | (there.rate < 0))
        error = np.where(is_sound, np.max([there.distance / _DRIFT, surprise, 2 * tried.residual], axis=0), math.inf)
        wanted = abs(stride) * np.clip(0.8 / np.sqrt(error), 0.3, 2)
        length[rows] = np.where(error < 0.5, np.maximum(wanted, length[rows]), np.maximum(wanted, _SHORTEST_STRIDE))
        # If even the shortest stride fails, it started off the path, and serves to get back onto it.
        is_taken = (error < 1) | ((abs(stride) <= _SHORTEST_STRIDE) & np.isfinite(there.distance))
        is_peak = is_taken & (gradient[rows] < 0) & (there.gradient >= 0)
        peaks.append((rows[is_peak], there.points[is_peak]))
        for old, new in zip(here, there, strict=True):
            old[rows[is_taken]] = new[is_taken]
    else:
        raise ConvergenceError(f"the path of fits was lost at alpha={alphas[rows][0]:.17g} for {equations}")
    arrived = to_lowest < to_end
    points[arrived] += (to_lowest[:, None] * heading)[arrived]
    points[arrived, -1] = lowest[arrived]
    peaks.append((np.flatnonzero(gradient < 0), points[gradient < 0]))
    return Walk(points, *map(np.concatenate, zip(*peaks, strict=True)))
