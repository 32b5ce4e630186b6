"""Solving the equations at a given penalty, in stages of rising accuracy."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from sparsity_core.model.saddles import GROUP_TOLERANCE
from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.newton import newton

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


def converged(equations: Equations, alphas: Array, start: Array, stage: Stage) -> Linearised:
    """The last point that Newton's method tried from each start. Its residual shows where it has failed."""
    root = Linearised.blank(start)

    def step_at(points: Array, rows: Array) -> tuple[Array, Array]:
        here = equations.linearised(points, alphas[rows], stage.order)
        size = abs(here.step).max(axis=1)
        is_open = ((here.residual > stage.residual) | (size > stage.step)) & np.isfinite(size)
        if equations.weights.is_costly:  # Its residual may stop falling sooner, at the level of its rounding.
            is_open &= (np.maximum(here.residual, size) > GROUP_TOLERANCE) | (here.residual < root.residual[rows] / 2)
        root.put(rows, here)
        return here.step, is_open

    # A bent fit starts near its root, but with no noise its log s may still have far to go.
    newton(step_at, start, _MAX_STEPS, 4 if equations.is_bent else LONGEST_STEP)
    # At α = 1 the residual also fades as a student with every weight grows without end, but the steps stay long.
    root.residual[abs(root.step).max(axis=1) > TRUSTED_STEP] = math.inf
    return root


def cold(equations: Equations, alphas: Array, log_penalty: Array) -> Array:
    """From a student with no weights, whose τ is raised until noise alone keeps a weight for every other example."""
    start = equations.empty(alphas, log_penalty)
    start[:, 1] = np.maximum(start[:, 1], np.log(-ndtri(np.minimum(alphas / 4, 0.4))))
    return converged(equations, alphas, start, _ROUGH).improved
