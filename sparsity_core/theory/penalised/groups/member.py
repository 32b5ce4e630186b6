"""One member of a group at a given shift u: the transforms of its error e = η − sJ⁰, in closed form."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.special import erfcx, log_ndtr, ndtr

from sparsity_core.numerics import half_line
from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.normal import density

REACH = 9.0
"""A normal weight is negligible beyond so many deviations."""
_FAR = 15.0


class Mixture(NamedTuple):
    """The law of J⁰, as parts mean + deviation·normal. The first is the zeros."""

    weights: Array
    means: Array
    deviations: Array

    @classmethod
    def of(cls, weights: Array, scales: Array, is_discrete: bool) -> "Mixture":
        """From the sizes that `with_zeros` gives, each of which stands for both signs."""
        if not is_discrete:
            return cls(weights, 0 * scales, scales)
        means = np.append(scales, -scales[1:])
        return cls(np.concatenate([weights[:1], weights[1:] / 2, weights[1:] / 2]), means, 0 * means)


class Transforms(NamedTuple):
    """E[x·exp(iκe)] for each x named, with f = η − centred·sJ⁰. The axes are (all or only η ≠ 0), u and κ."""

    one: Array
    f: Array
    J: Array
    ff: Array
    Jf: Array
    size: Array
    """For x = |η|, which gives the cost."""


def _beyond(edge: Array, frequency: Array) -> tuple[Array, Array, Array]:
    """∫ xⁿ φ(edge + x)/φ(edge)·exp(i·frequency·x) dx over x > 0, for n = 0, 1, 2 and an edge that is not negative."""
    z = edge - 1j * frequency
    mass = math.sqrt(math.pi / 2) * erfcx(z / math.sqrt(2))
    first = 1 - z * mass
    second = mass - z * first
    if (far := abs(frequency) > _FAR).any():  # Those forms cancel. Each ratio of moments is n/(z + the next ratio).
        z = z[far]
        ratio = 8 / z
        for order in range(7, 1, -1):
            ratio = order / (z + ratio)
        first[far] = mass[far] / (z + ratio)
        second[far] = first[far] * ratio
    return mass, first, second


def _whole(frequency: Array) -> tuple[Array, Array, Array]:
    """The same over the whole line, with the weight φ(x)."""
    mass = np.exp(-frequency * frequency / 2)
    return mass, 1j * frequency * mass, (1 - frequency * frequency) * mass


@dataclass(frozen=True, eq=False)
class Member:
    """In each part, g = mean + width·y and J⁰ = its mean + lean·y + rest·w, for independent standard normals y and w.

    The side of a member is the sign of its η.
    """

    mixture: Mixture
    correlation: float
    signal: float
    threshold: float
    ridge: float

    @property
    def stiffness(self) -> float:
        """The curvature D = 1 − ρ + δ of a member's own energy."""
        return 1 - self.correlation + self.ridge

    @cached_property
    def means(self) -> Array:
        return np.asarray((1 - self.correlation) * self.signal * self.mixture.means)

    @cached_property
    def widths(self) -> Array:
        own = 1 - self.correlation
        return np.hypot(math.sqrt(own), own * self.signal * self.mixture.deviations)

    @cached_property
    def leans(self) -> Array:
        return np.asarray((1 - self.correlation) * self.signal * self.mixture.deviations**2 / self.widths)

    @cached_property
    def rests(self) -> Array:
        return np.asarray(math.sqrt(1 - self.correlation) * self.mixture.deviations / self.widths)

    def edges(self, shifts: Array) -> Array:
        """The y below which the side is −1, and that above which it is +1. The further axes are u and the parts."""
        bounds = np.array([-self.threshold, self.threshold])[:, None, None]
        return np.asarray((bounds - shifts[:, None] - self.means) / self.widths)

    def error(self, side: Array | int, shift: Array, part: Array | slice | int) -> tuple[Array, Array]:
        """e at y = w = 0, and its slope in y, in forms that keep their digits however large s is."""
        s, means, deviations = self.signal, self.mixture.means[part], self.mixture.deviations[part]
        offset = (shift - side * self.threshold - self.ridge * s * means) / self.stiffness
        slope = (1 - self.correlation) * (1 - self.ridge * (s * deviations) ** 2) / (self.stiffness * self.widths[part])
        return np.where(side, offset, -s * means), np.where(side, slope, -s * self.leans[part])

    def log_generating(self, shifts: Array, rates: Array) -> Array:
        """log E[exp(rate·e)] in each part. The axes are the rates, u and the parts."""
        (lower, upper), rates = self.edges(shifts), rates[:, None, None]
        total = np.full((rates.size, *lower.shape), -np.inf)
        for side, low, high in ((-1, -np.inf, lower), (0, lower, upper), (1, upper, np.inf)):
            offset, slope = self.error(side, shifts[:, None], slice(None))
            tilt = rates * slope
            if side:
                mass = log_ndtr(side * (tilt - (low if side > 0 else high)))
            else:  # Mirrored onto the left, where the tails keep their digits.
                centre, half = -abs((low + high) / 2 - tilt), self.threshold / self.widths
                mass = log_ndtr(centre + half)
                mass = mass + np.log(np.maximum(-np.expm1(log_ndtr(centre - half) - mass), 1e-300))
            total = np.logaddexp(total, rates * offset + tilt * tilt / 2 + mass)
        return np.asarray(total + (rates * self.signal * self.rests) ** 2 / 2)

    def activity(self, shifts: Array) -> Array:
        """The chance P(η ≠ 0) that the member has a weight."""
        lower, upper = self.edges(shifts)
        return np.asarray((ndtr(lower) + ndtr(-upper)) @ self.mixture.weights)

    def envelope(self, shifts: Array, frequencies: Array) -> Array:
        """A bound on |E[exp(iκe)]| that falls with κ. The axes are κ and u."""
        (lower, upper), squares = self.edges(shifts), frequencies[:, None, None] ** 2
        cuts, slope = np.array([-lower, upper]), self.error(1, shifts[:, None], slice(None))[1]
        # Of the cut normal laws with one variance, the exponential's transform falls most slowly.
        masses, variances = ndtr(-cuts)[:, None], half_line.moments(cuts)[2][:, None] * slope**2
        sides = 1 - (masses * (1 - 1 / np.sqrt(1 + squares * variances))).sum(axis=0)
        return np.asarray((sides * np.exp(-squares * (self.signal * self.rests) ** 2 / 2)) @ self.mixture.weights)

    def transforms(self, shifts: Array, frequencies: Array, centred: bool) -> Transforms:
        """`frequencies` has a row of κ for each u.

        The formula of the side at y = 0 is integrated over the whole line. From each edge outwards, the formula of the
        outer side is then added, and that of the inner side taken away. So no term is much larger than the sum.
        """
        edges = self.edges(shifts)
        rows, parts = (index.ravel() for index in np.indices(edges.shape[1:]))
        sides = (edges[1] < 0).ravel().astype(int) - (edges[0] >= 0).ravel()
        wholes = rows, parts, sides, np.ones(rows.size), np.zeros(rows.size), np.ones(rows.size)
        which, rows, parts = np.nonzero(abs(edges) < REACH)
        edge = edges[which, rows, parts]
        way = np.where(edge < 0, -1.0, 1.0)
        below = rows, parts, which - 1, -way * density(edge), edge, way
        above = rows, parts, which, way * density(edge), edge, way
        rows, parts, sides, factors, edge, way = (np.hstack(x) for x in zip(wholes, below, above, strict=True))

        # Along each term y = edge + way·x, and all that is averaged is linear in x and w.
        s, kappa, count = self.signal, frequencies[rows], wholes[0].size
        gain = abs(sides) * self.widths[parts] / self.stiffness
        lines = [
            self.error(sides, shifts[rows], parts),
            (-gain * edges[np.maximum(sides, 0), rows, parts], gain),
            (self.mixture.means[parts], self.leans[parts]),
        ]
        error, weight, teacher = (((at + slope * edge)[:, None], (slope * way)[:, None]) for at, slope in lines)
        (f, f_slope), (J, J_slope), rest = error if centred else weight, teacher, self.rests[parts][:, None]
        frequency, f_rest = kappa * error[1], -centred * s * rest
        moments = np.empty((3, *kappa.shape), complex)
        moments[:, :count] = _whole(frequency[:count])
        waving = np.flatnonzero(error[1][count:, 0]) + count
        moments[:, waving] = _beyond(abs(edge[waving, None]), frequency[waving])
        still = np.flatnonzero(error[1][count:, 0] == 0) + count
        moments[:, still] = _beyond(abs(edge[still, None]), np.zeros((still.size, 1)))
        if rest.any():
            tilt = -s * rest * kappa
            moments *= np.exp(1j * kappa * error[0] - tilt * tilt / 2)
            f, J = f + 1j * f_rest * tilt, J + 1j * rest * tilt
        else:
            moments *= np.exp(1j * kappa * error[0])
        mass, first, second = moments
        of_f, of_xf = f * mass + f_slope * first, f * first + f_slope * second
        columns = (
            mass,
            of_f,
            J * mass + J_slope * first,
            f * of_f + f_slope * of_xf + f_rest * f_rest * mass,
            J * of_f + J_slope * of_xf + f_rest * rest * mass,
            sides[:, None] * weight[0] * mass + sides[:, None] * weight[1] * first,
        )
        factors, terms = factors * self.mixture.weights[parts], np.tile(np.arange(rows.size), 2)
        entries = np.append(factors, factors * abs(sides)), (np.append(rows, rows + shifts.size), terms)
        sums = csr_array(entries, shape=(2 * shifts.size, rows.size))
        return Transforms(
            *((sums @ column.view(float)).view(complex).reshape(2, *frequencies.shape) for column in columns)
        )
