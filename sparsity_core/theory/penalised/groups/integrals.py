"""Integrals over u and k, for one or two members of a group among all the others."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sparsity_core.numerics.arrays import Array

from .grid import Grid
from .member import Member, Transforms

_WORKING_SIZE = 2**12
"""Nodes times parts at a time, so that the temporaries fit the processor's cache."""


class Group(NamedTuple):
    """The Jacobian dG/du is 1 + pull·n for n members with η ≠ 0, which gives each integrand its two terms."""

    member: Member
    size: int
    grid: Grid

    @property
    def _pull(self) -> float:
        return self.member.correlation / self.member.stiffness

    def _blocks(self, centred: bool) -> Iterator[tuple[Transforms, Array, Array, Array]]:
        """For a few u at a time: the transforms, and the weights of the rest when 1, 2 or 3 members are left out."""
        member, B, grid = self
        kernel = grid.kernel(member.correlation)
        rows = max(_WORKING_SIZE // (kernel.shape[1] * member.mixture.weights.size), 1)
        for start in range(0, len(kernel), rows):
            block = slice(start, start + rows)
            of = member.transforms(grid.shifts[block], member.correlation * grid.waves[block], centred)
            chi = of.one[0]
            rest = kernel[block] * chi ** max(B - 3, 0)
            others = rest * chi if B > 2 else rest
            yield of, others * chi, (B - 1) * others, (B - 1) * (B - 2) * rest

    def averages(self, centred: bool) -> list[float]:
        """E[J⁰ᵀΣf]/B and E[fᵀΣf]/B for f = η − centred·sJ⁰, n_eff with and without the Jacobian, and E|η|."""
        pull, rho, sums = self._pull, self.member.correlation, np.zeros(6)
        for of, one, two, three in self._blocks(centred):
            active = of.one[1]
            # The weights of a member, or of a pair, and what is added for each of them that has η ≠ 0.
            single, pair = np.array([one + pull * active * two, pull * one]), two + pull * active * three
            partner = rho * np.array([of.f[0] * pair + pull * two * of.f[1], pull * two * of.f[0]])
            integrands = (
                of.one * single,
                of.Jf * single + of.J * partner,
                of.ff * single + of.f * partner,
                active * single,
                active * one,
                of.size * single,
            )
            sums += [values.real.sum() for values in integrands]
        return list(sums[1:] / sums[0])

    def cavity(self) -> Array:
        """The weights at each node of a member with η ≠ 0, whose exp(iκe) is left out."""
        pull = self._pull
        return np.concatenate([(1 + pull) * one + pull * of.one[1] * two for of, one, two, _ in self._blocks(False)])
