"""Checks on what callers pass in. Every error names the argument and what it may be."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TypeVar

import numpy as np

from sparsity_core.numerics.arrays import Array

T = TypeVar("T")


def shown(value: object) -> str:
    """A value as an error message quotes it: on one line, and cut short if it is long."""
    try:
        text = " ".join(repr(value.item() if isinstance(value, np.generic) else value).split())
    except ValueError:  # Python refuses to print an integer of thousands of digits.
        return "a huge integer"
    return text if len(text) <= 60 else text[:57] + "..."


@dataclass(frozen=True)
class Range:
    """The closed interval that the argument `name` must lie in."""

    name: str
    low: float
    high: float
    wording: str = ""
    """What an error says that it must be, where the interval is not the whole truth."""

    def _complaint(self, kind: str, value: object) -> str:
        allowed = self.wording or f"{kind} in [{self.low:.10g}, {self.high:.10g}]"
        return f"{self.name} must be {allowed}, got {shown(value)}"

    def number(self, value: object) -> float:
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value.item()
        if isinstance(value, bool) or not isinstance(value, Real):
            raise TypeError(self._complaint("a number", value))
        try:
            number = float(value) + 0.0  # Adding zero turns -0.0 into 0.0.
        except OverflowError:
            number = math.nan
        if not self.low <= number <= self.high:
            raise ValueError(self._complaint("a number", value))
        return number

    def integer(self, value: object) -> int:
        if isinstance(value, bool) or not isinstance(value, Integral):
            advice = f": write {value:.0f}, as an int" if isinstance(value, bool | float) and value % 1 == 0 else ""
            raise TypeError(self._complaint("a whole number", value) + advice)
        if not self.low <= int(value) <= self.high:
            raise ValueError(self._complaint("a whole number", value))
        return int(value)

    def array(self, values: object) -> Array:
        """A number, or numbers in any shape, as a new array of floats."""
        try:
            array = np.asarray(values)
        except ValueError:
            raise TypeError(self._complaint("numbers", values)) from None
        has_booleans = isinstance(values, list | tuple) and any(type(value) is bool for value in values)
        if array.dtype.kind not in "iuf" or has_booleans or np.ma.is_masked(values):
            raise TypeError(self._complaint("numbers", values))
        array = array.astype(float)
        inside = (array >= self.low) & (array <= self.high)
        if not inside.all():
            raise ValueError(self._complaint("numbers", array[~inside].flat[0]))
        return array

    def sequence(self, values: object) -> Array:
        """A flat sequence of numbers as a new array of floats."""
        array = self.array(values)
        if array.ndim != 1:
            raise ValueError(self._complaint("a flat sequence of numbers", values))
        return array


def choice(name: str, value: object, options: Mapping[str, T]) -> T:
    """The option that `value` names, in any letter case."""
    complaint = f"{name} must be one of {', '.join(map(repr, options))}, got {shown(value)}"
    if not isinstance(value, str):
        raise TypeError(complaint)
    for key, option in options.items():
        if key.lower() == value.lower():
            return option
    raise ValueError(complaint)


ALPHA = Range("alpha", 0.001, 100)
ALPHAS = Range("alphas", ALPHA.low, ALPHA.high)
SPARSITY = Range("sparsity", 0.001, 1)
NOISE = Range("noise", 0, math.inf)
CONTINUOUS_NOISE = Range("the noise of a continuous outcome", 0, 1000)
