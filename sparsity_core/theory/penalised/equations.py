"""The saddle-point equations of any loss with any law of the weights, and their derivatives.

    s = R̂/√Q̂        τ = λ/√Q̂        c = √Q̂/K        τ₁ = aτ        δ = (1 − a)τc        V = d·cτ/λ

The unknowns are the logarithms of (s/fidelity, τ, c), and then those of the loss's own. The first, the drive, stays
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
    """Newton's."""
    drift: Array
    """How the unknowns move with log λ."""
    gain: Array
    """Positive if a stronger penalty would be better."""


@dataclass(frozen=True)
class Equations:
    teacher: Teacher
    loss: Loss
    weights: Weights
    l1_ratio: float

    def shrinking(self, unknowns: Array) -> Shrinking:
        drive, threshold, scale = np.exp(np.moveaxis(unknowns[..., :3], -1, 0))
        return Shrinking(self.loss.fidelity * drive, self.l1_ratio * threshold, (1 - self.l1_ratio) * threshold * scale)

    def student(self, unknowns: Array, order: int) -> Student:
        return Student(*(values[0] for values in self.weights.student(self.shrinking(unknowns[None]), order)))

    def merit(self, unknowns: Array, order: int) -> Array:
        return self.loss.stance(self.student(unknowns, order), np.exp(unknowns[:, 0])).merit

    @staticmethod
    def implied(values: Array, alphas: Array, log_penalty: Array) -> Array:
        """The first three unknowns that these values of the loss's averages call for."""
        root = np.log(alphas) / 2
        return np.asarray(np.stack([root, log_penalty - root, -root], axis=1) + values[..., :3] @ _POWERS[:3, :3].T)

    def linearised(self, unknowns: Array, alphas: Array, log_penalty: Array, order: int) -> Linearised:
        (count, size), (_, log_threshold, log_scale) = unknowns.shape, unknowns.T[:3]
        # The weights feel c only through δ. Central differences are for laws that can afford them.
        felt, sides = 2 if self.l1_ratio == 1 else 3, [1] if self.weights.is_costly else [1, -1]
        nudges = np.concatenate([np.zeros((1, size)), *(side * _NUDGE * np.eye(felt, size) for side in sides)])
        nudged = unknowns + nudges[:, None]
        student = self.weights.student(self.shrinking(nudged), order)
        log_size, cotangent, merit = self.loss.stance(student, np.exp(nudged[..., 0]))
        table = np.array([log_size, np.log(student.freedom), cotangent, merit])
        behind = table[:, :1] if self.weights.is_costly else table[:, 1 + felt :]
        rates = (table[:, 1 : 1 + felt] - behind).transpose(2, 0, 1) / (len(sides) * _NUDGE)
        # The derivatives of what the loss is given: the log size, log V, cot θ and its own unknowns.
        inner = np.tile(np.diag([0.0, 0, 0, 1])[:size, :size], (count, 1, 1))
        inner[:, :3, :felt] = rates[:, :3]
        inner[:, :2, :3] += [[0, 0, 1], [0, 1, 1]]
        length, reaction = np.exp(table[:2, 0] + [log_scale, log_scale + log_threshold - log_penalty])
        values, slopes = self.loss.averages(length, reaction, cotangent[0], unknowns[:, 3:], order)
        mismatch = np.hstack([self.implied(values, alphas, log_penalty) - unknowns[:, :3], values[:, 3:]])
        outer = _POWERS[:size, :size] @ slopes
        by_penalty = np.eye(size)[1] - outer[:, :, 1]
        jacobian = np.diag([1.0, 1, 1, 0])[:size, :size] - outer @ inner
        # A guess that has strayed may give a singular matrix, which must not stop the other α.
        jacobian[~(abs(np.linalg.det(jacobian)) > 0)] = np.nan
        step, drift = np.moveaxis(np.linalg.solve(jacobian, np.stack([mismatch, by_penalty], axis=-1)), -1, 0)
        gain = self.loss.urge(np.vecdot(rates[:, 3], drift[:, :felt]), Student(*(values[0] for values in student)))
        return Linearised(
            abs(mismatch).max(axis=1), step, drift, np.where(student.n_eff[0] < self.weights.fewest, -1, gain)
        )
