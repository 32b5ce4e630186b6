"""Damped Newton's method for many small systems at once."""

import math
from collections.abc import Callable

import numpy as np

from .arrays import Array


def newton(
    step_at: Callable[[Array, Array], tuple[Array, Array]], start: Array, most_steps: int, longest: float = math.inf
) -> Array:
    """The last iterate from each row of `start`. Whether it is a root is for the caller to check.

    `step_at(points, rows)` sees the rows that are still open. It gives the step of each, and whether another is wanted
    after it. No coordinate moves by more than `longest` in one step.
    """
    points, rows = start.copy(), np.arange(len(start))
    last, allowed = np.zeros_like(start), np.full(len(start), longest)
    for _ in range(most_steps):
        if not rows.size:
            break
        step, is_open = step_at(points[rows], rows)
        # A step back along the last one shows that it went too far. The limit is halved, and then grows again.
        is_back = np.vecdot(step, last) < -0.5 * np.vecdot(last, last)
        allowed = np.where(is_back, abs(last).max(axis=1) / 2, np.minimum(1.5 * allowed, longest))
        last = step / np.maximum(abs(step).max(axis=1) / allowed, 1)[:, None]
        points[rows] += last
        rows, last, allowed = rows[is_open], last[is_open], allowed[is_open]
    return points
