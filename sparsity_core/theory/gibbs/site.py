"""The single-coupling side, G_J of eq. (7).

A coupling has the weight exp(−KJ²/2 − h|J| + BJ), with the stiffness K = q̂ − 2λ and the drive
B = r̂J⁰ + √q̂·z. The integral over J is closed form; the one over B is done here.

For h > √2 and weak drives the student condenses: its norm is carried by the exponentially rare couplings
with |B| > h, which have J = (|B| − h)/K with an exponentially small K. So K is a poor unknown, and
`balance` stands in for it. That is a multiple of K where there is no condensate, and minus the condensate's
share of the norm where there is one.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from sparsity_core.model.parts import parts, usual_count
from sparsity_core.model.teacher import Teacher
from sparsity_core.numerics import half_line
from sparsity_core.numerics.arrays import Array, in_batches
from sparsity_core.numerics.normal import PEAK
from sparsity_core.numerics.quadrature import REACH, graded_rule

_NODES = 64
_FINEST = 1e-4
"""The finest scale that the rule is graded to, in deviations of the drive."""
_RAREST = 20.0
"""A condensate more deviations out than this is given the weight that it would have here, so that nothing
underflows. K makes up for it and stays negligible, so no average changes."""


def initial_condensate(field: float) -> float:
    """The condensate's share of the norm at α = 0: what the Laplace prior, of variance 2/h², leaves over."""
    return 1 - 2 / max(field**2, 2)


class Site(NamedTuple):
    """Averages over the drive, with one entry for each point."""

    stiffness: Array
    overlap: Array
    """r = E[J⁰J]"""
    orthogonal: Array
    """q − r²/t, as a sum of squares: the difference itself cancels for a good student."""
    q: Array
    variance: Array
    """The thermal variance of a coupling, which is 1 − q on the sphere."""
    squared_response: Array
    """E[(∂⟨J⟩/∂B)²]. This and the rest play no part in the equations, and are NaN if `brief`."""
    cost: Array
    """The mean size of a coupling, E|J|."""
    potential: Array
    """The coupling's term of the free entropy, G_J."""

    @classmethod
    def at(
        cls, teacher: Teacher, field: float, q_hat: Array, r_hat: Array, balance: Array, brief: bool = False
    ) -> "Site":
        def averages(q_hat: Array, r_hat: Array, balance: Array) -> Site:
            return _Drives(teacher, field, q_hat, r_hat, balance).averages(brief)

        return cls(*in_batches(averages, 4 * _NODES * usual_count(teacher.shape), q_hat, r_hat, balance))


class _Drives:
    """The rule that averages over the drive, for a batch of points.

    Inner arrays have the axes (point, part of the teacher, node), and nodes cover B ≥ 0: −B is its mirror image.
    """

    def __init__(self, teacher: Teacher, field: float, q_hat: Array, r_hat: Array, balance: Array) -> None:
        self._teacher, self._field, self._q_hat, self._r_hat = teacher, field, q_hat, r_hat
        self._shares, scales = parts(teacher.shape, teacher.sparsity, r_hat, field, blur=np.sqrt(q_hat))
        self._sizes, self._spreads = scales * teacher.shape.is_discrete, scales**2 * (not teacher.shape.is_discrete)
        self._center = r_hat[:, None] * self._sizes
        self._width = np.sqrt(q_hat[:, None] + r_hat[:, None] ** 2 * self._spreads)
        self._kink = (field - self._center) / self._width
        squared = np.maximum(self._kink, 0) ** 2
        least = squared.min(axis=1, keepdims=True)
        self._rarity = np.minimum(least, _RAREST**2) + (squared - least)
        self.stiffness = self._stiffness(balance)
        self._place_nodes()

    def _stiffness(self, balance: Array) -> Array:
        """K from K/scale − C ≈ balance, where C = E[(|B| − h)₊²]/K² is the condensate's share."""
        total, mean, variance = half_line.moments(self._kink)
        far_tail = total * np.exp(-self._rarity / 2) * PEAK
        beyond = np.where(self._kink > 0, far_tail, ndtr(-self._kink))
        both_signs = 1 + np.exp(-2 * self._field * self._center / self._width**2)
        excess = self._shares * both_signs * beyond * self._width**2 * (mean**2 + variance)
        # 1/scale is about −∂E[J²]/∂K where the relevant couplings take over from the condensate,
        # so that the norm falls at much the same rate on both sides of balance = 0.
        scale = 1 / (2 + 2.5 * initial_condensate(self._field) ** 2 / self._teacher.sparsity)
        crossover = np.cbrt(excess.sum(axis=1) / scale**2)
        larger = np.abs(balance) / 2 + np.hypot(balance / 2, crossover)
        positive_part = np.where(balance > 0, larger, crossover**2 / larger)
        return np.asarray(scale * np.sqrt(positive_part * (positive_part + crossover)))

    def _place_nodes(self) -> None:
        """One rule on each side of B = h, where the moments of J change over a distance √K."""
        kink, center, width = self._kink, self._center[..., None], self._width[..., None]
        finest = np.maximum(2 * np.sqrt(self.stiffness)[:, None] / self._width, _FINEST)
        top, bottom, rare = np.minimum(kink, REACH), np.maximum(kink, -REACH), np.maximum(kink, 0)
        inner_length = top - np.maximum(-REACH, -self._center / self._width)
        outer_length = REACH**2 / (np.hypot(rare, REACH) + rare) + (rare - bottom)
        (down, up), (inner_weights, outer_weights) = graded_rule(
            np.array([inner_length, outer_length]), np.array([kink - top, bottom - kink]) + finest, _NODES
        )
        kink, top, bottom, rare = kink[..., None], top[..., None], bottom[..., None], rare[..., None]
        inner_weights *= np.exp(-((top - down) ** 2) / 2)
        outer_weights *= np.exp(-(self._rarity[..., None] + (bottom - rare) ** 2 + up * (2 * bottom + up)) / 2)

        self._scores = np.concatenate([top - down, bottom + up], axis=-1)
        self._shortfall = width * np.concatenate([kink - top + down, kink - bottom - up], axis=-1)
        self._drives = np.abs(center + width * self._scores)
        self._weights = np.concatenate([inner_weights, outer_weights], axis=-1)
        self._weights *= self._shares[..., None] * PEAK
        self._mirror_deficit = -np.expm1(self._drives * (-2 * center / width**2))
        self._folded_weights = self._weights * (2 - self._mirror_deficit)

    def _average(self, even: Array) -> Array:
        return np.asarray(np.vecdot(self._folded_weights, even).sum(axis=-1))

    def _split_by_teacher(self, means: Array) -> tuple[Array, Array]:
        """r and q − r²/t, given ⟨J⟩ at the nodes."""
        irrelevant = np.vecdot(self._folded_weights[:, 0], means[:, 0] ** 2)
        weights, means, deficit = self._weights[:, 1:], means[:, 1:], self._mirror_deficit[:, 1:]
        # E[J⁰ | B] and −E[J⁰ | −B] at the nodes, for J⁰ drawn from the half of its part with the mean +.
        sizes, gain = self._sizes[:, 1:, None], (self._spreads * self._r_hat[:, None] / self._width)[:, 1:, None]
        direct = sizes + gain * self._scores[:, 1:]
        mirrored = direct - 2 * sizes
        overlap = np.vecdot(weights, means * ((direct + mirrored) - deficit * mirrored)).sum(axis=1)
        slope = overlap / self._teacher.sparsity
        misfits = [(means - slope[:, None, None] * teacher) ** 2 for teacher in (direct, mirrored)]
        relevant = np.vecdot(weights, misfits[0] + (1 - deficit) * misfits[1]).sum(axis=1)
        unseen = self._q_hat * (self._shares * self._spreads / self._width**2).sum(axis=1)
        return overlap, relevant + irrelevant + slope**2 * unseen

    def averages(self, brief: bool) -> Site:
        unit = 1 / np.sqrt(self.stiffness)
        cut = self._shortfall * unit[:, None, None]
        # The two sides of J = 0, in units of 1/√K.
        mass_up, mean_up, variance_up = half_line.moments(cut)
        mass_down, mean_down, variance_down = half_line.moments((self._field + self._drives) * unit[:, None, None])
        mass = mass_up + mass_down
        up, down = mass_up / mass, mass_down / mass
        positive, negative = up * mean_up, down * mean_down
        variances = up * (variance_up + down * (mean_up + mean_down) ** 2) + down * variance_down
        variances *= unit[:, None, None] ** 2
        overlap, orthogonal = self._split_by_teacher((positive - negative) * unit[:, None, None])
        q = orthogonal + overlap**2 / self._teacher.sparsity
        needed = self.stiffness, overlap, orthogonal, q, self._average(variances)
        if brief:
            return Site(*needed, *np.full((3, q.size), np.nan))
        potential = self._average(np.log(mass * unit[:, None, None]) + half_line.log_excess(cut))
        return Site(*needed, self._average(variances**2), self._average(positive + negative) * unit, potential)
