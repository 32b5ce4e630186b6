"""Gauss–Legendre rules for integrands with a sharp feature at one end of a smooth stretch."""

from functools import cache

import numpy as np

from .arrays import Array

REACH = 8.0
"""How many standard deviations of a normal weight are integrated over."""
_EVEN_PARTS = 8


@cache
def legendre(count: int) -> tuple[Array, Array]:
    """Nodes and weights for an integral over [0, 1]."""
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return (nodes + 1) / 2, weights / 2


def graded_rule(length: Array, finest: Array, size: int) -> tuple[Array, Array]:
    """Nodes and weights on [0, length], along a new last axis.

    The spacing grows geometrically from the scale `finest`, and levels off at an eighth of the length.
    """
    nodes, weights = legendre(size)
    coarsest = np.maximum(length, 1e-100)[..., None] / _EVEN_PARTS
    slope = -np.expm1(-finest[..., None] / coarsest)
    span = np.log1p(np.expm1(_EVEN_PARTS) / slope)
    growth = slope * np.expm1(span * nodes)
    return coarsest * np.log1p(growth), (coarsest * span) * weights * (growth + slope) / (growth + 1)
