"""The loss (y − ŷ)²/2, in closed form. With E the mean square of the prediction's error,

Q̂ = α(γ² + E)/(1 + V)²        K = R̂ = α/(1 + V)

so that s = 1/c at every solution.
"""

import math
from dataclasses import dataclass

import numpy as np

from sparsity_core.model.options import PENALTY
from sparsity_core.model.teacher import Teacher
from sparsity_core.numerics.arrays import Array

from .parts import Averages, Prediction, Student

_SLIGHTEST = 1e-9
"""A prediction with less of the signal's variance than this is as good as none, so no stronger penalty is better."""


@dataclass(frozen=True)
class SquaredLoss:
    teacher: Teacher
    attenuation: float = 1.0

    @property
    def empty(self) -> tuple[Array, Array]:
        return np.log([self.teacher.sparsity + self.teacher.noise**2, 1, 1]), np.empty(0)

    def _scatter(self, student: Student) -> Array:
        """The variance of the prediction across the teacher, over that of the signal."""
        return np.asarray((student.across / student.signal) ** 2 / self.teacher.sparsity)

    def prediction(self, student: Student, drive: Array) -> Prediction:
        scatter = self._scatter(student)
        # Each form of the squared error keeps its digits where the other would cancel.
        explained = student.slope * (2 - student.slope) - scatter
        merit = -np.where(
            explained < 0.5, np.log1p(-np.minimum(explained, 0.5)), np.log(student.shortfall**2 + scatter)
        )
        return Prediction(np.log(math.sqrt(self.teacher.sparsity) * student.signal) - merit / 2, 0 * merit, merit)

    def averages(self, size: Array, reaction: Array, cotangent: Array, own: Array, order: int) -> Averages:
        variance, damping = self.teacher.noise**2 + size**2, np.log1p(reaction)
        slopes = np.zeros((size.size, 3, 3))
        slopes[:, 0, 0] = 2 * size**2 / variance
        slopes[:, :, 1] = np.outer(reaction / (1 + reaction), [-2, -1, -1])
        return Averages(np.stack([np.log(variance) - 2 * damping, -damping, -damping], axis=1), slopes)

    def measures(self, size: Array, reaction: Array, cotangent: Array, own: Array, nonzero: Array) -> dict[str, Array]:
        undefined, error = np.full_like(size, math.nan), np.where(nonzero, size**2 / self.teacher.sparsity, 1)
        return {"label_error": undefined, "training_error": undefined, "squared_error": error}

    def weakest(self) -> float:
        # The best λ is about √(αT), and α follows t. Only plans and paths have teachers so sparse that this acts.
        return min(PENALTY.low, self.teacher.sparsity)

    def rival_penalties(self, alphas: Array) -> Array:
        return np.full_like(alphas, math.nan)

    def scaled_gradient(self, gradient: Array, student: Student) -> Array:
        variance = student.slope**2 + self._scatter(student)
        return np.asarray(np.minimum(gradient / np.minimum(variance, 1), np.log(variance / _SLIGHTEST)))
