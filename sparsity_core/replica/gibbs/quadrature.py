"""Gauss–Legendre rules for integrands with a sharp feature at one end of a smooth stretch."""

from functools import lru_cache

import numpy as np

from ...arrays import Array, frozen

REACH = 8.0
"""How many standard deviations of a normal weight are integrated over."""


@lru_cache(maxsize=8)
def unit_rule(size: int) -> tuple[Array, Array]:
    """Nodes and weights on [0, 1]."""
    nodes, weights = np.polynomial.legendre.leggauss(size)
    return frozen((nodes + 1) / 2), frozen(weights / 2)


def graded_rule(length: Array, finest: Array, size: int) -> tuple[Array, Array]:
    """Nodes and weights on [0, length], along a new last axis.

    The spacing grows geometrically from the scale `finest` at zero, and levels off at a third of the length.
    """
    nodes, weights = unit_rule(size)
    coarsest = np.maximum(length, 1e-100)[..., None] / 3
    slope = -np.expm1(-finest[..., None] / coarsest)
    span = np.log1p(np.expm1(3) / slope)
    growth = slope * np.expm1(span * nodes)
    return coarsest * np.log1p(growth), (coarsest * span) * weights * (growth + slope) / (growth + 1)
