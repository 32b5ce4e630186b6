"""The centers whose solution has an exact zero."""

from itertools import pairwise

import numpy as np

from sparsity_core.numerics.arrays import Array, frozen

from .boundary import CROSS_POWER, QUADRANTS, unit_outline
from .problem import Point, Problem


def zero_region(problem: Problem, window: float) -> tuple[Array, ...]:
    """Convex polygons in the square |w₁|, |w₂| ≤ `window`, one for each corner of the set that has one.

    For p > 1 the region has no area and there are none: see `zero_lines`. For p < 1 the edges are
    curved, and the polygons follow them to about a thousandth of the radius.
    """
    if problem.p < CROSS_POWER or problem.radius == 0:
        return (frozen(window * QUADRANTS),)
    if problem.p > 1:
        return ()
    upright = _corner_cell(problem.matrix, problem, window)
    sideways = _corner_cell(problem.matrix[::-1, ::-1], problem, window)[:, ::-1]
    return tuple(frozen(sign * cell) for sign in (1, -1) for cell in (upright, sideways) if len(cell) > 2)


def covered_share(region: tuple[Array, ...], window: float) -> float:
    """The share of its square that a `zero_region` covers, by the shoelace formula."""
    doubled = sum(abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) for x, y in (cell.T for cell in region))
    return min(float(doubled) / (8 * window**2), 1.0)


def zero_lines(problem: Problem, window: float) -> tuple[Array, ...]:
    """The part of the region that has no area, as segments in the same square.

    These are the axes inside the set and, for p > 1, a ray from each point where an axis leaves it.
    """
    if problem.p == 0 or problem.radius == 0:
        return ()
    lines = [np.outer((-1, 1), axis) * min(problem.radius, window) for axis in np.eye(2)]
    if problem.p > 1:
        # The pull matrix·(center − tip) must point along the axis.
        for axis, direction in zip(np.eye(2), np.linalg.inv(problem.matrix), strict=True):
            tip = problem.radius * axis
            if problem.radius < window:
                moving = direction != 0
                reach = ((window - tip[moving]) / np.abs(direction[moving])).min()
                ray = np.array([tip, tip + reach * direction])
                lines += [ray, -ray]
    return tuple(map(frozen, lines))


def _corner_cell(matrix: Array, problem: Problem, window: float) -> Array:
    """The centers nearer to the corner (radius, 0) than to any other point of the set.

    With the pull g = matrix·(center − corner), the point corner + d is no better while g·d ≤ dᵀ matrix d / 2.
    Since d₁ < 0, each d puts g₁ above a line in g₂, and the cell is what lies above them all.
    """
    corner = np.array([problem.radius, 0])
    if problem.p == 1:
        slopes, heights = np.array([-1.0, 1.0]), np.zeros(2)
    else:
        steps = unit_outline(problem.p, 48) - (1, 0)
        steps = steps[steps[:, 0] < -1e-9]
        # The last line, g₁ ≥ 0, is the limit d → 0 along the cusp.
        slopes = np.append(-steps[:, 1] / steps[:, 0], 0)
        heights = np.append(problem.radius * ((steps @ matrix) * steps).sum(axis=1) / (2 * steps[:, 0]), 0)
    square = window * QUADRANTS
    reach = 2 * np.abs((square - corner) @ matrix).max()
    floor = _upper_envelope(slopes, heights, reach)
    pulls = np.array([(2 * reach, -reach), *floor, (2 * reach, reach)])
    cell = [(x, y) for x, y in (corner + np.linalg.solve(matrix, pulls.T).T).tolist()]
    for _ in range(4):
        cell = [(-y, x) for x, y in _left_of(cell, window)]
    return np.array(cell).reshape(-1, 2)


def _upper_envelope(slopes: Array, heights: Array, reach: float) -> list[Point]:
    """The vertices (y, x) of y = max(slope·x + height) for |x| ≤ `reach`."""
    order = np.lexsort((heights, slopes))
    pieces: list[tuple[float, float, float]] = []  # Where each line takes over, its slope and its height.
    for slope, height in zip(slopes[order].tolist(), heights[order].tolist(), strict=True):
        start = -reach
        while pieces:
            last_start, last_slope, last_height = pieces[-1]
            if (slope - last_slope) * last_start < last_height - height:
                start = (last_height - height) / (slope - last_slope)
                break
            pieces.pop()
        if start < reach:
            pieces.append((start, slope, height))
    pieces.append((reach, *pieces[-1][1:]))
    return [(slope * x + height, x) for x, slope, height in pieces]


def _left_of(polygon: list[Point], limit: float) -> list[Point]:
    """The part of a convex polygon with x ≤ `limit`."""
    vertices = []
    for (x, y), (next_x, next_y) in pairwise(polygon + polygon[:1]):
        if x <= limit:
            vertices.append((x, y))
        if (x <= limit) != (next_x <= limit):
            vertices.append((limit, y + (next_y - y) * (limit - x) / (next_x - x)))
    return vertices
