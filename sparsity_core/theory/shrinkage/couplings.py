"""P(J) for a student J = η(sJ⁰ + z; τ)/length. With τ = 0 it is the undiluted student's too."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from scipy.special import log_ndtr

from sparsity_core.model.teacher import Teacher
from sparsity_core.numerics.arrays import Array, in_batches
from sparsity_core.numerics.normal import density


class Rule(Protocol):
    """The part of a `Shrinkage` that P(J) needs."""

    @property
    def jump(self) -> float: ...

    def field(self, output: Array, threshold: float) -> tuple[Array, Array]: ...

    def output(self, field: Array, threshold: float) -> Array: ...


@dataclass(frozen=True)
class ShrunkField:
    teacher: Teacher
    shrinkage: Rule
    signal: float
    threshold: float
    length: float

    @cached_property
    def _relevant_field(self) -> tuple[Array, Array]:
        """For each part of the teacher, the mean (up to its sign) and the deviation of the field."""
        shape = self.teacher.shape
        return self.signal * shape.means, np.sqrt(1 + self.signal**2 * shape.variances)

    @property
    def gap(self) -> float:
        return self.shrinkage.jump * self.threshold / self.length

    @cached_property
    def peaks(self) -> tuple[Array, Array]:
        means, widths = self._relevant_field
        outputs = self.shrinkage.output(np.maximum(means, self.threshold), self.threshold)
        return outputs / self.length, widths / self.length

    def _field(self, couplings: Array) -> tuple[Array, Array]:
        # The upper bound is far past any mass, and keeps squares finite.
        farthest = 1e6 / min(self.length, 1)
        return self.shrinkage.field(np.clip(abs(couplings), self.gap, farthest) * self.length, self.threshold)

    def densities(self, couplings: Array) -> tuple[Array, Array]:
        (means, widths), weights = self._relevant_field, self.teacher.shape.weights

        def mixed(field: Array) -> list[Array]:
            return [(density((field - means) / widths) + density((field + means) / widths)) @ (weights / (2 * widths))]

        field, slope = self._field(couplings)
        stretch = np.where(abs(couplings) >= self.gap, slope * self.length, 0)
        (relevant,), t = in_batches(mixed, weights.size, field[:, None]), self.teacher.sparsity
        return t * stretch * relevant, (1 - t) * stretch * density(field)

    def log_tails(self, thresholds: Array) -> tuple[Array, Array]:
        (means, widths), weights = self._relevant_field, self.teacher.shape.weights

        def mixed(field: Array) -> list[Array]:
            parts = np.logaddexp(log_ndtr((means - field) / widths), log_ndtr((-means - field) / widths))
            return [np.logaddexp.reduce(parts + np.log(weights), axis=1)]

        field, _ = self._field(thresholds)
        return in_batches(mixed, weights.size, field[:, None])[0], math.log(2) + log_ndtr(-field)
