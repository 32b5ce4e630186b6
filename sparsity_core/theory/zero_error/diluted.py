"""Saddle points at h = ∞: the zero-error student of least cost."""

import math
from functools import lru_cache
from typing import ClassVar

import numpy as np

from sparsity_core.model.arguments import ALPHA
from sparsity_core.model.saddles import Jump, Saddles
from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.folds import Route, winners
from sparsity_core.theory.base import Solver
from sparsity_core.theory.shrinkage import Shrinkage, ShrunkField, Soft

from .equations import Equations, Point
from .trace import Trace, traced


def _cost(equations: Equations, point: Point) -> Array:
    return np.asarray(point.raw_cost / point.length**equations.shrinkage.p)


def saddles_of(equations: Equations, point: Point, alphas: Array) -> Saddles:
    shrinkage, load = equations.shrinkage, point.load
    stiffness = point.length ** (2 - shrinkage.p) / shrinkage.weight(point.threshold)
    field_noise = stiffness / point.length
    # α·P(margin = 0)·E[η′²]/E[η′]², which is infinite if η jumps.
    replicon = point.alpha * load.support / point.n_eff
    residual = np.maximum(abs(point.mismatch), abs(point.alpha / alphas - 1))
    convex = {"kappa": load.kappa} if equations.fixes_summed_margin else {}
    return Saddles(
        alpha=alphas,
        overlap=point.overlap,
        generalization_error=np.arctan2(point.misalignment, point.overlap / math.sqrt(equations.teacher.sparsity))
        / math.pi,
        label_error=np.arctan2(point.sine, point.cosine) / math.pi,
        training_error=np.zeros_like(alphas),
        n_eff=np.minimum(point.n_eff, 1),
        cost=_cost(equations, point),
        q=np.ones_like(alphas),
        residual=np.maximum(residual, abs(replicon - 1)) if convex else residual,
        replicon=np.full_like(alphas, math.inf) if shrinkage.jump else replicon,
        order_parameters={
            "r": point.overlap,
            "Q": point.noise_response / field_noise,
            "Q_hat": field_noise**2,
            "R_hat": point.signal * field_noise,
            "K": stiffness,
            **convex,
        },
        couplings=lambda i: ShrunkField(
            equations.teacher,
            shrinkage,
            float(point.signal[i]),
            float(point.threshold[i]),
            float(point.length[i]),
        ),
    )


def _on_branches(equations: Equations, branches: Array, alphas: Array) -> Saddles:
    trace = traced(equations)
    return saddles_of(equations, trace.polished(alphas, trace.segments(2 * branches, alphas)), alphas)


@lru_cache(maxsize=512)
def route(equations: Equations) -> Route:
    """The branches of least cost. Along a branch, the cost grows with α at the rate g/(2Q) = Q·Q̂/(2α)."""

    def costs(pair: Array, level: float) -> tuple[Array, Array]:
        sides = _on_branches(equations, pair, np.full(2, math.exp(level)))
        return sides.cost, sides.order_parameters["Q"] * sides.order_parameters["Q_hat"] / (2 * sides.alpha)

    trace = traced(equations)
    return winners(np.log(trace.alpha[trace.ends]).reshape(-1, 2), costs)


@lru_cache(maxsize=512)
def jumps(equations: Equations) -> tuple[Jump, ...]:
    changes = route(equations).changes(ALPHA.low, ALPHA.high)
    return tuple(Jump.between(_on_branches(equations, pair, np.full(2, math.exp(level)))) for pair, level in changes)


@lru_cache(maxsize=64)
def exact_folds(equations: Equations) -> Trace:
    return traced(equations).with_turning_points()


class Diluted(Solver[Shrinkage]):
    """The paper's student, on the sphere."""

    PENALTIES: ClassVar[tuple[type, ...]] = (Shrinkage,)

    @property
    def equations(self) -> Equations:
        return Equations(self.teacher, self.penalty)

    def saddles(self, alphas: Array) -> Saddles:
        return _on_branches(self.equations, route(self.equations).at(np.log(alphas)), alphas)

    def branches(self, alpha: float) -> Saddles:
        trace = exact_folds(self.equations)
        found = trace.reaching(alpha)
        alphas = np.full(found.size, alpha)
        return saddles_of(self.equations, trace.polished(alphas, trace.segments(found, alphas)), alphas)

    def jumps(self) -> tuple[Jump, ...]:
        return jumps(self.equations)


class Convex(Diluted):
    """The linear program, which fixes the summed margin instead."""

    PENALTIES = (Soft,)

    @property
    def equations(self) -> Equations:
        return Equations(self.teacher, self.penalty, fixes_summed_margin=True)
