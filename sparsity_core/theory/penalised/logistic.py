"""The loss log(1 + exp(−yŷ)): what the examples do to a student of length ω, at an angle θ to the noisy labels.

Before training on it, an example of the class y has the margin ωv + yb, where v has the density
φ(v)[f + (1 − 2f)Φ(step)] and step = (v cos θ − yκ)/sin θ. Training moves it to the m that solves m = ωv + yb + VF, with
the force F = 1/(1 + eᵐ). Then

    Q̂ = α E[F²]      K = α E[F(1 − F)/(1 + VF(1 − F))]      R̂ = α(1 − 2f)/(√T sin θ) Σ_y ∫φ(v)φ(step)F dv

and E[yF] = 0 fixes b, through the unknown b/√(1 + ω²). The averages are integrals over m, in which v is explicit.
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri, owens_t, wrightomega

from sparsity_core.model.options import PENALTY
from sparsity_core.model.teacher import Teacher
from sparsity_core.numerics.arrays import Array, in_batches
from sparsity_core.numerics.normal import PEAK, density
from sparsity_core.numerics.quadrature import legendre

from .parts import Averages, Prediction, Student

_REACH = 7.0
_NORMAL_EDGES = np.array([-_REACH, _REACH, -3.5, -1, 0, 3.5])
"""Where panels meet in v: at its ends, and between them."""
_STEP_EDGES = np.array([-7, -3, 3, 7])
"""Where panels meet around the step."""
_FORCE_EDGES = np.array([-24, -10, -3.5, 0, 3.5])
_DECAY_EDGES = np.array([3.5, 10, 24])
"""Where panels meet as the force dies away, counted from the margin at ωv + yb = 0. The last ends the integral."""
_PANELS = _NORMAL_EDGES.size + _STEP_EDGES.size + _FORCE_EDGES.size + _DECAY_EDGES.size - 1


def auc(cosine: Array | float, cases: float) -> Array:
    """Of a score whose correlation with what decides the label is `cosine`, if that share of labels are cases."""
    return np.asarray(0.5 + owens_t(ndtri(cases), cosine / np.sqrt(2 - np.square(cosine))) / (cases * (1 - cases)))


def _disagreement(first: Array, second: float, cotangent: Array) -> Array:
    """The chance that just one of two standard normals exceeds its bound, if their correlation is cos θ."""
    if not second:
        return np.arctan2(1, cotangent) / math.pi
    first, cosecant = np.where(first == 0, 1e-100, first), np.hypot(1, cotangent)
    halves = owens_t(first, second / first * cosecant - cotangent) + owens_t(
        second, first / second * cosecant - cotangent
    )
    return np.asarray(np.maximum(2 * halves + (first * second < 0), 0))


class _Class(NamedTuple):
    """The examples of one class, as a column for each student."""

    length: Array
    reaction: Array
    cotangent: Array
    bias: Array
    """The intercept as this class's margin has it, yb."""
    cut: Array
    """The cut between cases and controls as this class has it, yκ."""

    def _moved(self, field: Array) -> Array:
        """Nearly the m − yb at which ωv is `field`, which is all that the edge of a panel needs."""
        # The equation is symmetric about m = 0. For m > 0 it is concave, and F ≥ e⁻ᵐ/2 gives a start below the root.
        reaction, start = self.reaction, field + self.bias
        side = np.where(start > -reaction / 2, 1, -1)
        start = np.maximum(start, -start - reaction)
        margin = side * np.maximum(start + wrightomega(np.log(reaction / 2) - start), 0)
        moved = margin - self.bias
        for _ in range(2):  # Newton's steps, in a form that keeps the digits of a tiny ω beside the bias.
            force = expit(-moved - self.bias)
            pull = reaction * force * (1 - force)
            moved = (field + reaction * force + pull * moved) / (1 + pull)
        return np.asarray(moved)

    def edges(self) -> Array:
        """Panels over m − yb, which meet wherever the normal weight, its step or the force changes scale."""
        cosecant = np.hypot(1, self.cotangent)
        step = np.clip((_STEP_EDGES + self.cut * cosecant) / np.maximum(self.cotangent, 1e-3), -_REACH, _REACH)
        normal = np.hstack([np.tile(_NORMAL_EDGES, (len(step), 1)), step])
        # The force dies away from where ωv + yb = 0, but a class may only begin beyond that.
        knee, start = -self.bias, self.length * self.cut * self.cotangent / cosecant
        bends = [knee - self.length, np.maximum(start, knee)] if self.cut.any() else []
        moved = self._moved(np.hstack([self.length * normal, *bends, knee]))
        end = moved[:, normal.shape[1] :].max(axis=1, keepdims=True) + _DECAY_EDGES[-1]
        edges = np.hstack([moved, moved[:, -1:] + _DECAY_EDGES, end, _FORCE_EDGES - self.bias])
        return np.sort(np.clip(edges, moved[:, :1], np.minimum(moved[:, 1:2], end)))


class _Nodes(NamedTuple):
    """A row for each panel that is not empty."""

    starts: Array
    """The first row of each student."""
    owner: _Class
    moved: Array
    force: Array
    stretch: Array
    """How far the margin before training moves for each unit of the one after it, ω·dv/dm."""
    v: Array
    step: Array
    normal: Array
    """The weights of φ(v)dv."""

    @classmethod
    def of(cls, order: int, edges: Array, examples: _Class) -> "_Nodes":
        widths, (nodes, weights) = np.diff(edges), legendre(order)
        used = widths > 0
        used[:, 0] = True
        rows, panels = np.nonzero(used)
        owner, widths = _Class(*(column[rows] for column in examples)), widths[used][:, None]
        moved = edges[rows, panels][:, None] + widths * nodes
        force = expit(-owner.bias - moved)
        lift = owner.reaction * force
        stretch, v = 1 + lift * (1 - force), (moved - lift) / owner.length
        step = v * owner.cotangent - owner.cut * np.hypot(1, owner.cotangent)
        normal = (widths / owner.length * weights) * stretch * density(v)
        return cls(np.flatnonzero(panels == 0), owner, moved, force, stretch, v, step, normal)

    def law(self, flips: float) -> Array:
        return np.asarray(self.normal * (flips + (1 - 2 * flips) * ndtr(self.step)))


def _integrated(flips: float, order: int, edges: Array, *columns: Array) -> tuple[Array]:
    """E[F²], E[F(1 − F)/stretch], ∫φ(v)φ(step)F dv and E[F], with their slopes in log ω, log V, cot θ and yb."""
    nodes = _Nodes.of(order, edges, _Class(*columns))
    _, owner, _, force, stretch, v, step, normal = nodes
    law, boundary = nodes.law(flips), normal * density(step)
    stiffness = force * (1 - force) / stretch
    # At a fixed v, a change of ω, V or b moves m, and with it F at the rate −F(1 − F).
    moves = np.stack([stiffness * v, stiffness * force, stiffness], axis=-1)
    rates = np.stack([2 * law * force, law * (1 - 2 * force) / stretch**2, boundary, law], axis=1)
    table = np.empty((len(v), 4, 5))
    table[:, :, [1, 2, 4]] = (rates @ moves) * -np.stack([owner.length, owner.reaction, 1 + 0 * owner.bias], axis=-1)
    table[:, 1, 2] -= owner.reaction[:, 0] * np.vecdot(law, stiffness * stiffness)
    turned = boundary * (v - owner.cut * owner.cotangent / np.hypot(1, owner.cotangent))
    for row, values in ((0, force * force), (1, stiffness), (3, force)):
        table[:, row, 0], table[:, row, 3] = np.vecdot(law, values), (1 - 2 * flips) * np.vecdot(turned, values)
    table[:, 2, 0], table[:, 2, 3] = np.vecdot(boundary, force), -np.vecdot(turned, step * force)
    return (np.add.reduceat(table, nodes.starts),)


@dataclass(frozen=True)
class LogisticLoss:
    teacher: Teacher
    flips: float
    cases: float

    @property
    def attenuation(self) -> float:
        return self.teacher.signal_share * (1 - 2 * self.flips)

    @property
    def _cut(self) -> float:
        """The cut κ, in deviations of the noisy outcome, above which an example is a case."""
        return float(-ndtri(self.cases))

    @property
    def empty(self) -> tuple[Array, Array]:
        share = self.flips + (1 - 2 * self.flips) * self.cases
        pull = PEAK * math.exp(-(self._cut**2) / 2) / math.sqrt(self.teacher.sparsity)
        return np.log([share * (1 - share), share * (1 - share), pull]), logit([share] if self._cut else [])

    def prediction(self, student: Student, drive: Array) -> Prediction:
        teacher = self.teacher
        along = student.along(teacher.sparsity)
        cotangent = teacher.signal_share * along / np.hypot(student.across, teacher.noise_share * along)
        # The merit is log cot(πε), short of a constant that diverges as the labels lose all meaning.
        merit = np.log(student.slope * drive / student.across)
        return Prediction(np.log(np.hypot(along, student.across)), cotangent, merit)

    def _classes(self, length: Array, reaction: Array, cotangent: Array, own: Array) -> _Class:
        """The cases, and then the controls unless they mirror the cases."""
        bias = own.sum(axis=1) * np.hypot(1, length)
        sides = [[length, reaction, cotangent, y * bias, y * self._cut + 0 * bias] for y in (1, -1)[: 1 + own.shape[1]]]
        return _Class(*np.concatenate(sides, axis=1)[..., None])

    def averages(self, size: Array, reaction: Array, cotangent: Array, own: Array, order: int) -> Averages:
        examples = self._classes(size, reaction, cotangent, own)
        # About four arrays of this width are in use at a time, and they should fit the processor's cache together.
        (table,) = in_batches(partial(_integrated, self.flips, order), 2 * _PANELS * order, examples.edges(), *examples)
        if self._cut:
            width, classes = np.hypot(1, size)[:, None], table.reshape(2, size.size, 4, 5)
            classes[1, ..., 4] *= -1
            classes[..., 1] += classes[..., 4] * own * size[:, None] ** 2 / width
            classes[..., 4] *= width
            table = np.concatenate([classes[:, :, :3].sum(axis=0), *classes[:, :, 3:]], axis=1)
        else:
            table = 2 * table[:, :3, :4]
        values, slopes = np.log(table[..., 0]), table[..., 1:] / table[..., :1]
        cosecant = np.hypot(1, cotangent)
        values[:, 2] += np.log(cosecant / math.sqrt(self.teacher.sparsity))
        slopes[:, 2, 2] += cotangent / cosecant**2
        if self._cut:  # The cases and the controls must pull equally hard.
            values[:, 3] -= values[:, 4]
            slopes[:, 3] -= slopes[:, 4]
        return Averages(values[:, :4], slopes[:, :4])

    def measures(self, size: Array, reaction: Array, cotangent: Array, own: Array, nonzero: Array) -> dict[str, Array]:
        def errors(edges: Array, *columns: Array) -> tuple[Array]:
            nodes = _Nodes.of(12, np.minimum(edges, -_Class(*columns).bias), _Class(*columns))
            return (np.add.reduceat(nodes.law(self.flips).sum(axis=1), nodes.starts),)

        examples, intercept = self._classes(size, reaction, cotangent, own), own.sum(axis=1) * np.hypot(1, size)
        (wrong,) = in_batches(errors, 2 * _PANELS * 12, examples.edges(), *examples)
        rarer = min(self.cases, 1 - self.cases)
        missed = np.where(nonzero, _disagreement(np.clip(-intercept / size, -40, 40), self._cut, cotangent), rarer)
        label_error = self.flips + (1 - 2 * self.flips) * missed
        training_error = 2 * wrong.reshape(1 + own.shape[1], size.size).mean(axis=0)
        return {
            "label_error": label_error,
            "training_error": np.where(nonzero, training_error, label_error),
            "intercept": intercept,
        }

    def weakest(self) -> float:
        return PENALTY.low

    def rival_penalties(self, alphas: Array) -> Array:
        # With plenty of nearly clean labels the error has a second minimum. It can win for a dense teacher.
        return np.where((alphas > 10) & (self.teacher.sparsity > 0.05), 1 / alphas, math.nan)

    def scaled_gradient(self, gradient: Array, student: Student) -> Array:
        return gradient
