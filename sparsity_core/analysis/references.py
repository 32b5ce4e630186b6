"""Curves to hold the diluted students against."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import entr

from sparsity_core.model.teacher import Teacher
from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.normal import density, tail
from sparsity_core.numerics.roots import find_roots
from sparsity_core.theory.capacity import limit
from sparsity_core.theory.zero_error import undiluted


def known_support_capacity(teacher: Teacher) -> float:
    return teacher.sparsity * limit(teacher).alpha


def known_support_error(teacher: Teacher, alphas: Array) -> Array:
    """ε of a student who is told which couplings are zero: the dense problem at α/n⁰_eff, with the same γ/√t.

    NaN where the relevant inputs alone no longer fit the noisy labels.
    """
    dense = replace(teacher, sparsity=1.0, noise=teacher.noise / math.sqrt(teacher.sparsity))
    feasible = alphas <= known_support_capacity(teacher)
    errors = np.full_like(alphas, math.nan)
    errors[feasible] = undiluted.solve(dense, alphas[feasible] / teacher.sparsity).generalization_error
    return errors


def random_support_n_eff(alphas: Array) -> Array:
    """Any α/2 of the inputs suffice to memorize random labels, up to α = 2."""
    return np.where(alphas <= 2, alphas / 2, math.nan)


def _entropy(fraction: Array) -> Array:
    return np.asarray(entr(fraction) + entr(1 - fraction))


def counting_bound(alphas: Array) -> Array:
    """The least n_eff that can memorize random labels, from S(n) + α(S(n/α) − ln 2) ≥ 0. NaN beyond α = 2.

    There are exp(N·S(n)) supports, and by Cover's count each fits the labels with probability exp(αN(S(n/α) − ln 2)).
    """

    def log_count(share: Array, alphas: Array) -> Array:
        return np.asarray(_entropy(share * alphas) / alphas + _entropy(share) - math.log(2))

    bound, within = np.full_like(alphas, math.nan), alphas[alphas <= 2]
    # The upper end stays short of n = α/2, where the count touches 0 again at α = 2.
    bound[alphas <= 2] = within * find_roots(log_count, np.zeros_like(within), np.full_like(within, 0.45), within)
    return bound


def donoho_tanner(sparsities: Array) -> Array:
    """The least α at which the Lasso recovers a noiseless teacher exactly, as λ → 0, from independent inputs.

    It is the least over τ of t(1 + τ²) + 2(1 − t)[(1 + τ²)H(τ) − τφ(τ)].
    """

    def slope(threshold: Array, t: Array) -> Array:
        return np.asarray(threshold - 2 * (1 - t) / t * (density(threshold) - threshold * tail(threshold)))

    t = np.asarray(sparsities, float)
    threshold = find_roots(slope, np.zeros_like(t), np.full_like(t, 10), t)
    return np.asarray(t + 2 * (1 - t) * tail(threshold))  # What the minimum comes to, where the slope is 0.
