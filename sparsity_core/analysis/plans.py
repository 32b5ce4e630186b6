"""How many samples a study needs, if it ranks its inputs by L1-penalised logistic regression at the best penalty.

The student keeps the inputs whose field |sJ⁰ + z| exceeds τ, and a threshold on its weights raises that cut.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from numbers import Real
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from sparsity_core.errors import UnreachableError
from sparsity_core.model.arguments import ALPHA, Range, shown
from sparsity_core.model.options import PENALTY, Options
from sparsity_core.model.results import Result
from sparsity_core.model.teacher import Shape, Teacher, TeacherLike, checked_shape
from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.normal import tail
from sparsity_core.numerics.roots import find_roots
from sparsity_core.theory.methods import METHODS
from sparsity_core.theory.penalised import Logistic
from sparsity_core.theory.problem import Model
from sparsity_core.theory.shrinkage import Soft
from sparsity_core.theory.solver import verified

INPUTS = Range("inputs", 2, 1_000_000)
MOST_SAMPLES_PER_INPUT = round(ALPHA.high)
_LEAST_UNDILUTED_ALPHA = 1e-5
"""Its solver reaches no further."""
_GRID = np.linspace(0, 1, 16)


def _share(name: str, value: object, below: float, zero: bool) -> float:
    try:
        return Range(name, 0 if zero else math.ulp(0), math.nextafter(below, 0)).number(value)
    except (TypeError, ValueError) as error:
        allowed = f"from 0 to below {below:g}" if zero else f"above 0 and below {below:g}"
        raise type(error)(f"{name} must be a fraction {allowed}, got {shown(value)}") from None


def _target(name: str, value: object) -> float:
    if value is not True and isinstance(value, Real) and value == 1:
        raise UnreachableError(f"no number of samples makes a {name} of 100% certain. Ask for less, such as 0.99")
    return _share(name, value, 1, zero=False)


class Picks(NamedTuple):
    """Expected numbers of inputs that are picked: relevant ones, and others."""

    true: Array
    false: Array

    @property
    def total(self) -> Array:
        return np.asarray(self.true + self.false)

    @property
    def precision(self) -> Array:
        return np.asarray(self.true / self.total)


class Fits(NamedTuple):
    """Typical fits of one study."""

    signal: Array
    threshold: Array
    penalty: Array
    C: Array
    """The penalty as scikit-learn takes it, for standardised inputs."""
    generalization_error: Array


@dataclass(frozen=True)
class Study:
    """The arguments of `plan`."""

    inputs: int
    relevant: int
    precision: float
    recall: float
    flips: float
    borderline: float
    shape: Shape

    @classmethod
    def checked(
        cls,
        inputs: object,
        relevant: object,
        precision: object,
        recall: object,
        flips: object,
        borderline: object,
        teacher: object,
    ) -> "Study":
        count = INPUTS.integer(inputs)
        return cls(
            count,
            Range("relevant", 1, count).integer(relevant),
            _target("precision", precision),
            _target("recall", recall),
            _share("flips", flips, 0.5, zero=True),
            _share("borderline", borderline, 0.5, zero=True),
            checked_shape(teacher),
        )

    @property
    def most_samples(self) -> int:
        return MOST_SAMPLES_PER_INPUT * self.inputs

    @property
    def _teacher(self) -> Teacher:
        sparsity = self.relevant / self.inputs
        return Teacher(sparsity, math.sqrt(sparsity) * math.tan(math.pi * self.borderline), self.shape)

    def fits(self, samples: Array, penalties: Array | None = None) -> Fits:
        """For each number of samples, at its own penalty or else at the best."""
        model = Model(self._teacher, METHODS["logistic"], Options(flips=self.flips))
        saddles = verified(model, Logistic(model.teacher, Soft(), model.options).at(samples / self.inputs, penalties))
        assert saddles.penalty is not None
        noise, penalty = np.sqrt(saddles.order_parameters["Q_hat"]), saddles.penalty
        signal, C = saddles.order_parameters["R_hat"] / noise, 1 / (penalty * math.sqrt(self.inputs))
        return Fits(signal, penalty / noise, penalty, C, saddles.generalization_error)

    def path(self, samples: int) -> Fits:
        """Along the whole range of penalties."""
        penalties = np.geomspace(PENALTY.low, PENALTY.high, 201)
        return self.fits(np.full_like(penalties, samples), penalties)

    def _recall(self, signal: Array, cut: Array) -> Array:
        return Soft().response(self.shape, signal, cut).kept

    def _picks(self, signal: Array, cut: Array) -> Picks:
        return Picks(self.relevant * self._recall(signal, cut), (self.inputs - self.relevant) * 2 * tail(cut))

    def picks(self, fits: Fits) -> Picks:
        """Every input with a non-zero weight."""
        return self._picks(fits.signal, fits.threshold)

    def shortlist(self, fits: Fits) -> Picks:
        """The largest weights, as many as it takes to reach the recall. If that takes more than there are, all."""
        cut, spare = fits.threshold.copy(), self._recall(fits.signal, fits.threshold) > self.recall
        if spare.any():
            signal = fits.signal[spare]
            beyond = 40 * (1 + signal * self.shape.scales[-1])
            cut[spare] = find_roots(lambda cut, s: self._recall(s, cut) - self.recall, cut[spare], beyond, signal)
        return self._picks(fits.signal, cut)

    def falls_short(self, picks: Picks) -> Array:
        """Whether they miss the recall."""
        return np.asarray(picks.true < (self.recall - 1e-9) * self.relevant)

    def _lead(self, signal: Array, threshold: Array) -> Array:
        """How far the recall is ahead of its target, in normal deviations, with as many false picks as are allowed."""
        allowed = self.relevant * self.recall * (1 - self.precision) / self.precision
        cut = -ndtri(min(allowed / max(self.inputs - self.relevant, 1e-300), 1) / 2)
        recall = np.clip(self._recall(signal, np.maximum(threshold, cut)), math.ulp(0), math.nextafter(1, 0))
        return np.asarray(ndtri(recall) - ndtri(self.recall))

    def _least(self, lead: Callable[[Array], Array], rounds: int, low: float = 1.0) -> float:
        """Where the lead first reaches 0, or ∞. Each round lays a grid over one step of the last, solved at once."""
        high = float(self.most_samples)
        for _ in range(rounds):
            samples = low * (high / low) ** _GRID
            leads = lead(samples)
            first = int(np.argmax(leads >= 0))
            if first == 0:
                return low if leads[0] >= 0 else high if high < self.most_samples else math.inf
            low, high = samples[first - 1 : first + 1]
        return float(low * (high / low) ** (leads[first - 1] / (leads[first - 1] - leads[first])))

    def needed(self, rounds: int = 3) -> float:
        """The least number of samples, unrounded, or ∞. Two `rounds` are enough for a plot."""
        return self._least(lambda samples: self._lead(*self.fits(samples)[:2]), rounds)

    def needed_without_penalty(self) -> float:
        """The same for norm="none" and clean labels. That student is the field itself, so cot(πε) = s√t."""
        teacher = replace(self._teacher, noise=0.0)
        model = Model(teacher, METHODS["none"], METHODS["none"].defaults)

        def lead(samples: Array) -> Array:
            error = verified(model, model.solver.saddles(samples / self.inputs)).generalization_error
            return self._lead(1 / (np.tan(math.pi * error) * math.sqrt(teacher.sparsity)), np.zeros_like(error))

        return self._least(lead, 2, max(1, _LEAST_UNDILUTED_ALPHA * self.inputs))


@dataclass(frozen=True, eq=False, repr=False)
class Plan(Result):
    """What `plan` was asked, and its answer."""

    inputs: int
    relevant: int
    precision: float
    recall: float
    flips: float
    borderline: float
    teacher: str | tuple[float, ...]
    samples: int
    """α times the inputs, rounded up."""
    alpha: float
    penalty: float
    """The best λ at that α."""
    C: float
    """The same penalty as scikit-learn takes it, for standardised inputs: 1/(λ√inputs)."""
    picks: float
    """How many of the largest weights to keep."""
    generalization_error: float

    def _headline(self) -> list[str]:
        usual = {"flips": 0, "borderline": 0, "teacher": "ternary"}
        unusual = [name for name, value in usual.items() if getattr(self, name) != value]
        return ["inputs", "relevant", "precision", "recall", *unusual, "samples", "C", "picks"]


@lru_cache(maxsize=256)
def plan_of(study: Study) -> Plan | None:
    """None if the targets are out of reach."""
    samples = study.needed()
    if math.isinf(samples):
        return None
    fits = study.fits(np.array([samples]))
    return Plan(
        **{name: value for name, value in vars(study).items() if name != "shape"},
        teacher=study.shape.name,
        samples=math.ceil(samples),
        alpha=samples / study.inputs,
        penalty=fits.penalty.item(),
        C=fits.C.item(),
        picks=study.shortlist(fits).total.item(),
        generalization_error=fits.generalization_error.item(),
    )


def plan(
    *,
    inputs: int,
    relevant: int,
    precision: float = 0.9,
    recall: float = 0.8,
    flips: float = 0.0,
    borderline: float = 0.0,
    teacher: TeacherLike = "ternary",
) -> Plan:
    """The fewest samples with which a typical study reaches both the precision and the recall.

    `flips` is the share of labels reversed at random, `borderline` the share reversed near the boundary, and `teacher`
    the law of the effect sizes. Raises `UnreachableError` if 100 samples for each input are too few.
    """
    study = Study.checked(inputs, relevant, precision, recall, flips, borderline, teacher)
    if found := plan_of(study):
        return found
    best = study.shortlist(study.fits(np.array([float(study.most_samples)])))
    raise UnreachableError(
        f"a precision of {100 * study.precision:.10g}% at a recall of {100 * study.recall:.10g}% is out of reach: even "
        f"{study.most_samples:,} samples, {MOST_SAMPLES_PER_INPUT} for each input, give {best.precision.item():.2%} at "
        f"{best.true.item() / study.relevant:.2%}. Ask for less of either"
    )
