"""The two parts of a penalised fit, and what passes between them."""

from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from sparsity_core.model.saddles import Couplings
from sparsity_core.numerics.arrays import Array


class Shrinking(NamedTuple):
    """What acts on a weight w = cη. For an independent input, η = soft(sJ⁰ + z; τ₁)/(1 + δ)."""

    signal: Array
    threshold: Array
    ridge: Array
    alpha: Array
    unit: Array
    """λ/α, the weight at which a bent penalty has x = 1."""


class Student(NamedTuple):
    """Averages over the weights, in units of c. Lengths and angles are those of the predictions."""

    signal: Array
    slope: Array
    """r/(st): the share of the signal that comes through."""
    shortfall: Array
    """1 − slope, never formed by subtraction: it can be 1e-8."""
    across: Array
    """The length of the part at right angles to the teacher."""
    freedom: Array
    """d, the degrees of freedom for each input."""
    n_eff: Array
    cost: Array
    """The mean size of a weight, E|η|."""
    stability: Array
    """Positive while the fit is stable, and 1 for a convex penalty."""

    def along(self, sparsity: float) -> Array:
        return np.asarray(np.sqrt(sparsity) * self.slope * self.signal)

    def length(self, sparsity: float) -> Array:
        return np.hypot(self.along(sparsity), self.across)


class Weights(Protocol):
    """A law of the weights."""

    fewest: ClassVar[float]
    """With an n_eff below this, the penalty has left nothing."""
    is_costly: ClassVar[bool]
    """It gains nothing from solving many α at once, and each evaluation counts."""

    def student(self, shrinking: Shrinking, order: int) -> Student:
        """Each row of the arrays is a slight change of the first. `order` is 12 for full accuracy, or less."""

    def couplings(self, shrinking: list[float], length: float) -> Couplings:
        """The law of η/length, for one row of a `Shrinking`. A length of 0 stands for a student with no weights."""


class Prediction(NamedTuple):
    """A student's predictions on new examples: all that the loss's averages depend on, and how good they are."""

    log_size: Array
    """Of the predictions or of their errors, as the loss needs, in units of c."""
    cotangent: Array
    """Of the angle θ to the noisy outcome."""
    merit: Array
    """What the best penalty maximises: minus the logarithm of an error."""


class Averages(NamedTuple):
    values: Array
    """The logarithms of Q̂/α, K/α and R̂/(α·attenuation), and any equation of the loss's own, along the last axis."""
    slopes: Array
    """Their derivatives in the log size, log V, cot θ and any unknown of the loss's own, along a further axis."""


class Loss(Protocol):
    @property
    def attenuation(self) -> float:
        """The factor by which noisy labels weaken the signal s. It vanishes as they lose all meaning."""

    @property
    def empty(self) -> tuple[Array, Array]:
        """For a student with no weights, the first three `Averages.values`, and the loss's own unknowns."""

    def prediction(self, student: Student, drive: Array) -> Prediction: ...

    def averages(self, size: Array, reaction: Array, cotangent: Array, own: Array, order: int) -> Averages: ...

    def measures(self, size: Array, reaction: Array, cotangent: Array, own: Array, nonzero: Array) -> dict[str, Array]:
        """Those of `Saddles` that depend on the loss. `nonzero` says where the student has any weight."""

    def weakest(self) -> float:
        """The least penalty that may be called best."""

    def rival_penalties(self, alphas: Array) -> Array:
        """Where the merit may have a second maximum, or NaN."""

    def scaled_gradient(self, gradient: Array, student: Student) -> Array:
        """The merit's derivative in log λ, rescaled so that it crosses 0 only where the search should stop."""
