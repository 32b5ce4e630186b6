"""The averages over one coupling.

Fields are in units of √D. A cluster has the field a, and a student in it y = a + z₁. Its coupling, before it is scaled
to unit length, is j = η(y) with the threshold b, and it has the weight exp(−μψ) = exp(m(j² − gap²)/2), or 1 if j = 0.
Here m = μD/K is the tilt, and the gap is b for L0 and 0 for L1.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import gammainc, ndtr

from sparsity_core.model.teacher import Teacher, with_zeros
from sparsity_core.numerics import half_line
from sparsity_core.numerics.arrays import Array, in_batches
from sparsity_core.numerics.normal import PEAK, density, hazard, tail
from sparsity_core.numerics.quadrature import graded_rule

REACH = 8.5
"""Deviations beyond which a normal weight is lost to rounding."""
_NODES = 32
_SIGNS = np.array([1.0, -1.0])[:, None, None]


def beyond(distance: Array, cut: Array, slack: Array) -> tuple[Array, Array, Array]:
    """The log mass, mean and variance of φ(distance)·exp(−slack·w²/2 − √slack·cut·w) on w > 0."""
    _, mean, variance = half_line.moments(cut)
    root = np.sqrt(slack)
    return half_line.log_mass(cut) - distance**2 / 2 + np.log(PEAK / root), mean / root, variance / slack


def normal_distortion(tilt: Array) -> Array:
    """The relative entropy of a normal law of variance 1/(1 − tilt) to the standard one."""
    series = tilt**2 * (1 / 2 + tilt * (2 / 3 + tilt * (3 / 4 + tilt * 4 / 5)))  # Where the closed form cancels.
    return np.asarray(np.where(abs(tilt) < 1e-3, series, tilt / (1 - tilt) + np.log1p(-tilt)) / 2)


class Rule(NamedTuple):
    """What turns a cluster's field into its couplings. Each entry is a column, with a row for each saddle point."""

    tilt: Array
    slack: Array
    """1 − tilt"""
    switch: Array
    """The field a near which a cluster's coupling switches on."""
    jump: Array
    """The gap over the threshold: 1 for L0, and 0 for L1."""

    @property
    def threshold(self) -> Array:
        return np.asarray(self.switch / self.slack ** (self.jump / 2))

    @property
    def gap(self) -> Array:
        return np.asarray(self.jump * self.threshold)

    @property
    def reach(self) -> Array:
        """So far above the switch, every student of the cluster has the coupling on, and its law is normal."""
        return np.asarray(REACH * np.sqrt(self.slack))

    def window(self, nodes: int) -> tuple[Array, Array]:
        """Offsets from the switch and their weights, over the fields a > 0 at which a coupling can be on or off."""
        finest = (np.sqrt(self.slack) / (1 + self.tilt * self.gap))[:, 0]
        lengths = np.stack([np.minimum(self.switch, REACH), self.reach])[..., 0]
        (below, above), weights = graded_rule(lengths, finest, nodes)
        return np.hstack([-below, above]), np.hstack(tuple(weights))


class Cluster:
    """The reweighted law of z₁ at given offsets from the switch. A leading axis tells j > 0 from j < 0."""

    def __init__(self, rule: Rule, offsets: Array) -> None:
        root, lean = np.sqrt(rule.slack), rule.tilt * rule.gap
        near = lean / (1 + root) - offsets  # b − a, of which both can be 1e5
        self.distances = distances = np.stack([near, 2 * rule.threshold - near])
        self.cuts = (distances - lean) / root
        log_masses, self.excess, self.variances = beyond(distances, self.cuts, rule.slack)
        """The mean and variance of |j| − gap."""
        largest = np.maximum(log_masses[0], 0)
        on, off = np.exp(log_masses - largest), (ndtr(near) - tail(distances[1])) * np.exp(-largest)
        total = off + on[0] + on[1]
        self.on, self.off, self.log_total = on / total, off / total, largest + np.log(total)
        self._rule, self._offsets = rule, offsets

    def distortion(self, mean: Array, variance: Array) -> Array:
        """⟨−μψ⟩ − log Z_J − ⟨z₁⟩²/2, given the mean and variance of j.

        Above the switch these terms can cancel to 1e-9, so there it is built from the departures from a normal law.
        """
        (tilt, slack, _, _), gap, cut = self._rule, self._rule.gap, self.cuts[0]
        log_weight = tilt / 2 * (self.on * (self.variances + self.excess * (self.excess + 2 * gap))).sum(axis=0)
        below = log_weight - self.log_total - (tilt * mean) ** 2 / 2
        normal_mean, elsewhere = gap - cut / np.sqrt(slack), self.off + self.on[1]
        shift = (
            self.on[0] * hazard(cut) / np.sqrt(slack) - elsewhere * normal_mean - self.on[1] * (self.excess[1] + gap)
        )
        moments = variance + slack * shift * (2 * normal_mean + shift) + gap**2 * self.off
        above = (tilt * moments + np.log1p(-tilt)) / 2 + np.log1p(-elsewhere) - np.log1p(-ndtr(cut))
        return np.asarray(np.where(self._offsets > 0, above, below))


class Site(NamedTuple):
    """Averages over J⁰ and z₀, with ⟨·⟩ within a cluster."""

    gain: Array
    """E[J⁰⟨j⟩]/t"""
    scatter: Array
    """E[(⟨j⟩ − gain·J⁰)²]"""
    variance: Array
    """E[⟨j²⟩ − ⟨j⟩²]"""
    slope: Array
    """E⟨∂j/∂y⟩"""
    distortion: Array
    """The mean relative entropy of the law of z₁ − ⟨z₁⟩ to the standard normal."""
    active: Array
    size: Array
    """E⟨|j|⟩"""


def _averages(teacher: Teacher, rule: Rule, spread: Array, signal: Array) -> Site:
    """Below the window j = 0, in it there is one quadrature for all parts of the teacher, and above it closed forms."""
    weights, scales = with_zeros(teacher.shape, teacher.sparsity)
    means, variances = (scales, 0 * scales) if teacher.shape.is_discrete else (0 * scales, scales**2)
    tilt, slack, switch, jump = rule
    gap, (offsets, steps) = rule.gap, rule.window(_NODES)

    # In a part, a/spread = centre + width·ζ with ζ standard normal, and J⁰ has the mean `level + lean·ζ` given ζ.
    level, width = _SIGNS * means, np.sqrt(1 + signal**2 * variances)
    centre, lean = signal * level, signal * variances / width
    to_switch = (switch / spread - centre) / width
    deviations = to_switch[..., None] + (offsets / spread)[:, None, :] / width[..., None]
    masses = density(deviations) * (weights / width)[..., None] * (steps / spread)[:, None, :]
    chances, sources = masses.sum(axis=(0, 2)), level[..., None] + lean[..., None] * deviations

    edge = to_switch + rule.reach / (spread * width)
    above, height = tail(edge), density(edge)

    def above_window(first: tuple[Array, Array], second: tuple[Array, Array]) -> Array:
        """The average of the product of two functions that are linear in ζ."""
        (a, b), (c, d) = first, second
        return np.asarray((((a * c + b * d) * above + (a * d + b * c + b * d * edge) * height) @ weights).sum(axis=0))

    def averaged(values: Array) -> Array:
        return np.asarray((chances * values).sum(axis=1))

    cluster = Cluster(rule, offsets)
    on, sizes = cluster.on, cluster.excess + gap
    mean, active = on[0] * sizes[0] - on[1] * sizes[1], on[0] + on[1]
    variance = (on * (cluster.variances + cluster.off * sizes**2)).sum(axis=0) + on[0] * on[1] * sizes.sum(axis=0) ** 2
    leaps = gap * density(cluster.distances).sum(axis=0) * np.exp(-cluster.log_total)

    linear_mean = (spread * centre - (1 - jump) * switch) / slack, spread * width / slack
    always_on, pulled = (above @ weights).sum(axis=0), np.einsum("sikn,sikn,in->i", masses, sources, mean)
    gain = (pulled + above_window(linear_mean, (level, lean))) / teacher.sparsity
    # The scatter can be 1e-10 of E⟨j⟩², so it is summed from squares: below the window, in it and above it.
    floor = to_switch - np.minimum(switch, REACH) / (spread * width)
    unseen = means**2 * (ndtr(floor[0]) - tail(floor[1])) + variances / width**2
    if not teacher.shape.is_discrete:
        unseen += lean**2 * gammainc(1.5, floor[0] ** 2 / 2)
    misses = mean[:, None, :] - gain[:, None, None] * sources
    linear_miss = linear_mean[0] - gain[:, None] * level, linear_mean[1] - gain[:, None] * lean
    scatter = gain**2 * (unseen @ weights) + np.einsum("sikn,sikn,sikn->i", masses, misses, misses)
    return Site(
        gain=gain,
        scatter=scatter + above_window(linear_miss, linear_miss),
        variance=averaged(variance) + always_on / slack[:, 0],
        slope=averaged(active + leaps) + always_on,
        distortion=averaged(cluster.distortion(mean, variance)) + always_on * normal_distortion(tilt[:, 0]),
        active=averaged(active) + always_on,
        size=averaged((on * sizes).sum(axis=0)) + above_window(linear_mean, (np.ones(1), np.zeros(1))),
    )


def site(teacher: Teacher, rule: Rule, spread: Array, signal: Array) -> Site:
    """The averages for a = spread·(signal·J⁰ + z₀). `spread` and `signal` are columns too."""

    def batch(spread: Array, signal: Array, *rule: Array) -> Site:
        return _averages(teacher, Rule(*rule), spread, signal)

    return Site(*in_batches(batch, _NODES * (1 + teacher.shape.weights.size), spread, signal, *rule))
