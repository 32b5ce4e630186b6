"""P(J) under the reweighted law of the field: a mixture, over the clusters, of normal laws cut off at the gap."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import log_ndtr, logsumexp

from sparsity_core.model.teacher import Teacher
from sparsity_core.numerics.arrays import Array, in_batches
from sparsity_core.numerics.normal import PEAK
from sparsity_core.numerics.quadrature import legendre

from .site import Cluster, Rule

_NODES = 40
_EVEN_RULE = legendre(48)
_FARTHEST = 1e6
"""A |J| far past any mass, which keeps squares finite."""


def _log_density(x: Array) -> Array:
    return np.asarray(math.log(PEAK) - x * x / 2)


@dataclass(frozen=True)
class ClusteredField:
    """The names and units are those of `site.py`.

    A size |j| comes from the clusters within `rule.reach` of one field, its source. Sources up to twice that reach
    above the switch are summed over nodes. Beyond, no cluster's law is cut off, and the mixture is normal.
    """

    teacher: Teacher
    tilt: float
    slack: float
    switch: float
    jump: float
    spread: float
    signal: float
    length: float

    @property
    def _rule(self) -> Rule:
        return Rule(*np.array([self.tilt, self.slack, self.switch, self.jump])[:, None, None])

    @property
    def gap(self) -> float:
        return float(self._rule.gap.item()) / self.length

    @property
    def _parts(self) -> tuple[Array, Array]:
        """For each part of the teacher, the mean (up to its sign) and the deviation of the field a."""
        shape = self.teacher.shape
        return self.spread * self.signal * shape.means, self.spread * np.sqrt(1 + self.signal**2 * shape.variances)

    @property
    def peaks(self) -> tuple[Array, Array]:
        (means, widths), unit = self._parts, self.slack * self.length
        centres = np.maximum((means - (1 - self.jump) * self.switch) / unit, self.gap)
        return centres, np.sqrt(widths**2 + self.slack) / unit

    def _mixed(self, fields: Array, blur: float, is_tail: bool) -> Array:
        """The log density or log tail of |a + normal(0, blur)|, given J⁰ ≠ 0 and given J⁰ = 0."""
        (means, widths), log_weights = self._parts, np.log(self.teacher.shape.weights)

        def folded(fields: Array, mean: Array | float, width: Array | float) -> Array:
            width = np.sqrt(width**2 + blur)
            sides = (mean - fields) / width, (-mean - fields) / width
            return np.asarray(
                np.logaddexp(*map(log_ndtr, sides))
                if is_tail
                else np.logaddexp(*map(_log_density, sides)) - np.log(width)
            )

        def relevant(fields: Array) -> list[Array]:
            return [np.logaddexp.reduce(folded(fields, means, widths) + log_weights, axis=1)]

        return np.stack([in_batches(relevant, means.size, fields[:, None])[0], folded(fields, 0, self.spread)])

    @cached_property
    def _clusters(self) -> tuple[Array, Array]:
        """For each node and sign of j: its cut, and the log weight of the uncut normal for either kind of input."""
        rule = self._rule
        (offsets, steps), (even, even_steps) = rule.window(_NODES), _EVEN_RULE
        offsets = np.hstack([offsets, rule.reach * (1 + 2 * even)])
        steps = np.hstack([steps, 2 * rule.reach * even_steps])
        cluster = Cluster(rule, offsets)
        possible = cluster.on[:, 0] > 0
        cuts, nodes = cluster.cuts[:, 0][possible], np.nonzero(possible)[1]
        log_chances = self._mixed(self.switch + offsets[0], 0, False) + np.log(steps)
        return cuts, log_chances[:, nodes] + np.log(cluster.on[:, 0][possible]) - log_ndtr(-cuts)

    def _logs(self, couplings: Array, is_tail: bool) -> Array:
        """The log density or log tail of |J|, given J⁰ ≠ 0 and given J⁰ = 0."""
        (cuts, log_weights), root, reach = self._clusters, math.sqrt(self.slack), self._rule.reach.item()
        sizes = np.clip(abs(couplings), self.gap, _FARTHEST)
        sources = self.slack * self.length * sizes + (1 - self.jump) * self.switch
        near = sources < self.switch + 2 * reach

        def summed(sizes: Array) -> list[Array]:
            deviations = cuts + root * self.length * (sizes - self.gap)
            shares = log_ndtr(-deviations) if is_tail else _log_density(deviations) - math.log(root)
            return list(logsumexp(log_weights[:, None, :] + shares, axis=2))

        logs = np.empty((2, sizes.size))
        logs[:, ~near] = self._mixed(sources[~near], self.slack, is_tail)
        logs[:, near] = in_batches(summed, cuts.size, sizes[near, None])
        if not is_tail:
            return logs + math.log(self.slack * self.length)
        logs[:, near] = np.logaddexp(logs[:, near], self._mixed(np.array([self.switch + 3 * reach]), 0, True))
        return logs

    def densities(self, couplings: Array) -> tuple[Array, Array]:
        relevant, irrelevant = np.exp(self._logs(couplings, False)) * (abs(couplings) >= self.gap) / 2
        return self.teacher.sparsity * relevant, (1 - self.teacher.sparsity) * irrelevant

    def log_tails(self, thresholds: Array) -> tuple[Array, Array]:
        relevant, irrelevant = self._logs(thresholds, True)
        return relevant, irrelevant
