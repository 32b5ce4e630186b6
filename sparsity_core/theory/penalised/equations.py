"""The saddle-point equations of any loss with any law of the weights, and their derivatives.

    s = R̂/√Q̂        τ = λ/√Q̂        c = √Q̂/K        τ₁ = aτ        δ = (1 − a)τc        V = d·cτ/λ

The unknowns are the logarithms of (s/attenuation, τ, c), and then those of the loss's own. The first, the drive, stays
finite as the outcomes lose all meaning.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sparsity_core.model.teacher import Teacher
from sparsity_core.numerics.arrays import Array

from .parts import Loss, Shrinking, Student, Weights

_NUDGE = 1e-5
_POWERS = np.array([[-0.5, 0, 1, 0], [-0.5, 0, 0, 0], [0.5, -1, 0, 0], [0, 0, 0, 1]])
"""The powers of the loss's averages in the drive, τ and c. An equation of its own passes unchanged."""


class Linearised(NamedTuple):
    """The equations around one guess for each α."""

    residual: Array
    step: Array
    """Newton's step towards the root at this λ."""
    drift: Array
    """How the unknowns move with log λ."""
    gradient: Array
    """Of the merit in log λ, so it is positive if a stronger penalty would be better."""


@dataclass(frozen=True)
class Equations:
    teacher: Teacher
    loss: Loss
    weights: Weights
    l1_ratio: float

    def shrinking(self, unknowns: Array) -> Shrinking:
        drive, threshold, scale = np.exp(np.moveaxis(unknowns[..., :3], -1, 0))
        a = self.l1_ratio
        return Shrinking(self.loss.attenuation * drive, a * threshold, (1 - a) * threshold * scale)

    def student(self, unknowns: Array, order: int) -> Student:
        return Student(*(values[0] for values in self.weights.student(self.shrinking(unknowns[None]), order)))

    def merit(self, unknowns: Array, order: int) -> Array:
        return self.loss.prediction(self.student(unknowns, order), np.exp(unknowns[:, 0])).merit

    @staticmethod
    def implied(values: Array, alphas: Array, log_penalty: Array) -> Array:
        """The first three unknowns that these values of the loss's averages call for."""
        root = np.log(alphas) / 2
        return np.asarray(np.stack([root, log_penalty - root, -root], axis=1) + values[..., :3] @ _POWERS[:3, :3].T)

    def _differences(self, unknowns: Array, order: int) -> tuple[Student, Array, Array]:
        """The student, then its log size, log d, cot θ and merit, and their derivatives in the first three unknowns.

        The derivatives are central differences, or one-sided ones for a costly law. Without a ridge the weights do
        not depend on c, so that column is 0.
        """
        varied, sides = 2 if self.l1_ratio == 1 else 3, [1] if self.weights.is_costly else [1, -1]
        axes = np.eye(varied, unknowns.shape[1])
        nudged = unknowns + _NUDGE * np.concatenate([0 * axes[:1], *(side * axes for side in sides)])[:, None]
        student = self.weights.student(self.shrinking(nudged), order)
        log_size, cotangent, merit = self.loss.prediction(student, np.exp(nudged[..., 0]))
        table, slopes = np.array([log_size, np.log(student.freedom), cotangent, merit]), np.zeros((len(unknowns), 4, 3))
        behind = table[:, :1] if self.weights.is_costly else table[:, 1 + varied :]
        slopes[..., :varied] = (table[:, 1 : 1 + varied] - behind).transpose(2, 0, 1) / (len(sides) * _NUDGE)
        return Student(*(values[0] for values in student)), table[:, 0], slopes

    def linearised(self, unknowns: Array, alphas: Array, log_penalty: Array, order: int) -> Linearised:
        """The equations are a fixed point x = F(x) of the unknowns, and F is a chain of two maps.

            x  →  y = (log size, log V, cot θ, the loss's own unknowns)      by the weights, with the Jacobian `inner`
            y  →  F, through the loss's averages and `_POWERS`              by the examples, with the Jacobian `outer`

        So Newton's step solves (I − outer·inner)·step = F − x. The same matrix, with ∂F/∂log λ on the right, gives the
        drift of the root along the path. An equation of the loss's own reads F = 0, so its row has no I.
        """
        (count, size), (_, log_threshold, log_scale) = unknowns.shape, unknowns.T[:3]
        student, (log_size, log_freedom, cotangent, _), rates = self._differences(unknowns, order)
        # The size is c times that of η, and V = d·cτ/λ. Those factors add whole numbers to the derivatives.
        length, reaction = np.exp([log_size + log_scale, log_freedom + log_scale + log_threshold - log_penalty])
        inner = np.tile(np.diag([0.0, 0, 0, 1])[:size, :size], (count, 1, 1))
        inner[:, :3, :3] = rates[:, :3] + [[0, 0, 1], [0, 1, 1], [0, 0, 0]]
        values, slopes = self.loss.averages(length, reaction, cotangent, unknowns[:, 3:], order)
        outer = _POWERS[:size, :size] @ slopes
        mismatch = np.hstack([self.implied(values, alphas, log_penalty) - unknowns[:, :3], values[:, 3:]])
        by_penalty = np.eye(size)[1] - outer[:, :, 1]  # λ multiplies τ, and divides V.
        jacobian = np.diag([1.0, 1, 1, 0])[:size, :size] - outer @ inner
        # A guess that has strayed may give a singular matrix, which must not stop the other α.
        jacobian[~(abs(np.linalg.det(jacobian)) > 0)] = np.nan
        step, drift = np.moveaxis(np.linalg.solve(jacobian, np.stack([mismatch, by_penalty], axis=-1)), -1, 0)
        gradient = self.loss.scaled_gradient(np.vecdot(rates[:, 3], drift[:, :3]), student)
        gradient[student.n_eff < self.weights.fewest] = -1
        return Linearised(abs(mismatch).max(axis=1), step, drift, gradient)
