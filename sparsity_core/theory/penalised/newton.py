"""Newton's method for the equations at a given penalty."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from sparsity_core.model.saddles import GROUP_TOLERANCE
from sparsity_core.numerics.arrays import Array

from .equations import TRUSTED_STEP, Equations, Linearised

LONGEST_STEP = 1.0
_MAX_STEPS = 30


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
    limit = 4 if equations.is_bent else LONGEST_STEP  # With no noise, its log s may have far to go.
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
        longest = np.where(back, abs(last).max(axis=1) / 2, np.minimum(1.5 * longest, limit))
        last = step * (longest / np.maximum(size, longest))[:, None]
        root.put(pending, equations.linearised(root.points[pending] + last, alphas[pending], stage.order))
    # At α = 1 the residual also fades as a student with every weight grows without end, but the steps stay long.
    root.residual[pending[abs(root.step[pending]).max(axis=1) > TRUSTED_STEP]] = math.inf
    return root


def cold(equations: Equations, alphas: Array, log_penalty: Array) -> Array:
    """From a student with no weights, whose τ is raised until noise alone keeps a weight for every other example."""
    start = equations.empty(alphas, log_penalty)
    start[:, 1] = np.maximum(start[:, 1], np.log(-ndtri(np.minimum(alphas / 4, 0.4))))
    return newton(equations, alphas, start, _ROUGH).improved
