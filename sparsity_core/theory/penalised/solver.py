"""Saddle points of Σ loss(y, b + w·x/√N) + λ(a‖w‖₁ + (1 − a)‖w‖²/2). The student is reported as J = w/ω."""

import math
from abc import abstractmethod
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np

from sparsity_core.model.arguments import CONTINUOUS_NOISE
from sparsity_core.model.options import PENALTY
from sparsity_core.model.penalties import ElasticNet, Penalty
from sparsity_core.model.results import Solution
from sparsity_core.model.saddles import Couplings, Saddles
from sparsity_core.numerics.arrays import Array
from sparsity_core.theory.base import Solver

from .bent import Bent
from .equations import Equations, Linearised
from .groups import Grouped
from .independent import Independent
from .logistic import LogisticLoss
from .parts import Loss
from .search import Near, roots
from .squared import SquaredLoss
from .stages import EXACT


class Penalised(Solver[ElasticNet | Penalty]):
    PENALTIES: ClassVar[tuple[type, ...]] = (ElasticNet,)
    WITH_GROUPS = (ElasticNet,)

    @property
    @abstractmethod
    def loss(self) -> Loss: ...

    @property
    def greatest_alpha(self) -> float:
        return math.inf

    def saddles(self, alphas: Array) -> Saddles:
        penalty = self.options.penalty
        return self.at(alphas, None if isinstance(penalty, str) else np.full_like(alphas, penalty))

    @property
    def equations(self) -> Equations:
        teacher, penalty, covariance = self.teacher, self.penalty, self.covariance
        if isinstance(penalty, Penalty):
            return Equations(teacher, self.loss, Bent(teacher, penalty), penalty)
        weights = Independent(teacher) if covariance.is_independent else Grouped(teacher, covariance)
        return Equations(teacher, self.loss, weights, penalty)

    def at(self, alphas: Array, penalties: Array | None, near: Solution | None = None) -> Saddles:
        """The saddle points with a penalty for each α, or else with the best ones."""
        equations = self.equations
        root, refusals = roots(equations, alphas, None if penalties is None else np.log(penalties), self._guess(near))
        if penalties is None:
            in_force, weakest = np.minimum(np.exp(root.log_penalty), PENALTY.high), self.loss.weakest()
            in_force[root.log_penalty <= math.log(weakest)] = weakest
        else:
            in_force = np.delete(penalties, list(refusals))
        return replace(self._described(equations, np.delete(alphas, list(refusals)), in_force, root), refusals=refusals)

    def _guess(self, near: Solution | None) -> Near | None:
        if near is None or not self.loss.attenuation * near.overlap:
            return None
        order, field_noise = near.order_parameters, math.sqrt(near.order_parameters["Q_hat"])
        unknowns = np.log([order["R_hat"] / self.loss.attenuation, near.penalty, field_noise**2 / order["K"]])
        own = np.full_like(self.loss.empty[1], near.intercept / math.hypot(1, order["omega"]))
        return near.alpha, np.hstack([unknowns - math.log(field_noise), own, math.log(near.penalty)])

    def _described(self, equations: Equations, alphas: Array, penalties: Array, root: Linearised) -> Saddles:
        t, student = self.teacher.sparsity, equations.student(root.points, alphas, EXACT.order)
        drive, threshold, scale = np.exp(root.points.T[:3])
        nonzero, along, length = student.n_eff >= equations.weights.fewest, student.along(t), student.length(t)
        prediction, field_noise = self.loss.prediction(student, drive), penalties / threshold
        reaction, overlap = student.freedom * scale / field_noise, nonzero * math.sqrt(t) * along / length
        size, own = scale * np.exp(prediction.log_size), root.points[:, 3:-1]
        measures: dict[str, Any] = self.loss.measures(size, reaction, prediction.cotangent, own, nonzero)
        settings = np.array(equations.shrinking(root.points, alphas)).T

        def couplings(index: int) -> Couplings:
            return equations.weights.couplings(settings[index].tolist(), float(nonzero[index] * length[index]))

        return Saddles(
            alpha=alphas,
            overlap=overlap,
            generalization_error=np.arctan2(student.across, nonzero * along) / math.pi,
            **measures,
            n_eff=nonzero * np.minimum(student.n_eff, 1),
            cost=np.where(nonzero, student.cost / length, 0),
            q=np.ones_like(alphas),
            residual=root.residual,
            replicon=1 - student.stability,
            order_parameters={
                "r": overlap,
                "omega": nonzero * scale * length,
                "V": nonzero * reaction,
                "Q_hat": field_noise**2,
                "R_hat": student.signal * field_noise,
                "K": field_noise / scale,
            },
            couplings=couplings,
            penalty=penalties,
        )


class Logistic(Penalised):
    @property
    def loss(self) -> Loss:
        return LogisticLoss(self.teacher, self.options.flips, self.options.cases)


class Lasso(Penalised):
    PENALTIES = (ElasticNet, Penalty)

    def __post_init__(self) -> None:
        super().__post_init__()
        CONTINUOUS_NOISE.number(self.teacher.noise)

    @property
    def loss(self) -> Loss:
        # With no noise at all, a bent penalty can find the teacher exactly, and then the signal s is infinite.
        least_noise = 1e-6 if isinstance(self.penalty, Penalty) else 0
        return SquaredLoss(replace(self.teacher, noise=max(self.teacher.noise, least_noise)))
