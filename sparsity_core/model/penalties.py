"""The penalties that a fit weighs against its loss. The paper's |J|^p are in `theory/shrinkage`."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sparsity_core.numerics.arrays import Array

from .arguments import Range, shown
from .options import L1_RATIO
from .results import Result

_SAMPLED = 1e-3 * np.sinh(np.linspace(0, math.asinh(1e10), 2**15))
"""Where an own slope is tabulated: from 0 to 10⁷, in steps of a thousandth of x."""
_STEEPEST = 0.99


@dataclass(frozen=True)
class ElasticNet:
    """P(w) = λ(a|w| + (1 − a)w²/2), with a = `l1_ratio`: the Lasso at 1, and ridge at 0."""

    l1_ratio: float = 1.0

    def __post_init__(self) -> None:
        L1_RATIO.number(self.l1_ratio)


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Penalty(Result):
    """A penalty for least squares that starts as L1 and bends towards L0: P′(w) = λ·slope(x), with x = α|w|/λ.

    The slope is tabulated at once, so a penalty is a plain value that can be compared and pickled.

    Args:
        slope: A function of an array of x ≥ 0. It is 1 at 0, never rises, and stays at or above 0.
        name: What results and figures call it.

    Example:
        >>> import sparsity_core as sc
        >>> log = sc.Penalty(lambda x: 1 / (1 + x / 3), name="log")
        >>> round(sc.solve(0.6, noise=0.15, norm=log, penalty=0.2).squared_error, 3)
        0.17
    """

    name: str
    reach: float
    """The x from which a weight is no longer shrunk. NaN for an own slope."""
    table: Array
    """Rows of x, the slope and its derivative, which are linear in between."""
    breaks: Array
    """The x that divide the slope into stretches on which it is nearly a polynomial."""

    def __init__(self, slope: Callable[[Array], ArrayLike], name: str = "own") -> None:
        if not (isinstance(name, str) and name.strip()):
            raise TypeError(f"name must be some text, got {shown(name)}")
        x, slopes = _SAMPLED, _checked_slopes(slope)
        table = np.array([x, slopes, np.gradient(slopes, x)])
        # A corner is a change of the derivative that stands out from the changes a few samples away.
        turns = abs(np.diff(table[2]))
        corners = np.flatnonzero(turns > 1e-6 + 2 * (np.roll(turns, 3) + np.roll(turns, -3)))
        doublings = 2.0 ** np.arange(-3, 24)
        bending = doublings[np.interp(doublings / 2, x, slopes) > slopes[-1] + 1e-12]
        breaks = np.unique([*x[corners], *x[corners + 1], *bending])
        self.__setstate__({"name": name, "reach": math.nan, "table": table, "breaks": breaks})

    def _through(self, name: str, reach: float, corners: list[float], slopes: list[float]) -> None:
        """Take a slope that is linear between these corners, and 0 beyond. A corner has a column for each side."""
        x, values = np.array([*corners, 2 * reach]), np.array([*slopes, 0])
        table = np.vstack([np.repeat([x, values], 2, axis=1)[:, 1:-1], np.repeat(np.diff(values) / np.diff(x), 2)])
        self.__setstate__({"name": name, "reach": reach, "table": table, "breaks": x[1:-1]})

    def _headline(self) -> list[str]:
        return ["name" if math.isnan(self.reach) else "reach"]

    @property
    def concavity(self) -> float:
        """The fastest that the slope falls. `prox` jumps once its step is the inverse of this."""
        return float(-self.table[2].min())

    def slope(self, x: Array) -> Array:
        return np.asarray(np.interp(x, self.table[0], self.table[1]))

    def curvature(self, x: Array) -> Array:
        """The derivative of the slope."""
        return np.asarray(np.interp(x, self.table[0], self.table[2]))

    def value(self, x: Array) -> Array:
        """The integral of the slope from 0 to |x|, so that P(w) = λ²·value(x)/α."""
        (knots, slopes, _), x = self.table, abs(x)
        areas = np.append(0, np.cumsum(np.diff(knots) * (slopes[1:] + slopes[:-1]) / 2))
        last = np.searchsorted(knots, x, side="right") - 1
        return np.asarray(areas[last] + (x - knots[last]) * (slopes[last] + self.slope(x)) / 2)

    def prox(self, field: Array, step: Array | float = 1.0) -> Array:
        """The x of least (x − field)²/2 + step·value(x). It is 0 up to `step`, then x + step·slope(x) = field."""
        (knots, slopes, curvatures), size = self.table, abs(field)
        last = np.zeros(np.broadcast(size, step).shape, int)
        for power in reversed(range(knots.size.bit_length())):  # Bisection, in a table that differs with the step.
            trial = np.minimum(last + 2**power, knots.size - 1)
            last = np.where(knots[trial] + step * slopes[trial] <= size, trial, last)
        beyond = (size - knots[last] - step * slopes[last]) / np.maximum(1 + step * curvatures[last], 1e-9)
        return np.asarray(np.sign(field) * np.maximum(knots[last] + beyond, 0))


class MCP(Penalty):
    """Zhang's minimax concave penalty: slope(x) = max(1 − x/reach, 0)."""

    def __init__(self, reach: float = 3.0) -> None:
        reach = Range("reach", 1.01, 1e6).number(reach)
        self._through("mcp", reach, [0, reach], [1, 0])


class SCAD(Penalty):
    """Fan and Li's smoothly clipped absolute deviation: slope(x) = clip((reach − x)/(reach − 1), 0, 1)."""

    def __init__(self, reach: float = 3.7) -> None:
        reach = Range("reach", 2.01, 1e6).number(reach)
        self._through("scad", reach, [0, 1, reach], [1, 1, 0])


def _checked_slopes(slope: Callable[[Array], ArrayLike]) -> Array:
    try:
        with np.errstate(all="ignore"):
            slopes = np.broadcast_to(np.asarray(slope(_SAMPLED.copy()), float), _SAMPLED.shape)
    except (TypeError, ValueError) as error:
        raise TypeError(f"slope must be a function from an array of x to an array like it, but: {error}") from error
    rises = np.diff(slopes, prepend=1) if np.isfinite(slopes).all() else np.zeros_like(slopes)
    for rule, is_broken in (
        ("be finite", ~np.isfinite(slopes)),
        ("be 1 at x = 0", abs(rises[:1]) > 1e-9),
        ("never rise", slopes > np.minimum.accumulate(slopes) + 1e-12),
        ("not be negative", slopes < -1e-12),
        ("fall more slowly than x rises, or no fit is stable", -rises[1:] > _STEEPEST * np.diff(_SAMPLED)),
    ):
        for at in np.flatnonzero(is_broken)[:1]:
            raise ValueError(f"slope must {rule}, but it is {slopes[at]:.6g} at x = {_SAMPLED[at]:.4g}")
    return slopes
