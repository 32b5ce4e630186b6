"""The shrinkage rule for 0 < p < 1, whose averages have no closed form.

They are integrals over the output x, in which the field u(x) is explicit.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import gammainc, ndtr

from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.normal import density, tail
from sparsity_core.numerics.quadrature import legendre

from .rules import Response, Shrinkage

_REACH = 8.0
"""Standard deviations beyond which a normal density counts for nothing."""

_LOG_RULE = legendre(14)
_LINEAR_RULE = legendre(36)


def _total(weights: Array, values: Array) -> Array:
    return np.asarray(np.einsum("...k,...k->...", weights, values))


@dataclass(frozen=True)
class Power(Shrinkage):
    _NODES = 64

    def _rule(self, mean: Array, width: Array, threshold: Array) -> tuple[Array, Array, Array]:
        """Outputs x, fields u and weights du for the part u > τ of a normal field, along a new last axis."""
        reach = np.hypot(np.maximum(threshold - mean, 0), _REACH * width)
        window = np.stack([np.maximum(threshold, mean - reach), mean + reach])
        start, stop = self.output(window, threshold, steps=2)[..., None]
        # u(x) is singular at x = 0, which the jump approaches as p → 1 or τ → 0. So small x go on a log scale.
        knee = np.clip(0.7 * width[..., None], start, stop)
        toe = np.maximum(start, knee / 100)
        outputs, steps = [], []
        for low, high in ((np.maximum(start, knee * 1e-11), toe), (toe, knee)):
            span = np.log(high / low)
            outputs.append(low * np.exp(span * _LOG_RULE[0]))
            steps.append(outputs[-1] * span * _LOG_RULE[1])
        outputs.append(knee + (stop - knee) * _LINEAR_RULE[0])
        steps.append((stop - knee) * _LINEAR_RULE[1])
        output = np.concatenate(outputs, axis=-1)
        field, slope = self.field(output, threshold[..., None])
        return output, field, np.concatenate(steps, axis=-1) * slope

    def of_size(self, signal: Array, threshold: Array) -> Response:
        signal, threshold = np.broadcast_arrays(signal, threshold)
        output, field, step = self._rule(signal, np.ones_like(signal), threshold)
        near, far = field - signal[..., None], field + signal[..., None]
        agreeing, opposed = step * density(near), step * density(far)
        near_edge, far_edge = threshold - signal, threshold + signal
        # Measured from the signal, so that the rule's rounding is not multiplied by it.
        mean = signal * tail(near_edge) + _total(agreeing, output - signal[..., None]) - _total(opposed, output)
        below, above = output - mean[..., None], output + mean[..., None]
        scatter = (
            _total(agreeing, below * below)
            + _total(opposed, above * above)
            + mean * mean * (ndtr(near_edge) - tail(far_edge))
        )
        noise = (
            _total(agreeing, near * below)
            + _total(opposed, far * above)
            + mean * (density(near_edge) - density(far_edge))
        )
        n_eff = tail(near_edge) + tail(far_edge)
        return Response(mean, noise, scatter, n_eff, _total(agreeing + opposed, output**self.p))

    def of_normal(self, signal: Array, threshold: Array) -> Response:
        signal, threshold = np.broadcast_arrays(signal, threshold)
        variance = 1 + signal * signal
        width = np.sqrt(variance)
        output, field, step = self._rule(np.zeros_like(signal), width, threshold)
        weights = 2 * step / width[..., None] * density(field / width[..., None])
        slope = _total(weights, field * output) / variance
        misfit = output - slope[..., None] * field
        edge = threshold / width
        scatter = slope * slope * (1 + variance * gammainc(1.5, edge * edge / 2)) + _total(weights, misfit * misfit)
        return Response(signal * slope, slope, scatter, 2 * tail(edge), _total(weights, output**self.p))
