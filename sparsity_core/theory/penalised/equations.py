"""The saddle-point equations of any loss with any law of the weights, and their derivatives.

    s = R̂/√Q̂        τ = λ/√Q̂        c = √Q̂/K        τ₁ = aτ        δ = (1 − a)τc        V = d·cτ/λ

A point has the logarithms of (s/attenuation, τ, c), then the unknowns of the loss's own, and last log λ. The first,
the drive, stays finite as the outcomes lose all meaning.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from sparsity_core.model.penalties import ElasticNet, Penalty
from sparsity_core.model.teacher import Teacher
from sparsity_core.numerics.arrays import Array

from .parts import Loss, Shrinking, Student, Weights

TRUSTED_STEP = 0.2
_NUDGE = 1e-5
_TIE_BREAK = 1e-6
"""A bent penalty can leave the error the same over a whole range of λ. This tilts the merit to its weakest end."""
_POWERS = np.array([[-0.5, 0, 1, 0], [-0.5, 0, 0, 0], [0.5, -1, 0, 0], [0, 0, 0, 1]])
"""The powers of the loss's averages in the drive, τ and c. An equation of its own passes unchanged."""


class Linearised(NamedTuple):
    """The equations around one point for each α."""

    points: Array
    residual: Array
    step: Array
    """Newton's step towards the root at this λ."""
    tangent: Array
    """How the root moves with log λ, and the other way where the path has folded back."""
    gradient: Array
    """Of the merit in log λ, so it is positive if a stronger penalty would be better."""
    stability: Array
    """At the root, and its derivative along the tangent, in two columns."""

    @classmethod
    def blank(cls, points: Array) -> "Linearised":
        """Room for these points, none of which is a root yet."""
        count, size = points.shape
        return cls(*(np.full((count, *shape), np.inf) for shape in ([size], [], [size], [size], [], [2])))

    @property
    def log_penalty(self) -> Array:
        return self.points[:, -1]

    @property
    def improved(self) -> Array:
        """With the next step taken, if it is short enough to trust."""
        is_short = abs(self.step).max(axis=1, keepdims=True) < TRUSTED_STEP
        return np.asarray(self.points + np.where(is_short, self.step, 0))

    def predicted(self, log_penalty: Array) -> Array:
        return np.asarray(self.improved + self.tangent * (log_penalty - self.log_penalty)[:, None])

    def taken(self, rows: Array) -> "Linearised":
        return Linearised(*(column[rows] for column in self))

    def put(self, rows: Array, other: "Linearised") -> None:
        for column, values in zip(self, other, strict=True):
            column[rows] = values


@dataclass(frozen=True)
class Equations:
    teacher: Teacher
    loss: Loss
    weights: Weights
    penalty: ElasticNet | Penalty

    @property
    def is_bent(self) -> bool:
        return isinstance(self.penalty, Penalty)

    @property
    def l1_ratio(self) -> float:
        return self.penalty.l1_ratio if isinstance(self.penalty, ElasticNet) else 1

    def shrinking(self, points: Array, alphas: Array) -> Shrinking:
        (drive, threshold, scale, penalty), a = np.exp(np.moveaxis(points[..., [0, 1, 2, -1]], -1, 0)), self.l1_ratio
        signal, ridge = self.loss.attenuation * drive, (1 - a) * threshold * scale
        return Shrinking(signal, a * threshold, ridge, np.broadcast_to(alphas, drive.shape), penalty / alphas)

    def student(self, points: Array, alphas: Array, order: int) -> Student:
        return Student(*(values[0] for values in self.weights.student(self.shrinking(points[None], alphas), order)))

    def merit(self, points: Array, alphas: Array, order: int) -> Array:
        return self.loss.prediction(self.student(points, alphas, order), np.exp(points[:, 0])).merit

    @staticmethod
    def _implied(values: Array, alphas: Array, log_penalty: Array) -> Array:
        """The first three unknowns that these values of the loss's averages call for."""
        root = np.log(alphas) / 2
        return np.asarray(np.stack([root, log_penalty - root, -root], axis=1) + values[..., :3] @ _POWERS[:3, :3].T)

    def empty(self, alphas: Array, log_penalty: Array) -> Array:
        """The points of a student with no weights."""
        values, own = self.loss.empty
        return np.column_stack(
            [self._implied(values, alphas, log_penalty), np.tile(own, (alphas.size, 1)), log_penalty]
        )

    def _differences(self, points: Array, alphas: Array, order: int) -> tuple[Student, Array, Array]:
        """The student, then its log size, log d, cot θ, merit and stability, and their derivatives along each axis.

        They are central differences, or one-sided ones for the dearer laws. The weights depend on c only through a
        ridge, and on λ only through a bend. A nudge of λ moves the bend by s times as much in the field.
        """
        axes = [0, 1, *[2] * (self.l1_ratio < 1), *[-1] * self.is_bent]
        sides = [1] if self.weights.is_costly or self.is_bent else [1, -1]
        widths = np.full((len(axes), len(points)), _NUDGE)
        widths[-1] /= 1 + self.is_bent * np.exp(points[:, 0]) / 100
        nudges = widths[..., None] * np.eye(points.shape[1])[axes, None]
        nudged = points + np.concatenate([0 * nudges[:1], *(side * nudges for side in sides)])
        student = self.weights.student(self.shrinking(nudged, alphas), order)
        log_size, cotangent, merit = self.loss.prediction(student, np.exp(nudged[..., 0]))
        table = np.array([log_size, np.log(student.freedom), cotangent, merit, student.stability])
        behind = table[:, :1] if len(sides) == 1 else table[:, 1 + len(axes) :]
        rates = np.zeros((len(points), len(table), points.shape[1]))
        rates[..., axes] = ((table[:, 1 : 1 + len(axes)] - behind) / (len(sides) * widths)).transpose(2, 0, 1)
        return Student(*(values[0] for values in student)), table[:, 0], rates

    @np.errstate(all="ignore")
    def linearised(self, points: Array, alphas: Array, order: int, through_folds: bool = False) -> Linearised:
        """The equations are a fixed point x = F(x, λ) of the unknowns, and F is a chain of two maps.

            x, λ  →  y = (log size, log V, cot θ, the loss's own unknowns)    by the weights, with the Jacobian `inner`
            y     →  F, through the loss's averages and `_POWERS`             by the examples, with the Jacobian `outer`

        So Newton's step solves (I − ∂F/∂x)·step = F − x. The same matrix, with ∂F/∂log λ on the right, gives the
        tangent of the path. An equation of the loss's own reads F = 0, so its row has no I.
        """
        size, (_, log_threshold, log_scale, *_, log_penalty) = points.shape[1] - 1, points.T
        student, (log_size, log_freedom, cotangent, *_), rates = self._differences(points, alphas, order)
        # The size is c times that of η, and V = d·cτ/λ. Those factors add whole numbers to the derivatives.
        length, reaction = np.exp([log_size + log_scale, log_freedom + log_scale + log_threshold - log_penalty])
        inner = np.tile(np.eye(size, size + 1), (len(points), 1, 1))
        inner[:, :3] = rates[:, :3]
        inner[:, :2, [1, 2, -1]] += [[0, 1, 0], [1, 1, -1]]
        values, slopes = self.loss.averages(length, reaction, cotangent, points[:, 3:-1], order)
        outer = _POWERS[:size, :size] @ slopes
        chained = outer @ inner
        chained[:, 1, -1] += 1  # τ = λ/√Q̂
        mismatch = np.hstack([self._implied(values, alphas, log_penalty) - points[:, :3], values[:, 3:]])
        jacobian = np.diag([1.0, 1, 1, 0])[:size, :size] - chained[..., :-1]
        # Past a fold the determinant is negative. There Newton's step leads away from the fit, and F's own does not.
        determinant = np.linalg.det(jacobian)
        jacobian[~((abs(determinant) if through_folds else determinant) > 0)] = np.eye(size)
        step, tangent = moves = np.zeros((2, *points.shape))
        moves[..., :-1] = np.moveaxis(np.linalg.solve(jacobian, np.stack([mismatch, chained[..., -1]], axis=-1)), -1, 0)
        tangent[:, -1] = 1
        tangent[(determinant < 0) & through_folds] *= -1
        residual = np.where(np.isfinite(step).all(axis=1), abs(mismatch).max(axis=1), np.inf)
        gradient = self.loss.scaled_gradient(np.vecdot(rates[:, 3], tangent), student) - _TIE_BREAK * self.is_bent
        gradient[student.n_eff < self.weights.fewest] = -1
        stability = np.column_stack([student.stability + np.vecdot(rates[:, 4], step), np.vecdot(rates[:, 4], tangent)])
        return Linearised(points.copy(), residual, step, tangent, gradient, stability)
