"""The rule η(u; τ) that turns the field u = sJ⁰ + z on a coupling into its unnormalised value x.

η is the proximal map of |x|^p, with the penalty's weight expressed by the threshold τ: η = 0 for |u| < τ.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.special import erf, gammainc

from sparsity_core.model.parts import parts, usual_count
from sparsity_core.model.teacher import Shape
from sparsity_core.numerics.arrays import Array, in_batches
from sparsity_core.numerics.normal import density, tail, tails


class Response(NamedTuple):
    """Averages over z, and over a J⁰ of unit second moment."""

    aligned: Array
    """The overlap with the teacher, E[J⁰η]."""
    noise: Array
    """The overlap with the noise, E[zη]."""
    scatter: Array
    """E[(η − aligned·J⁰)²], never formed by subtraction: it can be 1e-10 of E[η²]."""
    n_eff: Array
    """The share that is not zero, P(η ≠ 0)."""
    cost: Array
    """The mean penalty, E|η|^p."""


@dataclass(frozen=True)
class Shrinkage(ABC):
    p: float
    _NODES: ClassVar[int] = 1
    """The size of the rule behind one average."""

    def response(self, shape: Shape, signal: Array, threshold: Array, sparsity: float = 1.0) -> Response:
        """The averages for a J⁰ that follows `shape` with probability `sparsity`, and is zero otherwise.

        `signal` and `threshold` are flat arrays of one length. `aligned` is the slope E[J⁰η]/E[J⁰²].
        """
        of_part = self.of_size if shape.is_discrete else self.of_normal

        def averages(signal: Array, threshold: Array) -> Response:
            weights, scales = (values.T.copy() for values in parts(shape, sparsity, signal, threshold))
            aligned, noise, scatter, n_eff, cost = of_part(scales * signal, threshold)
            slope = aligned[1]
            if len(scales) > 2:  # Each part's own slope strays from the common one.
                slope = (weights * scales * aligned).sum(axis=0) / sparsity
                scatter = scatter + (aligned - scales * slope) ** 2
            return Response(slope, *(weights * np.array([noise, scatter, n_eff, cost])).sum(axis=1))

        return Response(*in_batches(averages, usual_count(shape) * self._NODES, signal, threshold))

    @abstractmethod
    def of_size(self, signal: Array, threshold: Array) -> Response:
        """The response for J⁰ = ±1."""

    @abstractmethod
    def of_normal(self, signal: Array, threshold: Array) -> Response:
        """The response for a standard normal J⁰."""

    @property
    def jump(self) -> float:
        """The smallest non-zero output, in units of τ."""
        return 2 * (1 - self.p) / (2 - self.p)

    def weight(self, threshold: Array) -> Array:
        """The λ for which η minimises (x − u)²/2 + λ|x|^p."""
        return np.asarray(threshold ** (2 - self.p) * self.jump ** (1 - self.p) / (2 - self.p))

    def field(self, output: Array, threshold: Array | float) -> tuple[Array, Array]:
        """The inverse u(x) = x + λp·x^(p−1) and its derivative, for x at or above the jump."""
        smallest = self.jump * threshold
        ratio = smallest / np.maximum(output, 1e-300)
        decay = ratio ** (1 - self.p)
        return output + (threshold - smallest) * decay, 1 - self.p / 2 * ratio * decay

    def output(self, field: Array, threshold: Array | float, steps: int = 8) -> Array:
        """η(u) for u ≥ τ. Since u(x) is convex with a slope in [1/2, 1], Newton's method needs few steps."""
        output = field - (1 - self.jump) * threshold
        for _ in range(steps if 0 < self.p < 1 else 0):  # For L0 and L1 the first guess is exact.
            reached, slope = self.field(output, threshold)
            output = output - (reached - field) / slope
        return np.asarray(output)


@dataclass(frozen=True)
class Hard(Shrinkage):
    """L0: a field above the threshold passes unchanged."""

    p: float = 0.0

    def of_size(self, signal: Array, threshold: Array) -> Response:
        near, far = threshold - signal, threshold + signal
        near_density, far_density, far_tail = density(near), density(far), tail(far)
        above, below = tails(near)
        n_eff, dropped = above + far_tail, below - far_tail
        lean = near_density - far_density
        scatter = signal * dropped * (signal * n_eff + 2 * lean) + (
            n_eff + near * near_density + far * far_density - lean * lean
        )
        return Response(signal * n_eff + lean, n_eff + threshold * (near_density + far_density), scatter, n_eff, n_eff)

    def of_normal(self, signal: Array, threshold: Array) -> Response:
        variance = 1 + signal * signal
        edge = threshold / np.sqrt(variance)
        n_eff = 2 * tail(edge)
        slope = n_eff + 2 * edge * density(edge)
        lost = gammainc(1.5, edge * edge / 2)  # 1 − slope
        return Response(signal * slope, slope, slope * (slope + variance * lost), n_eff, n_eff)


@dataclass(frozen=True)
class Soft(Shrinkage):
    """L1: a field above the threshold is reduced by it."""

    p: float = 1.0

    def of_size(self, signal: Array, threshold: Array) -> Response:
        # η = (z − near)₊ − (−z − far)₊: two ramps, of which at most one is non-zero.
        edges = np.array([threshold - signal, threshold + signal])
        height, (above, below) = density(edges), tails(edges)
        mean = height - edges * above
        variance = above + edges * (edges * above * below - height * (below - above)) - height * height
        n_eff = above[0] + above[1]
        scatter = variance[0] + variance[1] + 2 * mean[0] * mean[1]
        return Response(mean[0] - mean[1], n_eff, scatter, n_eff, mean[0] + mean[1])

    def of_normal(self, signal: Array, threshold: Array) -> Response:
        variance = 1 + signal * signal
        width = np.sqrt(variance)
        edge = threshold / width
        n_eff, dropped, height = 2 * tail(edge), erf(edge / math.sqrt(2)), 2 * density(edge)
        # What regression on u leaves of the variance of η, in units of that of u.
        unexplained = edge * (edge * n_eff - height) + dropped * n_eff
        cost = width * (height - edge * n_eff)
        return Response(signal * n_eff, n_eff, n_eff * n_eff + variance * unexplained, n_eff, cost)
