"""Saddle points at given α: find where the curve crosses each, and keep the lowest free energy."""

import math

import numpy as np

from sparsity_core.model.saddles import Saddles
from sparsity_core.numerics.arrays import Array
from sparsity_core.theory.continuation import Branches, Continued
from sparsity_core.theory.shrinkage import Soft

from .couplings import ThermalCouplings
from .equations import Averages, Ensemble
from .trace import trace, whole_trace


class Gibbs(Continued):
    PENALTIES = (Soft, type(None))
    NEEDS_FINITE_FIELD = (
        "an infinite field has no meaning at a finite beta: the penalty would outweigh every training error, and "
        "the student would ignore the examples. Use norm='L1' with a finite field, or norm='none'"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if math.isinf(self.options.field):
            raise ValueError(self.NEEDS_FINITE_FIELD)

    def curve(self, is_whole: bool = False) -> Branches:
        return (whole_trace if is_whole else trace)(Ensemble(self.teacher, self.options.field, self.options.beta))

    def described(self, alphas: Array, points: Array) -> Saddles:
        teacher, field = self.teacher, self.options.field
        averages = Averages(Ensemble(teacher, field, self.options.beta), points)
        site, patterns = averages.site, averages.patterns
        norm = site.q + site.variance
        label_alignment = teacher.signal_share * averages.alignment
        settings = np.column_stack([averages.q_hat, averages.r_hat, site.stiffness])
        return Saddles(
            alpha=alphas,
            overlap=site.overlap / np.sqrt(norm),
            generalization_error=np.arctan2(np.sqrt(site.orthogonal + site.variance), averages.alignment) / np.pi,
            label_error=np.arctan2(np.sqrt(averages.stray_variance + site.variance), label_alignment) / np.pi,
            training_error=patterns.training_error,
            n_eff=np.ones_like(alphas),
            cost=site.cost,
            q=site.q / norm,
            residual=np.abs(averages.residuals).max(axis=1),
            replicon=alphas * patterns.squared_response * site.squared_response / site.variance**2,
            order_parameters={
                "q": site.q / norm,
                "r": site.overlap / np.sqrt(norm),
                "q_hat": averages.q_hat,
                "r_hat": averages.r_hat,
                "lambda": (averages.q_hat - site.stiffness) / 2,
            },
            couplings=lambda i: ThermalCouplings(teacher.sparsity, teacher.shape, field, *settings[i].tolist()),
        )
