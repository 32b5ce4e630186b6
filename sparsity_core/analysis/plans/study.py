"""A study as its owner describes it, and the model that follows from that."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import ndtri, owens_t

from sparsity_core.analysis.discovery import Pilot
from sparsity_core.errors import UnreachableError
from sparsity_core.model.arguments import ALPHA, Range, choice, shown
from sparsity_core.model.options import CASES, CORRELATION, GROUP, L1_RATIO
from sparsity_core.model.results import Result
from sparsity_core.model.teacher import Teacher, TeacherLike, checked_shape
from sparsity_core.numerics.arrays import Array
from sparsity_core.theory.penalised import auc

INPUTS = Range("inputs", 2, 1_000_000)
MOST_SAMPLES_PER_INPUT = round(ALPHA.high)
OUTCOMES = ("binary", "continuous")
ROUNDING = 1e-9
"""Keeps 0.7 × 10 from being rounded up to 8."""
_FEWEST_SAMPLES, _FEWEST_IN_A_CLASS = 10, 2
_OUTCOME_OF = {"auc": "binary", "cases": "binary", "borderline": "binary", "flips": "binary", "r2": "continuous"}
_ASK_FOR = {
    "binary": "auc, such as auc=0.8: the AUC that the relevant inputs would reach with their true weights. "
    'For a measured outcome, give outcome="continuous" and r2',
    "continuous": "r2, such as r2=0.3: the share of its variance that the relevant inputs explain",
}


def _fraction(name: str, value: object, low: float = 0, high: float = 1, closed: str = "") -> float:
    """Strictly between the bounds, except at the one that `closed` names."""
    least, most = (
        low if closed == "low" else math.nextafter(low, 1),
        high if closed == "high" else math.nextafter(high, 0),
    )
    try:
        return Range(name, least, most).number(value)
    except (TypeError, ValueError) as error:
        start = f"from {low:g} to" if closed == "low" else f"above {low:g} and"
        end = f"at most {high:g}" if closed == "high" else f"below {high:g}"
        raise type(error)(f"{name} must be a fraction {start} {end}, got {shown(value)}") from None


def _target(name: str, value: object) -> float:
    if value is not True and isinstance(value, Real) and value == 1:
        raise UnreachableError(f"no number of samples makes a {name} of 100% certain. Ask for less, such as 0.99")
    return _fraction(name, value)


def _auc_at(cases: float, angle: float) -> float:
    """Of a score at this angle to what decides the label, before any flips."""
    return float(auc(math.cos(angle), cases)) if angle else 1.0


def _borderline_at(cases: float, angle: float) -> float:
    """The share of labels that such a score gets wrong."""
    return 4 * float(owens_t(ndtri(cases), math.tan(angle / 2)))


def _angle_where(measure: Callable[[float], float], wanted: float) -> float:
    ends = [measure(angle) - wanted for angle in (0, math.pi / 2)]
    if ends[0] * ends[1] >= 0:  # The value is that of an end, but for rounding, or lies beyond it.
        return 0.0 if abs(ends[0]) < abs(ends[1]) else math.pi / 2
    return float(brentq(lambda angle: measure(angle) - wanted, 0, math.pi / 2, xtol=1e-15))


def auc_with_borderline(borderline: float, cases: float) -> float:
    """The AUC of a true model that gets this share of all labels wrong."""
    return _auc_at(cases, _angle_where(partial(_borderline_at, cases), borderline))


@dataclass(frozen=True, kw_only=True, repr=False)
class Study(Result):
    """The arguments of `plan`, which describes them. The properties are for a study that has been `checked`."""

    inputs: int
    relevant: int
    outcome: str = "binary"
    auc: float | None = None
    r2: float | None = None
    cases: float | None = None
    flips: float = 0.0
    borderline: float | None = None
    teacher: "TeacherLike" = "ternary"
    correlation: float | None = None
    group: int = 1
    pilot: "Pilot | ArrayLike | None" = None
    together: int = 1
    precision: float = 0.9
    recall: float = 0.8
    power: float | None = 0.8
    samples: int | None = None
    l1_ratio: float = 1.0

    def checked(self) -> Self:
        """A hashable copy with every value checked, and filled in where the others imply it."""
        inputs, is_equal = (
            INPUTS.integer(self.inputs),
            isinstance(self.teacher, str) and self.teacher.lower() == "equal",
        )
        study = replace(
            self,
            inputs=inputs,
            relevant=Range("relevant", 1, inputs).integer(self.relevant),
            outcome=choice("outcome", self.outcome, {name: name for name in OUTCOMES}),
            flips=_fraction("flips", self.flips, high=0.5, closed="low"),
            teacher=checked_shape("ternary" if is_equal else self.teacher).name,
            precision=_target("precision", self.precision),
            recall=_target("recall", self.recall),
            power=None if self.power is None else _target("power", self.power),
            l1_ratio=L1_RATIO.number(self.l1_ratio),
        )
        study = replace(study, **study._checked_strength(), **study._checked_dependence())
        if self.samples is None:
            return study
        return replace(study, samples=Range("samples", study.fewest_samples, study.most_samples).integer(self.samples))

    def _checked_strength(self) -> dict[str, Any]:
        for name, outcome in _OUTCOME_OF.items():
            if outcome != self.outcome and (value := getattr(self, name)) is not None and (value or name != "flips"):
                raise ValueError(
                    f"{name}={shown(value)} is for a {outcome} outcome, but outcome is {self.outcome!r}. "
                    f"Leave out {name}, or give outcome={outcome!r}"
                )
        if self.auc is self.r2 is self.borderline is None:
            raise ValueError(
                f"a plan needs to know how far the inputs decide the outcome. Give {_ASK_FOR[self.outcome]}"
            )
        if not self.is_binary:
            return {"r2": _fraction("r2", self.r2, closed="high"), "borderline": 0.0}
        cases = 0.5 if self.cases is None else CASES.number(self.cases)
        if self.borderline is None:
            given = _fraction("auc", self.auc, 0.5, closed="high")
            angle = _angle_where(partial(_auc_at, cases), given)
            return {"cases": cases, "auc": given, "borderline": _borderline_at(cases, angle)}
        if self.auc is not None:
            raise ValueError("auc and borderline both say how far the inputs decide the label: give only one of them")
        wrong = _fraction("borderline", self.borderline, 0, 0.5, "low")
        if wrong >= (by_chance := 2 * cases * (1 - cases)):
            raise ValueError(
                f"borderline={wrong:g} cannot be with cases={cases:g}: even labels that ignore the inputs "
                f"are wrong only {by_chance:.1%} of the time. Lower it, or give the auc instead"
            )
        return {"cases": cases, "auc": auc_with_borderline(wrong, cases), "borderline": wrong}

    def _checked_dependence(self) -> dict[str, Any]:
        group = Range("group", 1, min(self.inputs, GROUP.high)).integer(self.group)
        together = Range("together", 1, min(self.relevant, GROUP.high)).integer(self.together)
        if self.pilot is not None:
            if self.correlation is not None or group > 1:
                raise ValueError("a pilot takes the place of correlation and group: give one or the other")
            return {"pilot": Pilot.of(self.pilot, self.inputs), "correlation": 0.0, "together": together}
        if self.correlation is None:
            raise ValueError(
                "a plan needs to know how the inputs are correlated. Give a pilot study's table as pilot, "
                "or a guess such as correlation=0.5 with group=20, or correlation=0 if they are independent"
            )
        correlation = CORRELATION.number(self.correlation)
        if correlation and group == 1:
            raise ValueError(
                f"correlation={correlation:g} is between the inputs of a group, but group is 1. "
                "Give the size of a group, such as group=20"
            )
        if together > group:
            raise ValueError(f"together={together} relevant inputs do not fit into group={group}: lower it")
        return {"correlation": correlation, "group": group, "together": together}

    @property
    def is_binary(self) -> bool:
        return self.outcome == "binary"

    @property
    def fdr(self) -> float:
        """The false discovery rate at which the inputs are tested."""
        return float(f"{1 - self.precision:.14g}")

    @property
    def hits(self) -> int:
        """How many relevant inputs a study must find."""
        return max(math.ceil(self.recall * self.relevant - ROUNDING), 1)

    @property
    def recorded_cases(self) -> float:
        """The share of the samples that are labelled as cases, flips included."""
        return self.flips + (1 - 2 * self.flips) * (self.cases or 0.5)

    @property
    def fewest_samples(self) -> int:
        """With fewer, there is nothing to test."""
        rarer = min(self.recorded_cases, 1 - self.recorded_cases)
        return max(math.ceil(_FEWEST_IN_A_CLASS / rarer - ROUNDING), _FEWEST_SAMPLES)

    @property
    def most_samples(self) -> int:
        return MOST_SAMPLES_PER_INPUT * self.inputs

    def after_flips(self, auc: float) -> float:
        """An AUC against the labels as they are recorded."""
        p, f, recorded = self.cases or 0.5, self.flips, self.recorded_cases
        return 0.5 + (p * (1 - f) / recorded - p * f / (1 - recorded)) * (auc - 0.5)

    @property
    def noise(self) -> float:
        """γ, for t = relevant/inputs. The true model's score lies at the angle arctan(γ/√t) to the outcome."""
        if self.auc and self.cases:
            angle = _angle_where(partial(_auc_at, self.cases), self.auc)
        else:
            angle = math.acos(math.sqrt(self.r2 or 1))
        return math.sqrt(self.relevant / self.inputs) * math.tan(angle)

    @property
    def truth(self) -> Teacher:
        return Teacher(self.relevant / self.inputs, self.noise, checked_shape(self.teacher))

    @property
    def own_shares(self) -> Array:
        """Equally likely values of the share of an input's variance that the other inputs do not explain."""
        if isinstance(self.pilot, Pilot):
            return np.array(self.pilot.shares)
        rho, others = self.correlation or 0.0, self.group - 1
        return np.array([(1 - rho) * (1 + others * rho) / (1 + (others - 1) * rho)])

    @property
    def crowding(self) -> float:
        """Relevant inputs that rise together reach the same AUC or R² with squared effects this many times smaller."""
        rho = self.correlation or 1 - float(self.own_shares.mean())
        return 1 + (self.together - 1) * rho
