"""Ridge regression on many features, from the spectrum of their covariance alone.

The theory of penalised fits gives the same numbers, but takes far longer with correlated features.
"""

import numpy as np

from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.roots import find_roots


def ridge_errors(penalties: Array, features_per_sample: float, r2: float, correlation: float, group: int) -> Array:
    """With s the covariance's eigenvalues and ⟨·⟩ their mean, the sample acts like the population at a penalty κ:

    λ/2 = κ(1 − ⟨s/(s + κ)⟩N/M)        error = (1 − R² + R²κ²⟨s/(s + κ)²⟩) / (1 − ⟨s²/(s + κ)²⟩N/M)
    """
    spectrum, shares = np.array([1 - correlation, 1 + correlation * (group - 1)]), np.array([group - 1, 1]) / group

    def shrinkage(log_kappa: Array) -> Array:
        return np.asarray(spectrum / (spectrum + np.exp(log_kappa)[:, None]))

    def excess(log_kappa: Array, half: Array) -> Array:
        return np.asarray(1 - features_per_sample * shrinkage(log_kappa) @ shares - half * np.exp(-log_kappa))

    half = penalties / 2
    parts = shrinkage(find_roots(excess, np.log(half), np.log(half + features_per_sample), half))
    bias = r2 * (1 - parts) ** 2 @ (shares * spectrum)
    return np.asarray((1 - r2 + bias) / (1 - features_per_sample * parts**2 @ shares))
