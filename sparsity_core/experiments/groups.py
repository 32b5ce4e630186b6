"""Inputs that are correlated within groups of neighbours. The last group is smaller if there are too few left."""

import math

import numpy as np

from sparsity_core.model.covariance import Covariance
from sparsity_core.numerics.arrays import Array


def correlate(inputs: Array, covariance: Covariance, random: np.random.Generator) -> None:
    """Mix a shared factor into each group of independent normal columns, in place."""
    if not covariance.is_independent:
        inputs *= math.sqrt(1 - covariance.correlation)
        for first in range(0, inputs.shape[1], covariance.group):
            shared = random.standard_normal((len(inputs), 1), dtype=inputs.dtype)
            inputs[:, first : first + covariance.group] += math.sqrt(covariance.correlation) * shared


def loadings(weights: Array, covariance: Covariance) -> Array:
    """The weight of each independent factor, own and shared, along the last axis.

    The plain product of two such vectors is uᵀΣv, so their lengths and angles are those of the predictions.
    """
    if covariance.is_independent:
        return weights
    rho, sums = covariance.correlation, np.add.reduceat(weights, range(0, weights.shape[-1], covariance.group), axis=-1)
    return np.concatenate([math.sqrt(1 - rho) * weights, math.sqrt(rho) * sums], axis=-1)


def squared_error(weights: Array, teacher: Array, covariance: Covariance) -> Array:
    """Of the prediction on new examples, over the variance of this teacher's signal."""
    error, signal = loadings(weights - teacher, covariance), loadings(teacher, covariance)
    return np.asarray(np.sum(error**2, axis=-1) / np.sum(signal**2))


def on_sphere(couplings: Array, covariance: Covariance) -> Array:
    """The same direction, scaled to JᵀΣJ = N. Zero stays zero."""
    scaled = np.ldexp(couplings, -math.frexp(np.abs(couplings).max())[1])  # Exact, and now no square overflows.
    return np.asarray(scaled * (math.sqrt(len(scaled)) / (float(np.linalg.norm(loadings(scaled, covariance))) or 1.0)))
