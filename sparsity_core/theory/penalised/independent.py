"""The weights of independent inputs, η = soft(sJ⁰ + z; τ₁)/(1 + δ), in closed form."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import erf

from sparsity_core.model.parts import parts
from sparsity_core.model.saddles import FEWEST
from sparsity_core.model.teacher import Teacher
from sparsity_core.numerics.arrays import Array
from sparsity_core.theory.shrinkage import ShrunkField, Soft

from .parts import Shrinking, Student

FAINTEST = 1e-5
"""Below this s the response is linear in s, and computing it would cancel."""
_LOG_UNDERFLOW = -1000.0


@dataclass(frozen=True)
class NoCouplings(ShrunkField):
    """A student with nothing left. Its precision is the limit: that of the last couplings to go."""

    def densities(self, couplings: Array) -> tuple[Array, Array]:
        return np.zeros_like(couplings), np.zeros_like(couplings)

    def log_tails(self, thresholds: Array) -> tuple[Array, Array]:
        relevant, irrelevant = super().log_tails(np.zeros_like(thresholds))
        return relevant + _LOG_UNDERFLOW, irrelevant + _LOG_UNDERFLOW


@dataclass(frozen=True)
class Independent:
    teacher: Teacher
    fewest: ClassVar[float] = FEWEST
    is_costly: ClassVar[bool] = False

    def _clipped(self, signal: Array, threshold: Array) -> Array:
        """E[J⁰ clip(sJ⁰ + z; ±τ₁)]/(st), which is what the threshold takes from the slope."""
        shape = self.teacher.shape
        weights, scales = parts(shape, 1.0, signal, threshold)
        fields, edge = scales * signal[:, None], threshold[:, None]
        if not shape.is_discrete:
            return np.asarray(np.vecdot(weights * scales**2, erf(edge / np.sqrt(2 + 2 * fields**2))))
        # s − E soft(s + z; τ) = τ − E soft(τ + z; s)
        return np.asarray(np.vecdot(weights * scales, edge - Soft().of_size(edge, fields).aligned) / signal)

    def student(self, shrinking: Shrinking, order: int) -> Student:
        signal, threshold, ridge = (values.ravel() for values in shrinking[:3])
        held, stiffness = np.maximum(signal, FAINTEST), 1 + ridge
        aligned, _, scatter, n_eff, cost = Soft().response(self.teacher.shape, held, threshold, self.teacher.sparsity)
        # The floors keep an empty student finite: too short to move a margin, and at right angles to the teacher.
        slope, across = np.maximum(aligned / held, FEWEST**2), np.sqrt(np.maximum(scatter, FEWEST**1.5))
        n_eff, lost = np.maximum(n_eff, FEWEST**1.5), 1 - slope
        if (slight := lost < 1e-2).any():
            lost[slight] = self._clipped(held[slight], threshold[slight])
        columns = signal, *(np.array([slope, ridge + lost, across, n_eff]) / stiffness), n_eff, cost / stiffness
        return Student(*(values.reshape(shrinking.signal.shape) for values in (*columns, np.ones_like(signal))))

    def couplings(self, shrinking: list[float], length: float) -> ShrunkField:
        signal, threshold, ridge, *_ = shrinking
        field = self.teacher, Soft(), signal, threshold
        return ShrunkField(*field, length * (1 + ridge)) if length else NoCouplings(*field, 1.0)
