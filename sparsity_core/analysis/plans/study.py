"""A study as its owner describes it, and the model that follows from that."""

import math
from dataclasses import dataclass
from numbers import Real
from typing import Any

from scipy.optimize import brentq
from scipy.special import ndtri, owens_t

from sparsity_core.errors import UnreachableError
from sparsity_core.model.arguments import ALPHA, Range, choice, shown
from sparsity_core.model.options import CASES, CORRELATION, GROUP, L1_RATIO, Options
from sparsity_core.model.teacher import Shape, Teacher, checked_shape
from sparsity_core.theory.methods import METHODS
from sparsity_core.theory.penalised import auc
from sparsity_core.theory.problem import Model

INPUTS = Range("inputs", 2, 1_000_000)
MOST_SAMPLES_PER_INPUT = round(ALPHA.high)
OUTCOMES = ("binary", "continuous")
_FEWEST_IN_A_CLASS = 2
_ROUNDING = 1e-9
"""Keeps 0.7 × 10 from being rounded up to 8."""
_OUTCOME_OF = {"auc": "binary", "cases": "binary", "borderline": "binary", "flips": "binary", "r2": "continuous"}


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


def _teacher_shape(teacher: object) -> Shape:
    return checked_shape("ternary" if isinstance(teacher, str) and teacher.lower() == "equal" else teacher)


def _refuse_contradictions(outcome: str, given: dict[str, object]) -> None:
    for name, value in given.items():
        if _OUTCOME_OF[name] != outcome:
            raise ValueError(
                f"{name}={shown(value)} is for a {_OUTCOME_OF[name]} outcome, but outcome is {outcome!r}. "
                f"Leave out {name}, or give outcome={_OUTCOME_OF[name]!r}"
            )
    if "auc" in given and "borderline" in given:
        raise ValueError("auc and borderline both say how far the inputs decide the label: give only one of them")


@dataclass(frozen=True)
class Study:
    """The arguments of `plan`. At most one of `borderline`, `auc` and `r2` is given, and none means no noise."""

    inputs: int
    relevant: int
    precision: float
    recall: float
    shape: Shape
    outcome: str
    flips: float
    borderline: float | None
    auc: float | None
    r2: float | None
    cases: float
    correlation: float
    group: int
    l1_ratio: float
    power: float | None

    @classmethod
    def checked(
        cls,
        *,
        inputs: object,
        relevant: object,
        precision: object = 0.9,
        recall: object = 0.8,
        teacher: object = "ternary",
        outcome: object = "binary",
        flips: object = 0.0,
        borderline: object = None,
        auc: object = None,
        r2: object = None,
        cases: object = None,
        correlation: object = 0.0,
        group: object = 1,
        l1_ratio: object = 1.0,
        power: object = None,
    ) -> "Study":
        count, kind = INPUTS.integer(inputs), choice("outcome", outcome, {name: name for name in OUTCOMES})
        flipped = _fraction("flips", flips, high=0.5, closed="low")
        optional = {"auc": auc, "r2": r2, "cases": cases, "borderline": borderline, "flips": flipped or None}
        _refuse_contradictions(kind, {name: value for name, value in optional.items() if value is not None})
        share = 0.5 if cases is None else CASES.number(cases)
        study = cls(
            inputs=count,
            relevant=Range("relevant", 1, count).integer(relevant),
            precision=_target("precision", precision),
            recall=_target("recall", recall),
            shape=_teacher_shape(teacher),
            outcome=kind,
            flips=flipped,
            borderline=None if borderline is None else _fraction("borderline", borderline, 0, 0.5, "low"),
            auc=None if auc is None else _fraction("auc", auc, 0.5, closed="high"),
            r2=None if r2 is None else _fraction("r2", r2, closed="high"),
            cases=share,
            correlation=CORRELATION.number(correlation),
            group=Range("group", 1, min(count, GROUP.high)).integer(group),
            l1_ratio=L1_RATIO.number(l1_ratio),
            power=None if power is None else _target("power", power),
        )
        if study.correlation and study.group == 1:
            raise ValueError(
                f"correlation={study.correlation:g} is between the inputs of a group, but group is 1. "
                "Give the size of a group, such as group=20"
            )
        if (study.borderline or 0) >= (by_chance := 2 * share * (1 - share)):
            raise ValueError(
                f"borderline={study.borderline:g} cannot be with cases={share:g}: even labels that ignore the inputs "
                f"are wrong only {by_chance:.1%} of the time. Lower it, or give the auc instead"
            )
        return study

    @property
    def is_binary(self) -> bool:
        return self.outcome == "binary"

    @property
    def hits(self) -> int:
        """How many relevant inputs a study must find."""
        return max(math.ceil(self.recall * self.relevant - _ROUNDING), 1)

    @property
    def keep(self) -> int:
        """The longest list in which that many meet the precision."""
        return math.floor(min(self.hits / self.precision + _ROUNDING, self.inputs))

    @property
    def fewest_samples(self) -> int:
        """With fewer, there is nothing to fit."""
        return math.ceil(_FEWEST_IN_A_CLASS / min(self.cases, 1 - self.cases) - _ROUNDING)

    @property
    def most_samples(self) -> int:
        return MOST_SAMPLES_PER_INPUT * self.inputs

    def auc_at(self, angle: float) -> float:
        """Of a score at this angle to what decides the label, before any flips."""
        return float(auc(math.cos(angle), self.cases))

    def borderline_at(self, angle: float) -> float:
        """The share of labels that such a score gets wrong."""
        return 4 * float(owens_t(ndtri(self.cases), math.tan(angle / 2)))

    def after_flips(self, auc: float) -> float:
        """An AUC against the labels as they are recorded."""
        p, f = self.cases, self.flips
        cases_among = p * (1 - f) / (p * (1 - f) + (1 - p) * f), p * f / (p * f + (1 - p) * (1 - f))
        return 0.5 + (cases_among[0] - cases_among[1]) * (auc - 0.5)

    @property
    def angle(self) -> float:
        """Between the true model's score and what decides the outcome: its tangent is γ/√t."""
        if self.r2:
            return math.acos(math.sqrt(self.r2))
        measure, wanted = (self.auc_at, self.auc) if self.auc else (self.borderline_at, self.borderline or 0)
        ends = [measure(angle) - wanted for angle in (0, math.pi / 2)]
        if ends[0] * ends[1] >= 0:  # The value is that of an end, but for rounding.
            return 0.0 if abs(ends[0]) < abs(ends[1]) else math.pi / 2
        return float(brentq(lambda angle: measure(angle) - wanted, 0, math.pi / 2, xtol=1e-15))

    @property
    def teacher(self) -> Teacher:
        sparsity = self.relevant / self.inputs
        return Teacher(sparsity, math.sqrt(sparsity) * math.tan(self.angle), self.shape)

    @property
    def model(self) -> Model:
        labels = {"flips": self.flips, "cases": self.cases} if self.is_binary else {}
        options = Options.checked(l1_ratio=self.l1_ratio, correlation=self.correlation, group=self.group, **labels)
        return Model(self.teacher, METHODS["logistic" if self.is_binary else "lasso"], options)

    def described(self) -> dict[str, Any]:
        """As a `Plan` holds it: with each way to state the noise filled in, and None for the other outcome's."""
        values = {name: value for name, value in vars(self).items() if name != "shape"}
        values |= {"teacher": self.shape.name, "noise": self.teacher.noise, "hits": self.hits, "keep": self.keep}
        if not self.is_binary:
            return values | {"r2": self.r2 or 1.0, "borderline": 0.0, "cases": None}
        angle = self.angle
        return values | {
            "auc": self.auc or (self.auc_at(angle) if angle else 1.0),
            "borderline": self.borderline or self.borderline_at(angle),
        }
