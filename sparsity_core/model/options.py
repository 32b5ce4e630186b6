"""The keyword arguments that refine a method. Each is checked alone here; `theory/methods.py` says who takes which."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

from .arguments import Range, shown

FIELD = Range("field", 0, 1000, "a number in [0, 1000] or inf")
PENALTY = Range("penalty", 0.001, 100)
L1_RATIO = Range("l1_ratio", 0, 1)
CASES = Range("cases", 0.01, 0.99)
CORRELATION = Range("correlation", 0, 0.95)
GROUP = Range("group", 1, 1000)
_BETA = Range("beta", 0.01, 1e6, "a number in [0.01, 1000000], or inf for zero temperature")


def _or_infinite(finite: Range) -> Callable[[object], float]:
    def checked(value: object) -> float:
        number = replace(finite, high=math.inf).number(value)
        return number if math.isinf(number) else finite.number(number)

    return checked


def _penalty(value: object) -> float | str:
    allowed = f"'best' or a number in [{PENALTY.low:g}, {PENALTY.high:g}]"
    if isinstance(value, str) and value.lower() != "best":
        raise ValueError(f"penalty must be {allowed}, got {shown(value)}")
    return "best" if isinstance(value, str) else replace(PENALTY, wording=allowed).number(value)


_CHECKS: dict[str, Callable[[object], Any]] = {
    "field": _or_infinite(FIELD),
    "beta": _or_infinite(_BETA),
    "penalty": _penalty,
    "flips": Range("flips", 0, math.nextafter(0.5, 0), "a number from 0 to below 0.5").number,
    "rsb": Range("rsb", 0, 1).integer,
    "l1_ratio": L1_RATIO.number,
    "cases": CASES.number,
    "correlation": CORRELATION.number,
    "group": GROUP.integer,
    "reach": lambda value: None if value is None else Range("reach", 0, math.inf, "a number above 1").number(value),
}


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
    reach: float | None = None
    """Where the slope of MCP or SCAD comes to 0, or None for its usual place."""

    @classmethod
    def checked(cls, **given: object) -> "Options":
        """Those that are not given keep their defaults."""
        return cls(**{name: _CHECKS[name](value) for name, value in given.items()})


OPTIONS = Options._fields
STUDY_OPTIONS = ("l1_ratio", "cases", "correlation", "group")
"""Those that fit the model to a real study."""
