"""Newton's method at a given penalty, and the path of its roots as the penalty falls."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from sparsity_core.model.saddles import GROUP_TOLERANCE
from sparsity_core.numerics.arrays import Array

from .equations import TRUSTED_STEP, Equations, Linearised

LONGEST_STEP = 1.0
_MAX_STEPS, _MAX_STRIDES = 30, 400
_DRIFT = 0.08
"""The farthest that a stride may land from the path."""
_CLOSEST = 1e-7


class Stage(NamedTuple):
    order: int
    """Of the quadrature. Most steps can make do with a cheap one."""
    residual: float
    step: float
    """The stage ends when the residual and Newton's step are both within these."""

    def is_reached(self, root: Linearised) -> Array:
        return root.residual <= 10 * self.residual


_ROUGH, CLOSE, EXACT = Stage(4, 3e-2, math.inf), Stage(8, 1e-5, 1e-4), Stage(12, 1e-10, 1e-8)


def newton(equations: Equations, alphas: Array, start: Array, stage: Stage) -> Linearised:
    """With steps of limited length. The residual shows where it has failed."""
    root, before = equations.linearised(start, alphas, stage.order), np.full(alphas.size, math.inf)
    pending, longest, last = np.arange(alphas.size), np.full(alphas.size, LONGEST_STEP), np.zeros_like(start)
    for _ in range(_MAX_STEPS):
        residual, step = root.residual[pending], root.step[pending]
        size = abs(step).max(axis=1)
        left = ((residual > stage.residual) | (size > stage.step)) & np.isfinite(size)
        if equations.weights.is_costly:  # Its residual may stop falling sooner, at the level of its rounding.
            left &= (np.maximum(residual, size) > GROUP_TOLERANCE) | (residual < before / 2)
        pending, longest, last, step, size, before = (x[left] for x in (pending, longest, last, step, size, residual))
        if not pending.size:
            break
        # A step back along the last one shows that it went too far.
        back = np.vecdot(step, last) < -0.5 * np.vecdot(last, last)
        longest = np.where(back, abs(last).max(axis=1) / 2, np.minimum(1.5 * longest, LONGEST_STEP))
        last = step * (longest / np.maximum(size, longest))[:, None]
        root.put(pending, equations.linearised(root.points[pending] + last, alphas[pending], stage.order))
    # At α = 1 the residual also fades as a student with every weight grows without end, but the steps stay long.
    root.residual[pending[abs(root.step[pending]).max(axis=1) > TRUSTED_STEP]] = math.inf
    return root


def _cold(equations: Equations, alphas: Array, log_penalty: Array) -> Array:
    """From a student with no weights, whose τ is raised until noise alone keeps a weight for every other example."""
    start = equations.empty(alphas, log_penalty)
    start[:, 1] = np.maximum(start[:, 1], np.log(-ndtri(np.minimum(alphas / 4, 0.4))))
    return newton(equations, alphas, start, _ROUGH).improved


def _onto_path(near: Linearised) -> tuple[Array, Array, Array]:
    """The nearest point of the path, how far off that is, and the path's direction there as λ falls."""
    heading = -near.tangent / np.linalg.norm(near.tangent, axis=1, keepdims=True)
    shift = near.step - np.vecdot(near.step, heading)[:, None] * heading
    return near.points + shift, np.linalg.norm(shift, axis=1), heading


@np.errstate(all="ignore")
def walk(equations: Equations, alphas: Array, root: Linearised, lowest: Array) -> Array:
    """From `root` down to log λ = `lowest` by arc length. That is slow, but ends close to the root there.

    Each stride takes one evaluation, which both corrects the last stride and aims the next.
    """
    points, rows, length = root.points.copy(), np.arange(alphas.size), np.full(alphas.size, 0.5)
    for _ in range(_MAX_STRIDES):
        points[rows], distance, heading = _onto_path(root)
        remaining = (lowest[rows] - points[rows, -1]) / heading[:, -1]
        left = (abs(remaining) + distance > _DRIFT / 2) & (length > _CLOSEST)
        rows, length, remaining, heading, root = (
            rows[left],
            length[left],
            remaining[left],
            heading[left],
            root.taken(left),
        )
        if not rows.size:
            break
        stride = np.clip(remaining, -length, length)
        tried = equations.linearised(points[rows] + stride[:, None] * heading, alphas[rows], CLOSE.order)
        _, distance, turned = _onto_path(tried)
        error = np.where(np.vecdot(turned, heading) > 0.5, distance / _DRIFT, math.inf)
        root.put(error < 1, tried.taken(error < 1))
        length = np.where(error < 1, length, abs(stride)) * np.clip(0.7 / np.sqrt(error), 0.3, 2)
    points[:, -1] = lowest
    return points


def at_penalty(
    equations: Equations, alphas: Array, log_penalty: Array, start: Array | None = None, stage: Stage = EXACT
) -> Linearised:
    if start is None:
        start = _cold(equations, alphas, log_penalty)
    root = newton(equations, alphas, np.column_stack([start[:, :-1], log_penalty]), stage)
    # With a weak penalty and nearly clean data, the equations hardly fix the student's length, and steps can stray.
    if (rows := ~stage.is_reached(root) & ~(equations.weights.is_costly & (root.residual <= GROUP_TOLERANCE))).any():
        alphas, log_penalty = alphas[rows], log_penalty[rows]
        stronger = newton(equations, alphas, _cold(equations, alphas, log_penalty + 1), CLOSE)
        for rise in range(2, 20):
            if (lost := ~CLOSE.is_reached(stronger)).any():
                start = _cold(equations, alphas[lost], log_penalty[lost] + rise)
                stronger.put(lost, newton(equations, alphas[lost], start, CLOSE))
        root.put(rows, newton(equations, alphas, walk(equations, alphas, stronger, log_penalty), stage))
    return root
