"""The path of fits as the penalty falls, followed by arc length for many α at once."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from sparsity_core.errors import ConvergenceError
from sparsity_core.numerics.arrays import Array

from .bent import Bent
from .equations import Equations, Linearised
from .stages import CLOSE, Stage, cold, converged

_MAX_STRIDES = 400
_ORDER, _ROUGH_ERROR = 4, 1e-3
"""The cheap quadrature that serves until only points that need more precision are left, and its error."""
_DRIFT = 0.2
"""The farthest that a stride may land from the path."""
_CLOSEST = 1e-7
_GREATEST_THRESHOLD = 30.0
"""Noise this far below the threshold cannot change the stability. With less, the path would turn a sharp corner."""
_LEAST_STABILITY = 1e-4
"""Where a path is ended. That is well above the error of the quadrature there."""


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
        norm, (stability, rate) = np.linalg.norm(near.tangent, axis=1), near.stability.T
        heading, rate = -near.tangent / norm[:, None], -rate / norm
        back = -np.vecdot(near.step, heading)
        shift = near.step + back[:, None] * heading
        spare = stability + rate * back - _LEAST_STABILITY
        return cls(near.points + shift, np.linalg.norm(shift, axis=1), heading, spare, rate, near.gradient)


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
    At a fold the fit jumps to the next branch, so nothing counts until the path is back below the fold's λ.
    """
    if isinstance(equations.weights, Bent):
        equations = replace(equations, weights=replace(equations.weights, greatest_threshold=_GREATEST_THRESHOLD))
    points, distance, heading, spare, rate, gradient = here = _Foot.of(_start(equations, alphas, lowest))
    length, fold = np.full(alphas.size, 0.6), np.full(alphas.size, math.inf)
    peaks = [(np.flatnonzero(gradient >= 0), points[gradient >= 0])]
    for _ in range(_MAX_STRIDES):
        fall = np.maximum(-heading[:, -1], 1e-100)
        to_lowest, to_fold = (points[:, -1] - [lowest, fold]) / fall
        to_end = np.maximum(np.where(rate < 0, -spare / rate, np.sign(spare) * math.inf), to_fold)
        remaining = np.minimum(to_lowest, to_end)
        precision = np.maximum(np.min([to_end - to_lowest, spare, fall / 5], axis=0) / 8, _CLOSEST)
        if not (rows := np.flatnonzero(~(abs(remaining) + distance <= precision))).size:
            break
        # A stride shorter than the doubt about where it starts gives way to a correction on the spot.
        stride = (np.clip(remaining, -length, length) * (length > distance / 2))[rows]
        is_rough = (precision[rows] > 2 * _ROUGH_ERROR).any()
        order = _ORDER if is_rough else CLOSE.order
        tried = equations.linearised(points[rows] + stride[:, None] * heading[rows], alphas[rows], order, True)
        there, expected = _Foot.of(tried), spare[rows] + stride * rate[rows]
        there.distance[:] += is_rough * _ROUGH_ERROR
        is_hidden = (there.heading[:, -1] > 0) | (there.points[:, -1] > fold[rows])
        # Where the stability has begun to rise again, it must have stayed well clear of 0 on the way.
        is_clear = (there.rate < 0) | (np.minimum(there.spare, expected - spare[rows] / 2) > 0) | (to_fold[rows] > 0)
        is_sound = is_clear & (np.vecdot(there.heading, heading[rows]) > 0.5)
        surprise = abs(there.spare - expected) / np.maximum(abs(spare[rows]) / 2, 0.01)
        error = np.where(is_sound, np.max([there.distance / _DRIFT, surprise, 2 * tried.residual], axis=0), math.inf)
        wanted, is_taken = abs(stride) * np.clip(0.8 / np.sqrt(error), 0.3, 2), (error < 1) | (stride == 0)
        length[rows] = np.where((error < 0.5) | (stride == 0), np.fmax(wanted, length[rows]), wanted)
        there.gradient[is_hidden] = -1
        is_peak = is_taken & (gradient[rows] < 0) & (there.gradient >= 0)
        peaks.append((rows[is_peak], there.points[is_peak]))
        for old, new in zip(here, there, strict=True):
            old[rows[is_taken]] = new[is_taken]
        fold = np.where(heading[:, -1] > 0, np.minimum(fold, points[:, -1] - _CLOSEST), fold)
    else:
        raise ConvergenceError(f"the path of fits was lost at alpha={alphas[rows][0]:.17g} for {equations}")
    arrived = to_lowest < to_end
    points[arrived] += (to_lowest[:, None] * heading)[arrived]
    points[arrived, -1] = lowest[arrived]
    peaks.append((np.flatnonzero(gradient < 0), points[gradient < 0]))
    return Walk(points, *map(np.concatenate, zip(*peaks, strict=True)))
