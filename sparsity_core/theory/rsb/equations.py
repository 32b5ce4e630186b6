"""The stationarity conditions, in unknowns that stay well determined as q₀ → 1."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from sparsity_core.model.teacher import Teacher
from sparsity_core.numerics.arrays import Array
from sparsity_core.theory.continuation import LOG_ALPHA
from sparsity_core.theory.shrinkage import Shrinkage

from .patterns import patterns
from .site import Rule, site

LOGIT_TILT, LOG_SPREAD, LOG_DRIVE, LOG_SWITCH = range(4)
"""The columns of a point, before log α: the tilt μD/K, the spread √(Q̂₀/D), the drive R̂√(T/t)/√Q̂₀, and the switch
in units of √Q̂₀ over the drive. For L0 the switch can stay within 1e-4 of a teacher's size, and that ratio keeps it so.
"""
_DIFFERENCE = 1e-5


@dataclass(frozen=True)
class Equations:
    teacher: Teacher
    shrinkage: Shrinkage

    def residuals(self, points: Array) -> Array:
        return Sides(self, points).residuals

    def jacobians(self, points: Array) -> tuple[Array, Array]:
        """By central differences: as q₀ → 1 the Jacobian is nearly singular, and one-sided ones are too rough."""
        steps = np.full((len(points), 4), _DIFFERENCE)
        steps[:, LOG_SWITCH] /= 1 + np.exp(points[:, LOG_DRIVE] + points[:, LOG_SWITCH])
        shifts = steps[..., None] * np.eye(4, 5)
        shifted = points[:, None, :] + np.hstack([0 * shifts[:, :1], shifts, -shifts])
        values = self.residuals(shifted.reshape(-1, 5)).reshape(-1, 9, 4)
        jacobians = np.zeros((len(points), 4, 5))
        jacobians[..., :LOG_ALPHA] = ((values[:, 1:5] - values[:, 5:]) / (2 * steps[..., None])).transpose(0, 2, 1)
        jacobians[:, 3, LOG_ALPHA] = 1
        return values[:, 0], jacobians

    def energies(self, points: Array) -> tuple[Array, Array]:
        """The cost, and its derivative −E log Z_X/μ."""
        sides = Sides(self, points)
        examples, damping = sides.patterns, sides.damping
        work = damping * ((1 + damping) * examples.squared_mean + examples.variance) / 2
        return sides.cost, (examples.distortion + work) / sides.mu

    def first_guess(self) -> Array:
        """A point near the curve at an α so small that even the teacher's largest couplings are lost in the noise."""
        tilt, spread, drive, switch = (3.9, -1.9, -8.0, 9.9) if self.shrinkage.jump else (4.5, 0.5, -8.3, 10.2)
        lift = -math.log(self.teacher.sparsity) / 2
        return np.array([tilt, spread, drive + lift, switch - lift, -15.4])


class Sides:
    """Both sides of the cost at a batch of points."""

    def __init__(self, equations: Equations, points: Array) -> None:
        teacher, self._points, self._p = equations.teacher, points, equations.shrinkage.p
        self._sparsity, self.tilt = teacher.sparsity, expit(points[:, LOGIT_TILT])
        self.spread, self.drive = np.exp(points[:, LOG_SPREAD]), np.exp(points[:, LOG_DRIVE])
        self.signal = teacher.signal_share * self.drive
        switch = self.spread * self.drive * np.exp(points[:, LOG_SWITCH])
        columns = self.tilt, expit(-points[:, LOGIT_TILT]), switch, np.full_like(switch, equations.shrinkage.jump)
        self.rule = Rule(*(column[:, None] for column in columns))
        self.site = coupling = site(teacher, self.rule, self.spread[:, None], self.signal[:, None])
        self.alignment = coupling.gain * math.sqrt(teacher.sparsity)
        """r/√t, times the length."""
        self.shared = self.alignment**2 + coupling.scatter
        """q₀, times the squared length."""
        self.length = np.sqrt(self.shared + coupling.variance)
        self.stray = coupling.scatter + (teacher.noise_share * self.alignment) ** 2
        """q₀ − r²/T, times the squared length."""
        self.damping = self.tilt * coupling.variance / coupling.slope
        skew = teacher.signal_share * self.alignment / np.sqrt(self.stray)
        self.patterns = patterns(self.damping, np.sqrt(self.shared / coupling.variance), skew)

    @property
    def residuals(self) -> Array:
        """The relative misses of the equations for Q̂₀/D, R̂, μ and D.

        The last gives α outright. With that α in the third, what cancels in Σ as q₀ → 1 cancels off the curve too.
        """
        coupling, examples = self.site, self.patterns
        alpha = coupling.slope**2 / (coupling.variance * examples.variance)
        pull = alpha * examples.pull * np.sqrt(self.shared * coupling.variance / (self.stray * self._sparsity))
        ratios = (
            self.spread**2 * examples.variance / examples.squared_mean,
            pull / (coupling.slope * self.drive * self.spread),
            2 * (coupling.distortion + alpha * examples.distortion) / (self.tilt**2 * coupling.variance),
            np.exp(self._points[:, LOG_ALPHA]) / alpha,
        )
        return np.asarray(np.log(np.stack(ratios, axis=1)))

    @property
    def cost(self) -> Array:
        return np.asarray(self.site.size / self.length if self._p else self.site.active)

    @property
    def field_unit(self) -> Array:
        """√D, from the threshold: it is 1 for L1, and √(2K) for L0, where K = length·√D."""
        threshold = self.rule.threshold[:, 0]
        return np.asarray(1 / threshold if self._p else 2 * self.length / threshold**2)

    @property
    def mu(self) -> Array:
        return np.asarray(self.tilt * self.length / self.field_unit)
