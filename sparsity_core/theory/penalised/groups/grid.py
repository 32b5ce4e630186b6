"""The nodes in u and k. Midpoint rules converge fast in both, once they span and resolve the law of G(u).

Chernoff bounds give the spans. With hundreds of examples for each relevant input and a strong penalty, the errors e
dwarf the noise, and G(u) takes so many distinct values that no grid of a bearable size resolves them.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.special import ndtr

from sparsity_core.errors import UnsolvedError
from sparsity_core.numerics.arrays import Array

from .member import Member

_MOST_NODES = 250_000
"""At full accuracy, and for a teacher of one size."""
FULL_DEPTH = 18.0
_RAREST = 1e-8
_RATES = 0.6 ** np.arange(18)
_FREQUENCIES = 0.75 ** np.arange(20)
_GROWTH = 0.15
"""The most that the spacing in u grows from one node to the next."""
_SMOOTHING, _OVERHANG = 1.5, 13
"""The deviation and the radius, in nodes, of the kernel that makes u an analytic function of the node's number."""
_MARGIN = 1.04
"""Lets a grid serve slightly other members."""


class Grid(NamedTuple):
    shifts: Array
    """u > 0. The other half mirrors it, as does k < 0."""
    spacings: Array
    waves: Array
    """A row of k for each u."""

    def kernel(self, correlation: float) -> Array:
        """The weights of du dk/2π·E[exp(ik(u − √ρ z₀))], with both signs of k."""
        k = self.waves
        waves = np.exp(1j * k * self.shifts[:, None] - correlation * k * k / 2)
        return np.asarray(2 / math.pi * self.spacings[:, None] * k[:, :1] * waves)


class _Bounds(NamedTuple):
    """What it takes for the errors to be about exp(−depth)."""

    member: Member
    size: int
    depth: float

    def _cumulants(self, shifts: Array, sign: int) -> tuple[Array, Array]:
        """Rates θ, and log E[exp(sign·θG)] for each of them and each u."""
        member, rates = self.member, math.sqrt(2 * self.depth / self.member.correlation) * _RATES
        logs, weights = member.log_generating(shifts, sign * member.correlation * rates), member.mixture.weights
        # One member is as often relevant as not, so that averages over the relevant ones are as accurate.
        rare = np.append(0.5, weights[1:] / (2 * weights[1:].sum()))
        top = logs.max(axis=-1)
        scaled = np.exp(np.maximum(logs - top[..., None], -600))
        members = self.size * top + (self.size - 1) * np.log(scaled @ weights) + np.log(scaled @ rare)
        return rates[:, None], members + rates[:, None] * (sign * shifts + member.correlation * rates[:, None] / 2)

    def reach(self) -> float:
        """A u at which G is all but surely positive."""
        member = self.member
        largest = member.signal * (abs(member.mixture.means) + 9 * member.mixture.deviations).max()
        high = member.threshold + member.ridge * largest + 3 * math.sqrt(2 * self.depth)
        probes = np.append(0, np.geomspace(min(math.sqrt(member.correlation), 0.1), high, 11))
        while True:
            short = np.count_nonzero(self._cumulants(probes[1:-1], -1)[1].min(axis=0) > -self.depth)
            low, high = probes[short : short + 2]
            if high - low < 0.1 * min(high, math.sqrt(1 - member.correlation)) + 1e-9 * high:
                return float(high * _MARGIN if high < 2 else high + 0.1)
            probes = np.linspace(low, high, 8)

    def periods(self, shifts: Array) -> Array:
        """A bound on |G(u)|, beyond which the rule in k repeats."""
        rates, cumulants = self._cumulants(shifts, 1)
        # An alias weighs far more than its chance, since many members have large errors there.
        depth = self.depth + 5 + math.log(self.size / (1 - self.member.correlation) ** 2)
        return np.asarray(_MARGIN * ((cumulants + depth) / rates).min(axis=0))

    def last_waves(self, shifts: Array) -> Array:
        """The k beyond which the other members and z₀ damp everything."""
        member, waves = self.member, math.sqrt(2 * self.depth / self.member.correlation) * _FREQUENCIES
        envelope = np.maximum(member.envelope(shifts, member.correlation * waves), 1e-300)
        depths = member.correlation * waves[:, None] ** 2 / 2 - max(self.size - 3, 0) * np.log(envelope)
        return np.asarray(waves[np.maximum(np.count_nonzero(depths >= self.depth, axis=0) - 1, 0)])

    def spacings(self, reach: float) -> tuple[Array, Array]:
        """Probes in u, and the spacing that resolves the narrowest peak of the density of u at each."""
        member = self.member
        own, pull = math.sqrt(1 - member.correlation), member.correlation / member.stiffness
        kinks = np.unique(np.round(abs(member.threshold - member.means) / own)) * own
        probes = np.unique(np.append(np.linspace(0, reach, 17), kinks[(kinks > 0) & (kinks < reach)]))
        usual = self.size * member.activity(probes)
        active = np.minimum(usual + 3 * np.sqrt(usual) + 3, self.size)
        slope = 1 + pull * active
        peak = np.sqrt(member.correlation + active * (pull * own) ** 2) / slope
        wanted = math.pi * math.sqrt(2 / (self.depth + 3)) / np.hypot(1 / peak, 1 / own)
        return probes, (wanted + _GROWTH * abs(probes[:, None] - probes)).min(axis=1)


def _nodes(probes: Array, spacings: Array) -> tuple[Array, Array]:
    """Nodes from 0 to the last probe with about these spacings, and their weights."""
    marks = [spacings[0] / 2]
    while len(marks) <= _OVERHANG or marks[-1 - _OVERHANG] < probes[-1]:
        marks.append(marks[-1] + np.interp(marks[-1], probes, spacings))
    mirrored = np.append(-np.flip(marks[:_OVERHANG]), marks)
    nodes, weights = (gaussian_filter1d(mirrored, _SMOOTHING, order=n, radius=_OVERHANG) for n in (0, 1))
    return nodes[_OVERHANG:-_OVERHANG], weights[_OVERHANG:-_OVERHANG]


def grid_for(member: Member, size: int, depth: float) -> Grid:
    # The errors are absolute, so the fewer weights are left, the smaller they must be.
    mixture = member.mixture
    fields = (member.signal * mixture.means - member.threshold) / np.hypot(1, member.signal * mixture.deviations)
    rarity = -math.log(max(2 * ndtr(fields) @ mixture.weights, _RAREST))
    bounds = _Bounds(member, size, depth + rarity)
    most = _MOST_NODES * (bounds.depth / (FULL_DEPTH + rarity)) ** 1.5 * min(math.sqrt(3 / mixture.weights.size), 1)
    probes, spacings = bounds.spacings(bounds.reach())
    count = (bounds.periods(probes) * bounds.last_waves(probes)).max() / (2 * math.pi)
    if count * np.trapezoid(1 / spacings, probes) > most:
        raise UnsolvedError(
            "the errors of the weights dwarf the noise, and the integrals over a group of correlated inputs would need "
            "too fine a grid. Use more noise, fewer examples, a weaker penalty or independent inputs."
        )
    shifts, weights = _nodes(probes, spacings)
    steps = 2 * math.pi / bounds.periods(shifts)
    count = math.ceil((bounds.last_waves(shifts) / steps).max())
    return Grid(shifts, weights, np.outer(steps, np.arange(count) + 0.5))
