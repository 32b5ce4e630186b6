"""P(J) for a member of a group, as a Legendre series on each of many panels, which is made when first asked for."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from sparsity_core.model.teacher import Teacher, with_zeros
from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.normal import density

from .integrals import Group
from .member import REACH, Member, Mixture

_NODES, _WEIGHTS = legendre.leggauss(14)
_TO_SERIES = np.linalg.inv(legendre.legvander(_NODES, _NODES.size - 1))
_MOST_PANELS = 300
"""Around one size of the teacher."""


class _Table(NamedTuple):
    """Over η > 0. The series have the axes degree, (relevant or irrelevant) and panel."""

    edges: Array
    densities: Array
    tails: Array
    peaks: tuple[Array, Array]

    def at(self, series: Array, points: Array) -> Array:
        points = np.minimum(points, self.edges[-1])
        panels = np.minimum(np.searchsorted(self.edges, points, side="right"), self.edges.size - 1) - 1
        places = 2 * (points - self.edges[panels]) / np.diff(self.edges)[panels] - 1
        return np.asarray(np.maximum(legendre.legval(places, series[..., panels], tensor=False), 0))


def _edges(member: Member, reach: float) -> Array:
    """Even panels wherever a fixed size of the teacher has its η, and growing ones from 0 for the normal parts."""
    D, own = member.stiffness, math.sqrt(1 - member.correlation)
    finest, half = 2 * min(1 / (1 + member.ridge), own / D), (REACH * own + reach) / D
    width, centres = max(finest, 2 * half / _MOST_PANELS), (member.means - member.threshold) / D
    steps = np.round(centres / width)[:, None] + np.arange(-math.ceil(half / width) - 1, math.ceil(half / width) + 2)
    start, end = max(centres[0] + half, finest), (REACH * member.widths.max() + reach - member.threshold) / D
    growing = start * 1.25 ** np.arange(2 + math.log(max(end / start, 1), 1.25))
    graded = finest * 2.0 ** np.arange(math.log2(width / finest))
    return np.unique(np.concatenate([[0], steps[steps > 0] * width, graded, growing]))


def _densities(group: Group, member: Member, points: Array) -> Iterator[Array]:
    """For each part of `member`, the density of η at these points above 0."""
    grid, rho, cavity = group.grid, member.correlation, group.cavity()
    shifts = np.append(grid.shifts, -grid.shifts)
    for part, (mean, width, rest) in enumerate(zip(member.means, member.widths, member.rests, strict=True)):
        fields = member.threshold + member.stiffness * points - mean
        near = np.flatnonzero(abs(fields) < shifts.max() + REACH * width)
        columns, rows = np.nonzero(abs(fields[near, None] - shifts) < REACH * width)
        columns, halves = near[columns], rows % grid.shifts.size
        field = fields[columns] - shifts[rows]
        offset, slope = member.error(1, shifts[rows], part)
        turn = np.exp(1j * rho * grid.waves[halves, 0] * np.sign(shifts[rows]) * (offset + slope * field / width))
        total, square = np.zeros_like(turn), turn * turn
        for weights in (cavity * np.exp(-((rho * member.signal * rest * grid.waves) ** 2) / 2)).T[::-1]:
            total *= square
            total += weights[halves]
        heights = member.stiffness / width * density(field / width) * (total * turn).real
        yield np.bincount(columns, heights, points.size)


@dataclass(frozen=True, eq=False)
class GroupedCouplings:
    """Shares below `fewest` are lost in rounding, and count as 0."""

    teacher: Teacher
    group: Group
    length: float
    fewest: float
    gap: float = 0.0

    @lru_cache(maxsize=32)  # noqa: B019 (a `cached_property` would hold one lock for all instances)
    def _table(self) -> _Table:
        shape = self.teacher.shape
        mixture = Mixture.of(*with_zeros(shape, 1.0), shape.is_discrete)
        member, count = replace(self.group.member, mixture=mixture), shape.weights.size
        edges = _edges(member, self.group.grid.shifts[-1])
        halves = np.diff(edges)[:, None] / 2
        points = (edges[:-1, None] + halves * (1 + _NODES)).ravel()
        powers = (halves * _WEIGHTS).ravel() * points ** np.arange(3)[:, None]
        values, moments = np.zeros((2, points.size)), np.zeros((mixture.weights.size, 3))
        for part, heights in enumerate(_densities(self.group, member, points) if self.length else ()):
            values[int(part == 0)] += heights * (mixture.weights[part] if part else 1)
            moments[part] = powers @ heights
        series = np.moveaxis(values.reshape(2, -1, _NODES.size) @ _TO_SERIES.T, -1, 0)
        tails = -2 * halves[:, 0] * legendre.legint(series, lbnd=1)
        tails[0, :, :-1] += np.cumsum((4 * halves[:, 0] * series[0])[:, :0:-1], axis=1)[:, ::-1]
        mass, first, second = moments[1 : 1 + count].T
        seen, mass = mass > self.fewest, np.maximum(mass, self.fewest)
        centres = seen * shape.is_discrete * first / mass
        widths = np.sqrt(np.where(seen, second / mass - centres**2, edges[1] ** 2))
        return _Table(edges, series, tails, (centres / (self.length or 1), widths / (self.length or 1)))

    @property
    def peaks(self) -> tuple[Array, Array]:
        return self._table().peaks

    def densities(self, couplings: Array) -> tuple[Array, Array]:
        table, t = self._table(), self.teacher.sparsity
        values = table.at(table.densities, np.minimum(abs(couplings), 1e100) * self.length)
        relevant, irrelevant = self.length * np.where(values * table.edges[-1] < self.fewest, 0, values)
        return t * relevant, (1 - t) * irrelevant

    def log_tails(self, thresholds: Array) -> tuple[Array, Array]:
        table = self._table()
        shares = table.at(table.tails, np.minimum(thresholds, 1e100) * self.length)
        relevant, irrelevant = np.log(shares, out=np.full_like(shares, -np.inf), where=shares >= self.fewest)
        return relevant, irrelevant
