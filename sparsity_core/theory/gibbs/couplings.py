"""P(J) at a finite field: the law (8) of one coupling, averaged over its drive B = r̂J⁰ + √q̂·z."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import logsumexp

from sparsity_core.model.parts import parts, usual_count
from sparsity_core.model.teacher import Shape
from sparsity_core.numerics import half_line
from sparsity_core.numerics.arrays import Array, in_batches
from sparsity_core.numerics.normal import PEAK
from sparsity_core.numerics.quadrature import legendre

_WINDOW = 12.0
"""Deviations of the drive that are kept on each side of the integrand's estimated peak."""
_NEGLIGIBLE = 30.0
"""A panel this far below the peak, in the logarithm, is skipped."""
_EDGES = 100
"""About how many panels one average has."""
_LARGEST = 1e100
"""No weight is left at this |J|, and its square is still a number."""


@dataclass(frozen=True)
class ThermalCouplings:
    sparsity: float
    shape: Shape
    field: float
    q_hat: float
    r_hat: float
    stiffness: float

    @property
    def gap(self) -> float:
        return 0.0

    @property
    def peaks(self) -> tuple[Array, Array]:
        centers, widths = self._drive(self.shape.scales)
        drives = centers + widths * np.array([[-1.0], [0.0], [1.0]])
        root = math.sqrt(self.stiffness)
        _, means, variances = half_line.moments((self.field - drives) / root)
        return means[1] / root, np.hypot((means[2] - means[0]) / 2, np.sqrt(variances[1])) / root

    def densities(self, couplings: Array) -> tuple[Array, Array]:
        relevant, irrelevant = self._log_averages(self._log_density, couplings)
        return self.sparsity * np.exp(relevant), (1 - self.sparsity) * np.exp(irrelevant)

    def log_tails(self, thresholds: Array) -> tuple[Array, Array]:
        relevant, irrelevant = self._log_averages(self._log_tail, thresholds)
        return np.minimum(relevant + math.log(2), 0), np.minimum(irrelevant + math.log(2), 0)

    def _drive(self, scales: Array) -> tuple[Array, Array]:
        """The mean (up to its sign) and the deviation of B, for the parts of the teacher with these scales."""
        signal, discrete = self.r_hat * scales, self.shape.is_discrete
        return signal * discrete, np.hypot(math.sqrt(self.q_hat), signal * (not discrete))

    def _log_partition(self, drives: Array) -> tuple[Array, Array]:
        """The cut x = (h − B)/√K of the side J > 0, and log(√K·Z) less the x²/2 that grows for x < 0."""
        root = math.sqrt(self.stiffness)
        cut = (self.field - drives) / root
        other_side = half_line.log_mass((self.field + drives) / root) - np.minimum(cut, 0) ** 2 / 2
        return cut, np.logaddexp(_reduced_log_mass(cut), other_side)

    def _log_density(self, couplings: Array, drives: Array) -> Array:
        """log P(J | B) for J ≥ 0."""
        cut, partition = self._log_partition(drives)
        scaled = couplings * math.sqrt(self.stiffness)
        exponent = np.where(cut < 0, (cut + scaled) ** 2 / 2, scaled * (cut + scaled / 2))
        return np.asarray(math.log(self.stiffness) / 2 - exponent - partition)

    def _log_tail(self, thresholds: Array, drives: Array) -> Array:
        """log P(J > threshold | B)."""
        cut, partition = self._log_partition(drives)
        scaled = thresholds * math.sqrt(self.stiffness)
        exponent = np.where(cut < 0, np.maximum(cut + scaled, 0) ** 2 / 2, scaled * (cut + scaled / 2))
        return np.asarray(_reduced_log_mass(cut + scaled) - exponent - partition)

    def _log_averages(self, log_term: Callable[[Array, Array], Array], values: Array) -> tuple[Array, Array]:
        """log E[term(|J|, B)], given J⁰ ≠ 0 and given J⁰ = 0."""
        sizes, positions = np.unique(np.minimum(np.abs(values), _LARGEST).ravel(), return_inverse=True)

        def mixed(sizes: Array) -> tuple[Array, Array]:
            # A coupling of size |J| comes from a drive near h + K|J|.
            kinks, blur = self.field + self.stiffness * sizes, math.sqrt(self.q_hat + self.stiffness)
            weights, scales = parts(self.shape, 1.0, self.r_hat, kinks, blur=blur)
            if self.shape.is_discrete:
                weights, scales = np.hstack([weights, weights[:, 1:]]) / 2, np.hstack([scales, -scales[:, 1:]])
            columns = np.broadcast_arrays(sizes[:, None], *self._drive(scales))
            (logs,) = in_batches(partial(self._log_average, log_term), _EDGES, *(c.ravel() for c in columns))
            logs = logs.reshape(columns[0].shape)
            return logsumexp(logs[:, 1:], b=weights[:, 1:], axis=1), logs[:, 0]

        relevant, irrelevant = in_batches(mixed, 4 * usual_count(self.shape), sizes)
        return relevant[positions].reshape(np.shape(values)), irrelevant[positions].reshape(np.shape(values))

    def _edges(self, sizes: Array, center: Array, width: Array) -> Array:
        """Panel edges in B for each |J|, closing in geometrically wherever the integrand may be sharp."""
        field, stiffness = self.field, self.stiffness
        # The peak solves (B − center)/width² = J − ⟨J⟩, here with the soft threshold for ⟨J⟩.
        free = center + width**2 * sizes
        held = np.clip(free, -field, field)
        peak = held + (free - held) * stiffness / (stiffness + width**2)
        bulk = np.maximum(peak, center)
        anchors = np.stack(np.broadcast_arrays(-field, field, field + stiffness * sizes, peak, bulk), axis=1)
        finest = np.maximum(1 / np.sqrt(1 / stiffness + 1 / width**2), 1e-8 * width)
        steps = 2.5 ** np.arange(math.ceil(math.log(_WINDOW * (width / finest).max(initial=1), 2.5)) + 1)
        edges = anchors[..., None] + finest[:, None, None] * np.concatenate([-steps, [0], steps])
        low, high = (peak - _WINDOW * width)[:, None], (bulk + _WINDOW * width)[:, None]
        return np.sort(np.clip(edges.reshape(sizes.size, anchors.shape[1] * edges.shape[2]), low, high), axis=1)

    def _log_average(
        self, log_term: Callable[[Array, Array], Array], sizes: Array, center: Array, width: Array
    ) -> list[Array]:
        """The average over a normal drive. Both terms are log-concave in B, so the integrand has one peak."""

        def log_integrand(rows: Array, drives: Array) -> Array:
            scores = (drives - center[rows, None]) / width[rows, None]
            return np.asarray(log_term(sizes[rows, None], drives) - scores**2 / 2)

        edges = self._edges(sizes, center, width)
        heights, lengths = log_integrand(np.arange(sizes.size), edges), np.diff(edges, axis=1)
        top = heights.max(axis=1)
        matters = np.maximum(heights[:, :-1], heights[:, 1:]) >= top[:, None] - _NEGLIGIBLE
        rows, panels = np.nonzero(matters & (lengths > 0))
        nodes, weights = legendre(8)
        drives = edges[rows, panels, None] + lengths[rows, panels, None] * nodes
        # At an absurd |J| rounding exceeds the true rise above the highest edge, and must not overflow.
        relative = np.exp(np.minimum(log_integrand(rows, drives) - top[rows, None], _NEGLIGIBLE))
        sums = np.bincount(rows, (relative * weights).sum(axis=1) * lengths[rows, panels], sizes.size)
        return [top + np.log(np.maximum(sums * PEAK / width, 1e-300))]


def _reduced_log_mass(cut: Array) -> Array:
    """`half_line.log_mass` less x²/2 where x < 0, so that it stays small."""
    cut = np.maximum(cut, -10)
    return np.asarray(np.log(half_line.mass(cut)) - np.minimum(cut, 0) ** 2 / 2)
