"""Learning curves sampled for drawing: they end exactly at the capacity, and break exactly at a jump."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from sparsity_core.model.arguments import ALPHA
from sparsity_core.model.results import Curve
from sparsity_core.model.teacher import Teacher
from sparsity_core.numerics.arrays import Array, frozen
from sparsity_core.theory import solver
from sparsity_core.theory.bayes import curves
from sparsity_core.theory.bayes.branches import nearest_route, optimal_route
from sparsity_core.theory.problem import Model

from . import references

_BESIDE = np.array([1 - 1e-9, 1 + 1e-9])
_NEAR_END = 1 - np.array([0.1, 0.05, 0.02, 0.01, 0.003, 0.001, 0])


@dataclass(frozen=True, eq=False)
class Line:
    """Values over α, with a row of NaN at each jump."""

    alpha: Array
    values: Array

    @classmethod
    def broken(cls, alphas: Array, values: Array, jumps: Sequence[float]) -> "Line":
        breaks = np.searchsorted(alphas, jumps)
        return cls(frozen(np.insert(alphas, breaks, math.nan)), frozen(np.insert(values, breaks, math.nan)))

    @property
    def jumps(self) -> "Line":
        """The vertical segments that the line leaves out."""
        around = (np.flatnonzero(np.isnan(self.alpha))[:, None] + np.array([-1, 1, 0])).ravel()
        return Line(self.alpha[around], self.values[around])


@lru_cache(maxsize=16)
def _grid(focus: float) -> Array:
    return frozen(np.concatenate([np.linspace(ALPHA.low, focus, 140), np.geomspace(focus, ALPHA.high, 60)]))


def _alphas(focus: float, end: float, jumps: Sequence[float] = ()) -> Array:
    """The whole domain up to `end`, most finely below `focus`."""
    extra = [end * _NEAR_END, *(jump * _BESIDE for jump in jumps)]
    alphas = np.unique(np.concatenate([_grid(focus), *extra]))
    return np.asarray(alphas[(alphas >= ALPHA.low) & (alphas <= min(end, ALPHA.high))])


@lru_cache(maxsize=256)
def sweep(model: Model, focus: float) -> tuple[Curve, tuple[float, ...]]:
    """The curve, and the α of each of its jumps."""
    jumps = tuple(jump.alpha for jump in model.solver.jumps())
    return solver.curve(model, _alphas(focus, model.solver.greatest_solved_alpha, jumps)), jumps


@lru_cache(maxsize=1024)
def line(model: Model, focus: float, measure: str) -> Line:
    """An attribute of the curve, or one of its order parameters."""
    curve, jumps = sweep(model, focus)
    values = curve.order_parameters[measure] if measure in curve.order_parameters else getattr(curve, measure)
    return Line.broken(curve.alpha, values, jumps)


@lru_cache(maxsize=256)
def known_support(teacher: Teacher) -> Line:
    # This student needs only about n⁰_eff times as many examples, so its curve bends early.
    end = min(references.known_support_capacity(teacher), ALPHA.high)
    alphas = np.geomspace(ALPHA.low, end, 80)
    return Line.broken(alphas, references.known_support_error(teacher, alphas), ())


@lru_cache(maxsize=256)
def known_prior(teacher: Teacher, focus: float, optimal: bool = True) -> Line:
    """ε of the Bayes optimum, or else of message passing."""
    route = optimal_route if optimal else nearest_route
    jumps = curves.jumps(route, teacher)
    alphas = _alphas(focus, math.inf, jumps)
    return Line.broken(alphas, np.asarray(curves.follow(route, alphas, teacher).generalization_error), jumps)
