"""Inputs that are correlated within groups of neighbours, and not between them."""

import math
from typing import NamedTuple

import numpy as np

from sparsity_core.numerics.arrays import Array


class Groups(NamedTuple):
    """The covariance Σ of inputs of variance 1. The last group is smaller if `size` does not divide their number."""

    correlation: float = 0.0
    size: int = 1

    @property
    def are_correlated(self) -> bool:
        return self.correlation > 0 and self.size > 1

    def correlate(self, inputs: Array, random: np.random.Generator) -> None:
        """Mix a shared factor into each group of independent normal columns, in place."""
        if self.are_correlated:
            inputs *= math.sqrt(1 - self.correlation)
            for first in range(0, inputs.shape[1], self.size):
                shared = math.sqrt(self.correlation) * random.standard_normal((len(inputs), 1), dtype=inputs.dtype)
                inputs[:, first : first + self.size] += shared

    def loadings(self, weights: Array) -> Array:
        """The weights' hold on each independent source, own and shared, along the last axis.

        The plain product of two such vectors is uᵀΣv, so their lengths and angles are those of the predictions.
        """
        if not self.are_correlated:
            return weights
        sums = np.add.reduceat(weights, np.arange(0, weights.shape[-1], self.size), axis=-1)
        return np.concatenate([math.sqrt(1 - self.correlation) * weights, math.sqrt(self.correlation) * sums], axis=-1)

    def squared_error(self, weights: Array, teacher: Array) -> Array:
        """Of the prediction on new examples, over the variance of this teacher's signal."""
        return np.asarray(np.sum(self.loadings(weights - teacher) ** 2, axis=-1) / np.sum(self.loadings(teacher) ** 2))


INDEPENDENT = Groups()


def on_sphere(couplings: Array, groups: Groups) -> Array:
    """The same direction, scaled to JᵀΣJ = N. Zero stays zero."""
    scaled = np.ldexp(couplings, -math.frexp(np.abs(couplings).max())[1])  # Exact, and now no square overflows.
    return np.asarray(scaled * (math.sqrt(len(scaled)) / (float(np.linalg.norm(groups.loadings(scaled))) or 1.0)))
