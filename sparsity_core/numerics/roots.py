"""Many bracketed roots at once: `find_roots` from a bracket alone, and `refine_roots` from a guess and a slope."""

from collections.abc import Callable

import numpy as np
from scipy.optimize.elementwise import find_root

from sparsity_core.errors import ConvergenceError

from .arrays import Array

_MAX_STEPS = 100
_NUDGE = 1e-7


def find_roots(function: Callable[..., Array], low: Array, high: Array, *args: Array, goal: float = 1e-13) -> Array:
    """For each entry, an x in [low, high] where `function(x, *args)` is within `goal` of 0 or changes sign.

    The function acts entry by entry, on flat arrays. It sees only the entries that are still open.
    """
    found = find_root(function, (low, high), args=args, tolerances={"fatol": goal, "xrtol": 2e-13}, maxiter=_MAX_STEPS)
    if not found.success.all():
        raise ConvergenceError("a saddle-point equation has no root where one was expected")
    return np.asarray(found.x)


def with_slope(function: Callable[..., Array]) -> Callable[..., tuple[Array, Array]]:
    """`function` with a finite difference for `refine_roots`. One call on twice the entries costs little more."""

    def both(x: Array, *args: Array) -> tuple[Array, Array]:
        values = function(np.concatenate([x, x + _NUDGE]), *(np.concatenate([arg, arg]) for arg in args))
        return values[: x.size], (values[x.size :] - values[: x.size]) / _NUDGE

    return both


def refine_roots(
    function: Callable[..., tuple[Array, Array]], x: Array, low: Array, high: Array, *args: Array, goal: float = 1e-6
) -> Array:
    """Newton's method from `x`, kept within [low, high], for a function that rises. It returns values and slopes.

    A step under `goal` is the last, and leaves an error of about its square. With no root, an end is approached.
    """
    roots, pending, last = x.copy(), np.arange(x.size), np.full_like(x, np.inf)
    for _ in range(_MAX_STEPS):
        value, slope = function(x, *args)
        low, high = np.where(value < 0, x, low), np.where(value > 0, x, high)
        step = value / np.fmax(slope, 1e-100)
        size, moved = abs(step), x - step
        # Bisect where the step leaves the bracket, or where the steps are not shrinking.
        sound = (low <= moved) & (moved <= high) & (size < 0.8 * last)
        moved = np.where(sound, moved, (low + high) / 2)
        last, x = np.where(sound, size, np.inf), moved
        roots[pending] = x
        left = np.flatnonzero((last >= goal) & (high - low > goal * goal + 1e-15 * abs(x)))
        if not left.size:
            return roots
        if left.size < x.size:
            pending, x, low, high, last = pending[left], x[left], low[left], high[left], last[left]
            args = tuple(arg[left] for arg in args)
    raise ConvergenceError(f"a saddle-point equation did not converge in {_MAX_STEPS} steps")
