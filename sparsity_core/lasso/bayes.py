"""The Lasso as a Laplace prior: densities, the matching penalty, and the posterior of one weight."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_ndtr

from sparsity_core.numerics import half_line
from sparsity_core.numerics.arrays import Array

_ROUNDING = 1e-15


def laplace_penalty(w: ArrayLike, scale: float) -> Array:
    """|w|/b: the negative log density, less its value at zero."""
    return np.asarray(np.abs(w) / scale)


def normal_penalty(w: ArrayLike, scale: float) -> Array:
    """w²/(2b²): the negative log density, less its value at zero."""
    return np.asarray(laplace_penalty(w, scale) ** 2 / 2)


def laplace_density(w: ArrayLike, scale: float) -> Array:
    return np.asarray(np.exp(-laplace_penalty(w, scale)) / (2 * scale))


def normal_density(w: ArrayLike, scale: float) -> Array:
    """`scale` is the standard deviation."""
    return np.asarray(np.exp(-normal_penalty(w, scale)) / (scale * math.sqrt(2 * math.pi)))


def equivalent_penalty(noise: float, samples: int, scale: float) -> float:
    """λ = 2σ²/(Nb): the minimiser of mean squared error + λ‖w‖₁ is then the posterior's mode."""
    return 2 * noise**2 / (samples * scale)


@dataclass(frozen=True)
class Posterior:
    """One weight with a Laplace prior of `scale` b, observed with normal noise of `deviation` s.

    On each side of zero the posterior is a normal, centred `threshold` short of the observation.
    """

    scale: float
    deviation: float

    @classmethod
    def of_mean(cls, noise: float, samples: int, scale: float) -> "Posterior":
        """For an observation that is the mean of `samples` measurements, each of deviation `noise`."""
        return cls(scale, noise / math.sqrt(samples))

    @property
    def threshold(self) -> float:
        """s²/b, which is λ/2: the mode is zero for observations up to this size."""
        return self.deviation**2 / self.scale

    def mode(self, observation: ArrayLike) -> Array:
        """The soft threshold of the observation."""
        seen = np.asarray(observation)
        # An observation on the threshold must give zero, whichever way the threshold was rounded.
        within = np.abs(seen) <= self.threshold * (1 + _ROUNDING)
        return np.where(within, 0.0, seen - np.copysign(self.threshold, seen))

    def mean(self, observation: ArrayLike) -> Array:
        right, left = self._centers(observation)
        odds = half_line.log_mass(-right) - half_line.log_mass(-left)
        _, means, _ = half_line.moments(-np.stack([right, left]))
        mean = expit(odds) * means[0] - expit(-odds) * means[1]
        return np.asarray(self.deviation * mean)

    def density(self, w: ArrayLike, observation: ArrayLike) -> Array:
        """The two arguments broadcast against each other."""
        weight = np.asarray(w)
        right, left = self._centers(observation)
        center, other = np.where(weight >= 0, right, left), np.where(weight >= 0, left, right)
        distance, above = np.abs(weight) / self.deviation, np.maximum(center, 0)
        # The log density of the cut normal, in the form that has no large terms to cancel on each side.
        peaked = -((distance - above) ** 2) / 2 - log_ndtr(above) - math.log(2 * math.pi) / 2
        tail = distance * (center - distance / 2) - half_line.log_mass(-center)
        share = expit(half_line.log_mass(-center) - half_line.log_mass(-other))
        return np.asarray(share * np.exp(np.where(center > 0, peaked, tail)) / self.deviation)

    def _centers(self, observation: ArrayLike) -> tuple[Array, Array]:
        """The centres of the right side and of the mirrored left side, in units of the deviation."""
        seen = np.asarray(observation)
        return (seen - self.threshold) / self.deviation, (-seen - self.threshold) / self.deviation
