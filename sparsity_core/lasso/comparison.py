"""Ridge, the Lasso and MCP side by side: what each does to one weight, and which predicts best."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from scipy.interpolate import PchipInterpolator

from sparsity_core.model.penalties import MCP
from sparsity_core.numerics.arrays import Array
from sparsity_core.theory.solver import curve

from .many import MANY_SAMPLES, R2, ManyFeatures, in_theorys_units

_EXACT = 1e-3
"""Errors below this share of the variance count as equal, or noiseless fits would be ranked by their rounding."""
_SAMPLES = np.geomspace(MANY_SAMPLES.low, MANY_SAMPLES.high, 30)
_R2 = np.array([R2.low, 0.15, 0.3, 0.45, 0.6, 0.7, 0.8, 0.9, 0.96, 0.995])


def one_weight(problem: ManyFeatures, sizes: Array) -> tuple[Array, Array]:
    """The penalty P of each size at λ = 2, and the w that minimises (w − size)²/2 + P(w)."""
    if problem.reach:
        return MCP(problem.reach).value(np.abs(sizes)), MCP(problem.reach).prox(sizes)
    mix = problem.l1_ratio
    return mix * np.abs(sizes) + (1 - mix) * sizes**2 / 2, (sizes - np.clip(sizes, -mix, mix)) / (2 - mix)


def rivals(problem: ManyFeatures) -> tuple[ManyFeatures, ...]:
    """Ridge, the Lasso and MCP, on independent features."""
    lasso = replace(problem.lasso, correlation=0.0, group=1)
    return lasso.ridge, lasso, replace(lasso, reach=problem.reach or MCP().reach)


@lru_cache(maxsize=256)
def _least_errors(problem: ManyFeatures) -> Array:
    return 1 - problem.r2 + problem.r2 * curve(in_theorys_units(problem)[0], _SAMPLES / problem.features).squared_error


def margins(errors: Array) -> Array:
    """By what share each error, along the first axis, lies below the best of the others. A loser has less than 0."""
    errors = np.maximum(errors, _EXACT)
    return np.array([1 - own / np.delete(errors, place, axis=0).min(axis=0) for place, own in enumerate(errors)])


def winners_map(features: int, relevant: int, reach: float | None) -> tuple[Array, Array, Array]:
    """Numbers of samples, values of R², and the `margins` of the three methods with a row for each R²."""
    problems = (ManyFeatures(0, features, relevant, r2, 0.0, 1, 1.0, reach) for r2 in _R2.tolist())
    logs = np.log([[*map(_least_errors, rivals(problem))] for problem in problems])
    # The errors are smooth where the margins are not, so it is they that are filled in.
    samples, r2 = np.geomspace(_SAMPLES[0], _SAMPLES[-1], 140), np.linspace(_R2[0], _R2[-1], 64)
    logs = PchipInterpolator(_R2, PchipInterpolator(np.log(_SAMPLES), logs, axis=2)(np.log(samples)))(r2)
    return samples, r2, margins(np.exp(logs).swapaxes(0, 1))
