"""A finite teacher and its examples, drawn from a seed."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from sparsity_core.model.covariance import Covariance
from sparsity_core.model.teacher import Teacher
from sparsity_core.numerics.arrays import Array

from .groups import correlate
from .patterns import PATTERNS, Matrix

BINARY, CONTINUOUS = "binary", "continuous"
# Sizes such as 1/√6 and 2/√6 cancel only to rounding.
TIE = 1e-10


def nearest_count(value: float) -> int:
    """Halves round up, where `round` would send 0.5 to 0."""
    return math.floor(value + 0.5)


class Draw(NamedTuple):
    teacher: Array
    X: Array
    """A row x/√N for each example."""
    y: Array
    taken: Array | None
    """Which rows of the user's matrix these are."""


@dataclass(frozen=True)
class Instance:
    """All that an instance depends on. Neither the method nor α's place in a sweep is part of it."""

    seed: int
    index: int
    size: int
    examples: int
    teacher: Teacher
    patterns: str | Matrix
    flips: float = 0.0
    outcome: str = BINARY
    cases: float = 0.5
    covariance: Covariance = Covariance()  # noqa: RUF009
    is_compact: bool = False
    """Gaussian patterns in single precision and stored by column, for a study that would not fit otherwise."""

    @property
    def relevant(self) -> int:
        """How many teacher couplings are non-zero. Fixed, so that no teacher is empty by chance."""
        return nearest_count(self.size * self.teacher.sparsity)

    def streams(self) -> list[np.random.Generator]:
        """Two independent generators: one draws the problem, and one serves the student."""
        key = (self.index, self.size, self.examples)
        return np.random.default_rng(np.random.SeedSequence(self.seed, spawn_key=key)).spawn(2)

    def _patterns(self, random: np.random.Generator) -> tuple[Array, Array | None]:
        if isinstance(self.patterns, Matrix):
            taken = random.choice(len(self.patterns.values), self.examples, replace=False)
            return self.patterns.values[taken], taken
        if self.is_compact:
            return random.standard_normal((self.size, self.examples), dtype=np.float32).T, None
        return PATTERNS[self.patterns](random, (self.examples, self.size)), None

    def _outcomes(self, sums: Array, noise: Array, flipped: Array) -> Array:
        """From each J⁰·x."""
        rule = self.teacher
        if self.outcome == CONTINUOUS:
            return np.asarray(sums / math.sqrt(self.size) + rule.noise * noise)
        # The field in units of √T, which stays finite at γ = ∞.
        signal = sums / math.sqrt(self.size * rule.sparsity)
        if rule.shape.weights.size > 1:
            signal[np.abs(signal) < TIE] = 0
        field = rule.signal_share * signal + rule.noise_share * noise + ndtri(self.cases)
        labels = np.copysign(1.0, np.where(field == 0, noise, field))  # The noise's sign is a fair coin.
        return np.where(flipped, -labels, labels)

    def draw(self, random: np.random.Generator) -> Draw:
        """The order of the draws is fixed for good, so that a seed keeps its instances. What is new comes last."""
        couplings = np.zeros(self.size)
        support = random.choice(self.size, self.relevant, replace=False)
        couplings[support] = self.teacher.shape.draw(random, self.relevant)
        X, taken = self._patterns(random)
        noise, flipped = random.standard_normal(self.examples), random.random(self.examples) < self.flips
        correlate(X, self.covariance, random)
        y = self._outcomes(np.asarray(X @ couplings.astype(X.dtype), dtype=float), noise, flipped)
        X *= 1 / math.sqrt(self.size)
        return Draw(couplings, X, y, taken)

    def tie_warning(self) -> str | None:
        """What to tell the user if J⁰·x can be exactly zero, with too little noise to blur its steps."""
        count, shape = self.relevant, self.teacher.shape
        if self.patterns != "binary" or not shape.is_discrete or self.teacher.noise * math.sqrt(self.size) >= 1:
            return None
        if self.outcome == CONTINUOUS or self.cases != 0.5:
            return None
        if shape.weights.size > 1:
            where = "can be exactly zero on ±1 patterns, where its sizes cancel"
        elif count % 2:
            return None
        else:
            where = f"is exactly zero on {math.comb(count, count // 2) / 2**count:.0%} of ±1 patterns"
        return (
            f"The teacher's field {where}. A fair coin labels these ties, and the results "
            f"{'may' if shape.weights.size > 1 else 'will'} not follow the theory; Gaussian patterns have no ties."
        )
