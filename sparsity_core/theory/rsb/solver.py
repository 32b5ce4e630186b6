"""Saddle points at given α: follow the curve as far as rounding allows, and keep the least cost."""

import math
from dataclasses import replace

import numpy as np

from sparsity_core.errors import UnsolvedError
from sparsity_core.model.arguments import ALPHA
from sparsity_core.model.saddles import Saddles
from sparsity_core.numerics.arrays import Array
from sparsity_core.theory.continuation import Branches, Continued
from sparsity_core.theory.shrinkage import Hard, Soft

from .couplings import ClusteredField
from .equations import Equations, Sides
from .trace import NEAREST_CAPACITY, trace, whole_trace


def _refusal(alpha: float, limit: float, resumes: float) -> UnsolvedError:
    where = f"between {limit:.10g} and {resumes:.10g}" if resumes < math.inf else f"above {limit:.10g}"
    reason = f"{where} the correction is so small that rounding hides it. Change alpha, or use rsb=0."
    return UnsolvedError(f"alpha={alpha:.10g} is not solved with rsb=1: {reason}", alpha, limit=limit, resumes=resumes)


class OneStep(Continued):
    PENALTIES = (Soft, Hard)

    def curve(self, is_whole: bool = False) -> Branches:
        return (whole_trace if is_whole else trace)(Equations(self.teacher, self.penalty))

    @property
    def greatest_solved_alpha(self) -> float:
        last = min(self.curve().last_alpha, NEAREST_CAPACITY * self.greatest_alpha)
        return last if last < ALPHA.high else self.greatest_alpha

    def saddles(self, alphas: Array) -> Saddles:
        gaps = [(self.greatest_solved_alpha, math.inf), *self.curve().gaps]
        refusals = {
            row: _refusal(alpha, low, high)
            for low, high in gaps
            for row, alpha in enumerate(alphas.tolist())
            if low < alpha < high
        }
        return replace(super().saddles(np.delete(alphas, list(refusals))), refusals=refusals)

    def described(self, alphas: Array, points: Array) -> Saddles:
        teacher, sides = self.teacher, Sides(Equations(self.teacher, self.penalty), points)
        coupling, length, unit = sides.site, sides.length, sides.field_unit
        overlap, field_noise = coupling.gain * teacher.sparsity / length, sides.spread * unit
        settings = np.column_stack([*sides.rule, sides.spread, sides.signal, length])
        return Saddles(
            alpha=alphas,
            overlap=overlap,
            generalization_error=np.arctan2(np.sqrt(coupling.scatter + coupling.variance), sides.alignment) / np.pi,
            label_error=np.arctan2(np.sqrt(sides.stray + coupling.variance), teacher.signal_share * sides.alignment)
            / np.pi,
            training_error=np.zeros_like(alphas),
            n_eff=np.minimum(coupling.active, 1),
            cost=sides.cost,
            q=np.ones_like(alphas),
            residual=np.abs(sides.residuals).max(axis=1),
            replicon=None,
            order_parameters={
                "r": overlap,
                "q0": sides.shared / length**2,
                "mu": sides.mu,
                "Q": coupling.slope / (length * unit),
                "Q0_hat": field_noise**2,
                "Q1_hat": field_noise**2 + unit**2,
                "R_hat": sides.signal * field_noise,
                "K": length * unit,
            },
            couplings=lambda index: ClusteredField(teacher, *settings[index].tolist()),
        )
