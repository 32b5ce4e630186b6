"""The averages over a group that the saddle-point equations need."""

import math
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from sparsity_core.model.covariance import Covariance
from sparsity_core.model.parts import parts, rough_parts
from sparsity_core.model.saddles import FEWEST
from sparsity_core.model.teacher import Teacher
from sparsity_core.numerics.arrays import Array
from sparsity_core.theory.penalised.independent import FAINTEST
from sparsity_core.theory.penalised.parts import Shrinking, Student

from .couplings import GroupedCouplings
from .grid import FULL_DEPTH, Grid, grid_for
from .integrals import Group
from .member import REACH, Member, Mixture

_NEARBY = 0.03
_SLOPE_DEPTH = 9.0
"""Enough for the derivatives, which only steer."""


class _Rule(NamedTuple):
    """All that is held fixed while Newton's method converges, so that the equations are smooth."""

    depth: float
    place: Array
    least_threshold: float
    mixture: Mixture
    grid: Grid
    centred: bool
    """Whether most of the signal comes through, so that averages cancel less about sJ⁰ than about 0."""


@dataclass(frozen=True, eq=False)
class Grouped:
    """Serves one search, whose rules it remembers."""

    teacher: Teacher
    covariance: Covariance
    _rules: list[_Rule] = field(default_factory=list)
    fewest: ClassVar[float] = 1e-12
    """The Fourier integrals are good to an absolute 1e-15 or so."""
    is_costly: ClassVar[bool] = True

    def _rule(self, depth: float, signal: float, threshold: float, ridge: float) -> _Rule:
        shape, own = self.teacher.shape, 1 - self.covariance.correlation
        place = np.log([1 + signal, 1 + threshold, own + ridge])
        for rule in self._rules:
            if rule.depth == depth and abs(rule.place - place).max() < _NEARBY and threshold >= rule.least_threshold:
                return rule
        sparsity, blur = self.teacher.sparsity, math.sqrt(own)
        rough = rough_parts(shape, sparsity, blur * signal, threshold / blur) if depth <= _SLOPE_DEPTH else None
        weights, scales = rough or (rows[0] for rows in parts(shape, sparsity, own * signal, threshold, blur=blur))
        mixture = Mixture.of(weights, scales, shape.is_discrete)
        member = Member(mixture, self.covariance.correlation, signal, threshold, ridge)
        grid = grid_for(member, self.covariance.group, depth)
        # Once u reaches the threshold, a slightly lower one wakes many more of the zeros than the grid allows for.
        least = threshold - _NEARBY / 2 * math.sqrt(own) if threshold - grid.shifts[-1] < REACH * math.sqrt(own) else 0
        self._rules.append(_Rule(depth, place, least, mixture, grid, bool(signal > 2 * threshold and ridge < 1)))
        return self._rules[-1]

    def _group(self, rule: _Rule, signal: float, threshold: float, ridge: float) -> Group:
        member = Member(rule.mixture, self.covariance.correlation, signal, threshold, ridge)
        return Group(member, self.covariance.group, rule.grid)

    def _averages(self, rule: _Rule, signal: float, threshold: float, ridge: float) -> list[float]:
        """The fields of `Student` after its signal."""
        t, rho = self.teacher.sparsity, self.covariance.correlation
        aligned, square, n_eff, unweighted, cost = self._group(rule, signal, threshold, ridge).averages(rule.centred)
        scatter, excess, D = square - aligned * aligned / t, aligned / (signal * t), 1 - rho + ridge
        # As for independent inputs, an empty student is finite, but too short to matter.
        if min(n_eff, scatter * D**2) < self.fewest / 100:
            return [FEWEST**2, 1, FEWEST**0.75, FEWEST**1.5, FEWEST**1.5, 0, 1]
        slope, shortfall = max(rule.centred + excess, FEWEST**2), (1 - rule.centred) - excess
        freedom = ((1 - rho) * n_eff + rho * ridge / D * unweighted) / D
        return [slope, shortfall, math.sqrt(scatter), freedom, n_eff, cost, 1]

    def _nearby(self, settings: Array, depth: float) -> Array:
        """The averages at each row of settings, all of which are close to the first."""
        rule = self._rule(depth, *settings[0])
        if depth <= _SLOPE_DEPTH or len(settings) == 1:
            return np.array([self._averages(rule, *row) for row in settings])
        exact, table = self._averages(rule, *settings[0]), self._nearby(settings, _SLOPE_DEPTH)
        return np.asarray(exact * np.divide(table, table[0], out=np.ones_like(table), where=table[0] != 0))

    def student(self, shrinking: Shrinking, order: int) -> Student:
        settings = np.stack([np.maximum(shrinking.signal, FAINTEST), *shrinking[1:3]], axis=-1)
        table = np.full((*shrinking.signal.shape, 7), math.nan)
        for index in np.flatnonzero(np.isfinite(settings).all(axis=(0, 2))):
            table[:, index] = self._nearby(settings[:, index], {4: 5.0, 8: _SLOPE_DEPTH}.get(order, FULL_DEPTH))
        return Student(shrinking.signal, *np.moveaxis(table, -1, 0))

    def couplings(self, shrinking: list[float], length: float) -> GroupedCouplings:
        signal, threshold, ridge, *_ = shrinking
        rule = self._rule(FULL_DEPTH, max(signal, FAINTEST), threshold, ridge)
        return GroupedCouplings(self.teacher, self._group(rule, signal, threshold, ridge), length, self.fewest)
