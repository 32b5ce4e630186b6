"""The pattern side of the equations at h = ∞: what the examples demand of a student at an angle θ.

An example's margin u has the density 2φ(u)Φ(u cot θ) before learning. Learning lifts it by max(κ, −u).
On the sphere κ = 0; the convex program, which fixes the summed margin instead, has κ > 0.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.newton import newton
from sparsity_core.numerics.normal import PEAK, density, tail
from sparsity_core.numerics.quadrature import legendre


class Load(NamedTuple):
    """Averages over one example, in terms of which b² = α·lift and s·b·√T = α·pull."""

    lift: Array
    pull: Array
    support: Array
    """The fraction of examples that end with a margin of exactly 0."""
    kappa: Array


def sphere(sine: Array, cosine: Array) -> Load:
    """Eq. (16). The lift is g = (θ − sin θ cos θ)/π, by its series where that cancels."""
    angle = np.arctan2(sine, cosine)
    lift, x = angle - sine * cosine, angle * angle
    if (small := angle < 0.1).any():
        series = 2 / 3 - x * (2 / 15 - x * (4 / 315 - x * (2 / 2835 - x * 4 / 155925)))
        lift = np.where(small, angle * x * series, lift)
    return Load(lift / math.pi, sine / math.pi, angle / math.pi, 0 * angle)


_NODES, _WEIGHTS = legendre(24)
_MAX_STEPS = 40


def _lifted(depth: Array, sine: Array, cosine: Array) -> tuple[Array, Array, Array]:
    """E[max(κ, −u)²], P(u < −κ) and the density of u at −κ, for κ = depth·sin θ."""
    length = np.sqrt(depth * depth + 64) - depth
    scaled = depth[:, None] + length[:, None] * _NODES
    margin = sine[:, None] * scaled
    height = density(margin) * tail(cosine[:, None] * scaled)
    factor = 2 * sine * length
    support = factor * (height @ _WEIGHTS)
    kappa = depth * sine
    lift = kappa * kappa * (1 - support) + factor * ((height * margin * margin) @ _WEIGHTS)
    return lift, support, 2 * density(kappa) * tail(cosine * depth)


def summed_margin(sine: Array, cosine: Array, balance: Array) -> Load:
    """The convex program. Its vertex has as many support examples as non-zero couplings.

    That fixes κ through lift/support = `balance`, which is b²/n_eff.
    """
    # The logarithm of that ratio is close to linear in asinh(depth/√sin θ), the variable of Newton's steps.
    scale, found = np.sqrt(sine), np.empty((3, sine.size))

    def step_at(points: Array, rows: Array) -> tuple[Array, Array]:
        depth, sin = np.clip(scale[rows] * np.sinh(points[:, 0]), 0, 20), sine[rows]
        lift, support, edge = _lifted(depth, sin, cosine[rows])
        found[:, rows] = depth, lift, support
        slope = sin * (2 * depth * sin * (1 - support) / lift + edge / support) * np.hypot(depth, scale[rows])
        moved = points[:, 0] + np.log(balance[rows] * support / lift) / slope
        step = np.clip(moved, 0, np.arcsinh(20 / scale[rows]))[:, None] - points
        return step, abs(step[:, 0]) > 1e-13

    newton(step_at, np.arcsinh(np.minimum(np.sqrt(balance) / scale / 3, 2) / scale)[:, None], _MAX_STEPS, 1)
    depth, lift, support = found
    return Load(lift, 2 * PEAK * sine * (depth * ndtr(depth) + density(depth)), support, depth * sine)
