"""The averages over one example.

Margins are in units of √(1 − q₀). A cluster falls short by a = −spread·v, and a student in it by f = max(a + z₁, 0).
That student has the weight exp(−damping·f²/2), with damping = μ(1 − q₀)/Q.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_ndtr, ndtr

from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.normal import density
from sparsity_core.numerics.quadrature import graded_rule, legendre

from .site import REACH, beyond, normal_distortion

_NODES_MET, _NODES_MISSED = 28, 64
_FAINT = 0.03
_SHORT_RULE = legendre(4)


class Patterns(NamedTuple):
    """Averages over v of density 2φ(v)Φ(skew·v), with ⟨·⟩ within a cluster."""

    squared_mean: Array
    """E⟨f⟩²"""
    variance: Array
    """E[⟨f²⟩ − ⟨f⟩²]"""
    pull: Array
    """2∫φ(v)φ(skew·v)⟨f⟩dv"""
    distortion: Array
    """As that of a coupling."""


def _faint_entropy(shortfall: Array, damping: Array) -> Array:
    """−damping·⟨f²⟩/2 − log Z_X, whose terms cancel if the damping is faint, as ∫ s·Var(f²/2) over the dampings s."""
    nodes, weights = _SHORT_RULE
    partial = damping * nodes[:, None, None]
    stiffness, root = 1 + partial, np.sqrt(1 + partial)
    moments = [np.exp(-partial / stiffness * shortfall**2 / 2) * ndtr(shortfall / root) / root]
    for power in range(4):
        lower = power * moments[-2] if power else density(shortfall)
        moments.append((shortfall * moments[-1] + lower) / stiffness)
    total = moments[0] + ndtr(-shortfall)
    variances = moments[4] / total - (moments[2] / total) ** 2
    return np.asarray(damping**2 / 4 * np.einsum("s,sin->in", weights * nodes, variances))


def patterns(damping: Array, spread: Array, skew: Array) -> Patterns:
    extent = spread / np.hypot(1, skew)
    met, met_steps = graded_rule(REACH * np.minimum(spread, 1), np.minimum(extent, 1), _NODES_MET)
    missed, missed_steps = graded_rule(REACH * extent, np.minimum(extent, 1), _NODES_MISSED)
    damping, spread, skew = damping[:, None], spread[:, None], skew[:, None]
    shortfall, stiffness = np.hstack([-met, missed]), 1 + damping
    v = -shortfall / spread
    steps = 2 * density(v) * np.hstack([met_steps, missed_steps]) / spread

    # Further out the law of f is normal and only shifts, while the terms of the distortion grow and cancel.
    held = np.minimum(shortfall, REACH * np.sqrt(stiffness))
    log_short, size, variance = beyond(held, -held / np.sqrt(stiffness), stiffness)
    log_met = log_ndtr(-held)
    short, enough = expit(log_short - log_met), expit(log_met - log_short)
    entropy = -damping / 2 * short * (variance + size**2) - np.logaddexp(log_short, log_met)
    if (faint := damping[:, 0] < _FAINT).any():
        entropy[faint] = _faint_entropy(held[faint], damping[faint])
    distortion = entropy - (damping * short * size) ** 2 / 2
    distortion = np.where(held < shortfall, normal_distortion(-damping), distortion)
    mean = short * size + (shortfall - held) / stiffness

    chances = steps * ndtr(skew * v)
    return Patterns(
        squared_mean=(chances * mean**2).sum(axis=1),
        variance=(chances * short * (variance + enough * size**2)).sum(axis=1),
        pull=(steps * density(skew * v) * mean).sum(axis=1),
        distortion=(chances * distortion).sum(axis=1),
    )
