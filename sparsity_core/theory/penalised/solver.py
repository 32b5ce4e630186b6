"""Saddle points of Σ loss(y, b + w·x/√N) + λ(a‖w‖₁ + (1 − a)‖w‖²/2). The student is reported as J = w/ω."""

import math
from abc import abstractmethod
from dataclasses import dataclass

import numpy as np

from sparsity_core.model.arguments import CONTINUOUS_NOISE
from sparsity_core.model.options import PENALTY
from sparsity_core.model.results import Solution
from sparsity_core.model.saddles import Couplings, Saddles
from sparsity_core.numerics.arrays import Array
from sparsity_core.theory.base import Solver

from .equations import Equations
from .groups import Grouped
from .independent import Independent
from .logistic import LogisticLoss
from .parts import Loss
from .search import EXACT, Guess, Root, roots
from .squared import SquaredLoss


@dataclass(frozen=True)
class Penalised(Solver):
    @property
    @abstractmethod
    def loss(self) -> Loss: ...

    @property
    def greatest_alpha(self) -> float:
        return math.inf

    def saddles(self, alphas: Array) -> Saddles:
        penalty = self.options.penalty
        return self.at(alphas, None if isinstance(penalty, str) else np.full_like(alphas, penalty))

    def at(self, alphas: Array, penalties: Array | None, near: Solution | None = None) -> Saddles:
        """The saddle points with a penalty for each α, or else with the best ones."""
        options, teacher = self.options, self.teacher
        grouped = Grouped(teacher, options.correlation, options.group) if options.is_correlated else None
        equations = Equations(teacher, self.loss, grouped or Independent(teacher), options.l1_ratio)
        root = roots(equations, alphas, None if penalties is None else np.log(penalties), self._guess(near))
        if penalties is None:
            weakest = self.loss.weakest()
            penalties = np.minimum(np.exp(root.log_penalty), PENALTY.high)
            penalties[root.log_penalty <= math.log(weakest)] = weakest
        return self._described(equations, alphas, penalties, root)

    def _guess(self, near: Solution | None) -> Guess | None:
        if near is None or not self.loss.fidelity * near.overlap:
            return None
        order, field_noise = near.order_parameters, math.sqrt(near.order_parameters["Q_hat"])
        unknowns = np.log([order["R_hat"] / self.loss.fidelity, near.penalty, field_noise**2 / order["K"]])
        own = np.full_like(self.loss.empty[1], near.intercept / math.hypot(1, order["omega"]))
        return Guess(near.alpha, math.log(near.penalty), np.append(unknowns - math.log(field_noise), own))

    def _described(self, equations: Equations, alphas: Array, penalties: Array, root: Root) -> Saddles:
        t, student = self.teacher.sparsity, equations.student(root.unknowns, EXACT.order)
        drive, threshold, scale = np.exp(root.unknowns.T[:3])
        kept, along, length = student.n_eff >= equations.weights.fewest, student.along(t), student.length(t)
        stance, field_noise = self.loss.stance(student, drive), penalties / threshold
        reaction, overlap = student.freedom * scale / field_noise, kept * math.sqrt(t) * along / length
        size, own = scale * np.exp(stance.log_size), root.unknowns[:, 3:]
        measures = self.loss.measures(size, reaction, stance.cotangent, own, kept)
        settings = np.array([*equations.shrinking(root.unknowns), kept * length]).T

        def couplings(index: int) -> Couplings:
            return equations.weights.couplings(*settings[index].tolist())

        return Saddles(
            alpha=alphas,
            overlap=overlap,
            generalization_error=np.arctan2(student.across, kept * along) / math.pi,
            **measures,
            n_eff=kept * np.minimum(student.n_eff, 1),
            cost=np.where(kept, student.cost / length, 0),
            q=np.ones_like(alphas),
            residual=root.residual,
            # The problem is convex, so replica symmetry holds.
            replicon=np.zeros_like(alphas),
            order_parameters={
                "r": overlap,
                "omega": kept * scale * length,
                "V": kept * reaction,
                "Q_hat": field_noise**2,
                "R_hat": student.signal * field_noise,
                "K": field_noise / scale,
            },
            couplings=couplings,
            penalty=penalties,
        )


@dataclass(frozen=True)
class Logistic(Penalised):
    @property
    def loss(self) -> Loss:
        return LogisticLoss(self.teacher, self.options.flips, self.options.cases)


@dataclass(frozen=True)
class Lasso(Penalised):
    def __post_init__(self) -> None:
        CONTINUOUS_NOISE.number(self.teacher.noise)

    @property
    def loss(self) -> Loss:
        return SquaredLoss(self.teacher)
