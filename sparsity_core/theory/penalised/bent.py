"""The weights of independent inputs under least squares and a bent penalty.

A field u = sJ⁰ + z gives η = 0 up to |u| = τ, and beyond that η + τ·slope(x) = |u|, with x = αη/(sλ). The field is
explicit in the weight, so every average is a Gauss–Legendre sum over the weight, and any slope will do.

The fit is stable while the rule has no jump, so that m = min ∂u/∂η > 0, and while E[(∂η/∂u)²] < α, which is the
de Almeida–Thouless condition. The stability m·(1 − E[(∂η/∂u)²]/α) passes smoothly through 0 where either fails.
"""

import math
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from scipy.special import gammainc, ndtr

from sparsity_core.model.parts import parts, usual_count
from sparsity_core.model.penalties import Penalty
from sparsity_core.model.saddles import FEWEST
from sparsity_core.model.teacher import Teacher
from sparsity_core.numerics.arrays import Array, in_batches
from sparsity_core.numerics.normal import density
from sparsity_core.numerics.quadrature import legendre
from sparsity_core.theory.shrinkage import ShrunkField

from .independent import NoCouplings
from .parts import Shrinking, Student


@dataclass(frozen=True)
class _Rule:
    """The rule in the units of the field. `step` is the x of η = τ, which is 1 + V."""

    penalty: Penalty
    step: float
    jump: float = 0.0

    def field(self, output: Array, threshold: float) -> tuple[Array, Array]:
        x = output * self.step / threshold
        return output + threshold * self.penalty.slope(x), 1 + self.step * self.penalty.curvature(x)

    def output(self, field: Array, threshold: float) -> Array:
        return self.penalty.prox(field * self.step / threshold, self.step) * threshold / self.step


@dataclass(frozen=True)
class Bent:
    teacher: Teacher
    penalty: Penalty
    greatest_threshold: float = math.inf
    """Noise is added so that τ stays below this. It is negligible until τ comes within a factor of five."""
    fewest: ClassVar[float] = FEWEST
    is_costly: ClassVar[bool] = False

    def _parts(self, signal: Array, threshold: Array, unit: Array) -> tuple[Array, Array, Array]:
        """Weights, means and variances of J⁰, a row for each α. By symmetry only u > 0 is summed, and counts twice."""
        shape, breaks = self.teacher.shape, self.penalty.breaks[:, None]
        kinks = np.minimum(signal * unit * breaks + threshold * self.penalty.slope(breaks), signal * shape.scales[-1])
        weights, scales = (
            x + 0 * signal[:, None] for x in parts(shape, self.teacher.sparsity, signal, threshold, *kinks)
        )
        if not shape.is_discrete:
            return 2 * weights, 0 * scales, scales**2
        means = np.hstack([scales, -scales[:, 1:]])
        return np.hstack([2 * weights[:, :1], weights[:, 1:], weights[:, 1:]]), means, 0 * means

    def _panels(self, shrinking: Shrinking, means: Array, widths: Array, reach: float) -> tuple[Array, ...]:
        """The row and part of each panel that is not empty, and its two ends in w − J⁰ for each nudge.

        Panels meet at the penalty's breaks, which move with a nudge, and at the middle of the first nudge's field.
        They end `reach` deviations out.
        """
        signal, threshold, *_, unit = shrinking
        s, tau, scale = (x[0, :, None, None] for x in (signal, threshold, signal * unit))
        mean, width = means[..., None], widths[..., None]
        edge = (tau - s * mean) / width
        deviations = np.where([False, False, True], np.hypot(np.maximum(edge, 0), reach), [-reach, 0, 0])
        # A weight of the wrong sign is too rare to count, once the signal is strong.
        is_inside = (deviations > edge) & (s * mean * tau > -(reach**2) / 4)
        places = is_inside * self.penalty.prox((s * mean + width * deviations) / scale, tau / scale)
        breaks = np.broadcast_to(self.penalty.breaks, (*means.shape, self.penalty.breaks.size))
        moving = np.sort(np.concatenate([places, np.clip(breaks, places[..., :1], places[..., -1:])], axis=-1))
        is_used = np.diff(moving) > 0
        is_used[:, 0, 0] |= ~is_used.any(axis=(1, 2))
        rows, columns, panels = np.nonzero(is_used)
        ends = moving[rows, columns, panels + np.array([[[0]], [[1]]])]
        units = np.where(np.isin(ends, self.penalty.breaks), unit[:, rows], unit[:1, rows])
        return rows, columns, *(ends * units - means[rows, columns])

    def _averages(self, order: int, *columns: Array) -> list[Array]:
        """The fields of `Student` after its signal. Here, as in `columns`, the rows are α and the columns nudges."""
        shrinking, t = Shrinking(*(x.T for x in columns)), self.teacher.sparsity
        signal, threshold, _, alpha, unit = shrinking
        weights, means, variances = self._parts(signal[0], threshold[0], unit[0])
        # In each part the field is normal. Given its deviation y, the signal sJ⁰ is `centres + leans·y`, on average.
        centres, spreads = signal[..., None] * means, signal[..., None] ** 2 * variances
        widths, step = np.sqrt(1 + spreads), threshold / (signal * unit)
        leans, least = spreads / widths, 1 - step * self.penalty.concavity

        count = order + 2 + order // 12
        # From here the axes are the nodes, the nudges and the panels.
        rows, part, low, high = self._panels(shrinking, means, widths[0], 1.8 * math.sqrt(count))
        s, tau, g, m = (x[:, rows] for x in (signal, threshold, step, abs(least)))
        (nodes, rule), width = np.array(legendre(count))[..., None, None], widths[:, rows, part]
        errors = low + (high - low) * nodes
        w = errors + means[rows, part]
        x = w / unit[:, rows]
        pull, stretch = tau * self.penalty.slope(x), 1 + g * self.penalty.curvature(x)
        y = (s * errors + pull) / width
        by_weight = density(y) * rule
        mass, eta, error = by_weight * stretch, s * w, y / width - pull
        signals = centres[:, rows, part] + leans[:, rows, part] * y
        sums = [x.sum(axis=0) for x in (by_weight, mass, by_weight * m / np.maximum(stretch, m), mass * eta)]
        sums += [np.einsum("n...,n...,n...->...", mass, x, other) for x in (eta, error) for other in (x, signals)]
        totals = np.add.reduceat(sums * (weights[rows, part] * s * (high - low) / width), np.unique(rows, True)[1], -1)
        freedom, n_eff, response, cost, square, aligned, error_square, error_aligned = totals

        # The rest of the error is the signal of the weights that are 0, and what the field does not tell of the others.
        edges = (threshold[..., None] - centres) / widths
        missed = centres**2 * (ndtr(edges) - ndtr(-centres))
        if variances.any():
            missed = (leans**2 * gammainc(1.5, edges**2 / 2) + leans / widths) / 2
        lost, power = np.vecdot(missed, weights), t * signal**2
        slope, shortfall = np.maximum(aligned / power, FEWEST**2), (lost - error_aligned) / power
        # Each form of the variance across the teacher keeps its digits where the other would cancel.
        scatter = np.where(slope < 0.5, square - power * slope**2, error_square + lost - power * shortfall**2)
        scatter += alpha * (threshold / self.greatest_threshold) ** 6
        scatter, freedom, n_eff = np.maximum([scatter, freedom, n_eff], FEWEST**1.5)
        return [x.T for x in (slope, shortfall, np.sqrt(scatter), freedom, n_eff, cost, least - response / alpha)]

    def student(self, shrinking: Shrinking, order: int) -> Student:
        width = 4 * order * usual_count(self.teacher.shape)
        averages = in_batches(lambda *columns: self._averages(order, *columns), width, *(x.T for x in shrinking))
        return Student(shrinking.signal, *(x.T for x in averages))

    def couplings(self, shrinking: list[float], length: float) -> ShrunkField:
        signal, threshold, *_, unit = shrinking
        field = self.teacher, _Rule(self.penalty, threshold / (signal * unit)), signal, threshold
        return ShrunkField(*field, length) if length else NoCouplings(*field, 1.0)
