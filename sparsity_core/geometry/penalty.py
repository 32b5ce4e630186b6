"""The penalty λ for which f(w) + λ·Σ|w_j|^p has the same minimiser as the constrained problem."""

import math
from dataclasses import dataclass

import numpy as np

from .minimum import ConstrainedMinimum
from .problem import Problem


@dataclass(frozen=True)
class PenaltyMatch:
    """Every λ in the closed interval `penalties`, and every radius in `radii`, gives the same solution.

    The match is one to one when both intervals are points. Penalties (∞, ∞) mean that no finite λ will do.
    """

    penalties: tuple[float, float]
    radii: tuple[float, float]


def matching_penalty(problem: Problem, minimum: ConstrainedMinimum) -> PenaltyMatch | None:
    """None for p < 1, where the set is not convex and a matching penalty need not exist."""
    p, radius = problem.p, problem.radius
    if p < 1:
        return None
    if not minimum.active:
        largest = 0.0 if problem.center.any() else math.inf
        return PenaltyMatch((0.0, largest), (math.exp(problem.log_center_norm), math.inf))
    pull = problem.negative_gradient(minimum.w)
    if radius == 0:
        return PenaltyMatch((float(np.abs(pull).max()) if p == 1 else math.inf, math.inf), (0.0, 0.0))
    # Stationarity is −∇f = λ p sign(w)|w|^(p−1). Multiply by w, and use Σ|w_j|^p = radius^p.
    penalty = max(0.0, float(pull @ (minimum.w / radius)) / (p * radius ** (p - 1)))
    return PenaltyMatch((penalty, penalty), (radius, radius))
