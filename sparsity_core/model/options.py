"""The keyword arguments that refine a method. Each is checked alone here; `theory/methods.py` says who takes which."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypedDict

from .arguments import Range, choice, shown

FIELD = Range("field", 0, 1000)
BETA = Range("beta", 0.01, math.inf)
PENALTY = Range("penalty", 0.001, 100)
L1_RATIO = Range("l1_ratio", 0, 1)
CASES = Range("cases", 0.01, 0.99)
CORRELATION = Range("correlation", 0, 0.95)
GROUP = Range("group", 1, 1000)
_LARGEST_FINITE_BETA = 1e6
_RSB = Range("rsb", 0, 1)


def _field(value: object) -> float:
    try:
        field = Range("field", 0, math.inf).number(value)
        return field if math.isinf(field) else FIELD.number(field)
    except (TypeError, ValueError) as error:
        raise type(error)(f"field must be a number in [0, {FIELD.high:g}] or inf, got {shown(value)}") from None


def _beta(value: object) -> float:
    beta = BETA.number(value)
    if _LARGEST_FINITE_BETA < beta < math.inf:
        raise ValueError(
            f"a finite beta must be at most {_LARGEST_FINITE_BETA:.0f}, got {shown(beta)}. "
            "Lower it, or give beta=inf for zero temperature."
        )
    return beta


def _penalty(value: object) -> float | str:
    try:
        return choice("penalty", value, {"best": "best"}) if isinstance(value, str) else PENALTY.number(value)
    except (TypeError, ValueError) as error:
        allowed = f"'best' or a number in [{PENALTY.low:g}, {PENALTY.high:g}]"
        raise type(error)(f"penalty must be {allowed}, got {shown(value)}") from None


def _flips(value: object) -> float:
    try:
        return Range("flips", 0, math.nextafter(0.5, 0)).number(value)
    except (TypeError, ValueError) as error:
        raise type(error)(f"flips must be a number from 0 to below 0.5, got {shown(value)}") from None


_CHECKS: dict[str, Callable[[object], Any]] = {
    "field": _field,
    "beta": _beta,
    "penalty": _penalty,
    "flips": _flips,
    "rsb": _RSB.integer,
    "l1_ratio": L1_RATIO.number,
    "cases": CASES.number,
    "correlation": CORRELATION.number,
    "group": GROUP.integer,
}


class Keywords(TypedDict, total=False):
    """The options as callers pass them, for type checkers and editors."""

    field: float | None
    beta: float
    penalty: float | str
    flips: float
    rsb: int
    l1_ratio: float
    cases: float
    correlation: float
    group: int


class Options(NamedTuple):
    field: float = math.inf
    """h, the weight of the penalty in the Gibbs measure."""
    beta: float = math.inf
    penalty: float | str = "best"
    """λ, the weight of the penalty beside a loss."""
    flips: float = 0.0
    """The chance that a label is reversed, whatever its input."""
    rsb: int = 0
    """Steps of replica symmetry breaking."""
    l1_ratio: float = 1.0
    """The share a of the penalty λ(a‖w‖₁ + (1 − a)‖w‖²/2)."""
    cases: float = 0.5
    """The share of labels that are +1, before any flips."""
    correlation: float = 0.0
    """Between any two inputs of one group."""
    group: int = 1
    """The inputs in a group."""

    @classmethod
    def checked(cls, **given: object) -> "Options":
        """Those that are not given keep their defaults."""
        for name in given:
            if name not in _CHECKS:
                raise TypeError(f"there is no keyword argument {shown(name)}. The options are {', '.join(_CHECKS)}")
        return cls(**{name: _CHECKS[name](value) for name, value in given.items()})

    @property
    def is_correlated(self) -> bool:
        return self.correlation > 0 and self.group > 1


OPTIONS = Options._fields
STUDY_OPTIONS = ("l1_ratio", "cases", "correlation", "group")
"""Those that fit the model to a real study."""
