"""The pattern side, G_X of eq. (7).

G_X = E[L(u)], with L(u) = log(e^−β + (1 − e^−β)Φ(u)). Here u is the margin that the mean student would have
on an unseen example, in units of its thermal spread √(1 − q). It has the density 2φ(u/a)Φ(u·cot ψ/a)/a,
where a² = q/(1 − q) and cos ψ = r/√(qT).
"""

import math
from functools import cached_property

import numpy as np
from scipy.special import expit, log_ndtr, ndtr, ndtri_exp

from sparsity_core.numerics import half_line
from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.normal import PEAK
from sparsity_core.numerics.quadrature import REACH, graded_rule

_NODES = 32


class Patterns:
    """Averages over the margin, for a batch of points.

    `aligned` and `stray` are a·cos ψ and a·sin ψ. The second sets how far margins reach below zero.
    """

    def __init__(self, beta: float, aligned: Array, stray: Array) -> None:
        self._beta, self._aligned, self.stray = beta, aligned, stray
        self._log_contrast = math.log(-math.expm1(-beta))
        self._given_up = -float(ndtri_exp(-beta - math.log(2)))
        self._scale = np.hypot(aligned, stray)
        self._margins, self._rule = self._nodes()
        self._weights = self._rule * self._density(self._margins)

        self._hazard = 1 / half_line.mass(-self._margins)
        self._forces = self._hazard if math.isinf(beta) else expit(self._log_odds) * self._hazard  # L′(u)

    @cached_property
    def _log_odds(self) -> Array:
        return np.asarray(log_ndtr(self._margins) + (self._beta + self._log_contrast))

    def _density(self, margins: Array) -> Array:
        scale = self._scale[:, None]
        scores = margins / scale
        skew = ndtr(scores * (self._aligned / self.stray)[:, None])
        return np.asarray(np.exp(-(scores**2) / 2) * skew * (2 * PEAK / scale))

    def _nodes(self) -> tuple[Array, Array]:
        """Rules graded towards u = 0, and towards the margin below which an example is given up."""
        scale, given_up, deepest = self._scale, self._given_up, REACH * self.stray
        finest = np.minimum(2 * self.stray, 2)
        zero, highest = np.zeros_like(scale), REACH * scale / np.hypot(scale, 1)
        # Each stretch is a start, a direction, a length and the finest scale at the start.
        if math.isinf(self._beta):
            size = 2 * _NODES
            stretches = [(zero, 1, highest, finest), (zero, -1, deepest, finest)]
        else:
            size = _NODES + 8 * int(math.log1p(self._beta) / 2)  # The edge sharpens as β grows.
            edge, sharpness = np.minimum(given_up, deepest), np.full_like(scale, 3 / (1 + given_up))
            # When it is hot, the teacher's boundary is far narrower than the range of positive margins.
            boundary = np.minimum(deepest, highest / 2)
            stretches = [
                (boundary, 1, highest - boundary, highest),
                (zero, 1, boundary, finest),
                (zero, -1, 0.7 * edge, finest),
                (-edge, 1, 0.3 * edge, sharpness + (given_up - edge)),
                (-edge, -1, np.minimum(math.hypot(given_up, REACH), deepest) - edge, sharpness),
            ]
        starts, directions, lengths, scales = (np.array(part).T for part in zip(*stretches, strict=True))
        offsets, weights = graded_rule(lengths, scales, size)
        margins = starts[..., None] + directions[:, None] * offsets
        shape = scale.size, len(stretches) * size
        return margins.reshape(shape), weights.reshape(shape)

    def _average(self, values: Array) -> Array:
        return np.asarray((self._weights * values).sum(axis=-1))

    @property
    def squared_force(self) -> Array:
        """E[L′²] = q̂(1 − q)/α."""
        return self._average(self._forces**2)

    @property
    def boundary_force(self) -> Array:
        """The force on the examples at the teacher's boundary: r̂·√(T(1 − q))/α."""
        density = np.exp(-((self._margins / self.stray[:, None]) ** 2) / 2) / self.stray[:, None]
        return np.asarray((self._rule * density * self._forces).sum(axis=-1) / math.pi)

    @property
    def squared_response(self) -> Array:
        """E[L″²]."""
        _, excess, _ = half_line.moments(-self._margins)
        return self._average((self._forces * (excess - expit(-self._log_odds) * self._hazard)) ** 2)

    @property
    def training_error(self) -> Array:
        """−∂G_X/∂β = E[e^−β·H(u)/e^L]."""
        if math.isinf(self._beta):
            return np.zeros_like(self.stray)
        return self._average(ndtr(-self._margins) * expit(-self._log_odds)) + self._lost

    @property
    def potential(self) -> Array:
        """An example's term of the free entropy, G_X."""
        inside = self._average(np.logaddexp(-self._beta, self._log_contrast + log_ndtr(self._margins)))
        return inside if math.isinf(self._beta) else inside - self._beta * self._lost

    @property
    def _lost(self) -> Array:
        """The share of examples below the last node. They are all given up, and exert no force."""
        depth = math.hypot(self._given_up, REACH)
        offsets, weights = graded_rule(REACH * self.stray, REACH * self.stray, _NODES)
        return np.asarray((weights * self._density(-depth - offsets)).sum(axis=-1))
