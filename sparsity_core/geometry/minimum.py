"""The global minimum: every local minimum round the boundary is bracketed, polished and compared."""

import math
import sys
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from ..arrays import Array, frozen
from ..errors import ConvergenceError
from .boundary import CROSS_POWER, QUADRANTS, arc, arc_nodes, arc_tangent
from .problem import Point, Problem

_NODES = 48
_NORMAL_ANGLES = (np.arange(_NODES) + 0.5) * np.pi / _NODES
_WHITENED_NORMALS = np.column_stack([np.cos(_NORMAL_ANGLES), np.sin(_NORMAL_ANGLES)])
_ROUNDING = 8 * sys.float_info.epsilon


@dataclass(frozen=True, eq=False)
class ConstrainedMinimum:
    """The minimiser `w` and its `loss`. The constraint is `active` if it excludes the center."""

    w: Array
    loss: float
    active: bool


def constrained_minimum(
    center: ArrayLike, matrix: ArrayLike, radius: float, p: float = 1
) -> ConstrainedMinimum:
    """The global minimum of (w − center)ᵀ matrix (w − center) over ‖w‖_p ≤ radius, in two dimensions.

    `matrix` is symmetric and positive definite, and p lies in [0, 2]. For p = 0 the constraint is
    "at most one non-zero coordinate", and the radius plays no part. A corner has an exact zero.
    Of several equally good points (possible for p < 1), one is returned.
    """
    return solve(Problem.checked(center, matrix, radius, p))


def solve(problem: Problem) -> ConstrainedMinimum:
    w = Search(problem).minimiser(problem.radius)
    active = not problem.admits_center(problem.radius)
    return ConstrainedMinimum(frozen(np.add(w, 0.0)), problem.loss(w), active)


def _log_expit(x: float) -> float:
    """SciPy's function for one float, at a fraction of the cost of calling a ufunc."""
    return -math.log1p(math.exp(-x)) if x > 0 else x - math.log1p(math.exp(x))


class Search:
    """The minimiser for any radius. Along the boundary the slope of the loss is linear in the radius."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.p = p = problem.p
        matrix = problem.matrix / problem.matrix.max()
        self.center = problem.center.tolist()
        (self.first, self.mixed), (_, self.second) = matrix.tolist()
        if p < CROSS_POWER:
            return
        v = np.unique(np.concatenate([arc_nodes(p, _NODES), self._turning_nodes()]))
        # One anticlockwise loop, in which v falls in every other quadrant. The nodes are symmetric.
        turn = QUADRANTS.prod(axis=1)[:, None, None]
        points, tangents = arc(v, p), arc_tangent(v, p)
        points = (np.stack([points, points[::-1]] * 2) * QUADRANTS[:, None]).reshape(-1, 2)
        tangents = (np.stack([tangents, tangents[::-1]] * 2) * QUADRANTS[:, None] * turn).reshape(-1, 2)
        self.nodes = v.tolist()
        rate = ((points @ matrix) * tangents) @ (1.0, 1.0)
        offset = tangents @ (matrix @ problem.center)
        self.slope_rate, self.slope_offset = np.append(rate, rate[0]), np.append(offset, offset[0])

    def _turning_nodes(self) -> Array:
        """Where the normal turns evenly once the contours are circles: this parts the close minima
        that a long thin bowl has on either side of the point where it grazes an arc."""
        if self.p >= 1:
            return np.empty(0)
        normals = np.log(np.abs(_WHITENED_NORMALS @ self.problem.whitening) + sys.float_info.min)
        v = (normals[:, 1] - normals[:, 0]) * self.p / (self.p - 1)
        v = v[np.abs(v) < 40]
        return np.concatenate([v, -v])

    def minimiser(self, radius: float) -> Point:
        if self.problem.admits_center(radius):
            return self.center[0], self.center[1]
        if self.p < CROSS_POWER:
            return min(self._on_axes(radius if self.p else math.inf), key=self.problem.loss)
        if radius == 0:
            return 0.0, 0.0
        falling = radius * self.slope_rate < self.slope_offset
        cells = np.flatnonzero(falling[:-1] > falling[1:]).tolist()
        candidates = [self._local_minimum(cell, radius) for cell in cells]
        if not candidates:
            raise ConvergenceError("found no minimum on the boundary: the matrix is singular to rounding")
        if len(candidates) == 1:
            return candidates[0]
        return min(candidates, key=lambda w: (self._faces_away(w), self.problem.loss(w)))

    def _pull(self, x: float, y: float) -> Point:
        """The negative gradient, up to a positive factor."""
        across, up = self.center[0] - x, self.center[1] - y
        return self.first * across + self.mixed * up, self.mixed * across + self.second * up

    def _faces_away(self, w: Point) -> bool:
        """Whether the loss falls into the set. The two sides of a thin arm differ in nothing else."""
        noise = 1e-9 * math.hypot(*self.center)
        pull = self._pull(*w)
        return any(w[j] != 0 and math.copysign(1, w[j]) * pull[j] < -noise for j in (0, 1))

    def _on_axes(self, reach: float) -> list[Point]:
        across, up = self._pull(0, 0)
        return [
            (max(-reach, min(across / self.first, reach)), 0.0),
            (0.0, max(-reach, min(up / self.second, reach))),
        ]

    def _local_minimum(self, cell: int, radius: float) -> Point:
        quadrant, index = divmod(cell, len(self.nodes))
        sign_x, sign_y = QUADRANTS[quadrant].tolist()
        if index == len(self.nodes) - 1:
            return self._corner(*((sign_x * radius, 0.0) if quadrant % 2 else (0.0, sign_y * radius)))
        p, turn = self.p, sign_x * sign_y
        bend = (1 - p) / p

        def point(v: float) -> Point:
            log_share = _log_expit(v)
            x, y = math.exp(_log_expit(-v) / p), math.exp(log_share / p)
            return sign_x * radius * x, sign_y * radius * y

        def slope(v: float) -> float:
            across, up = self._pull(*point(v))
            lesser = math.exp(-abs(bend * v))
            along_x, along_y = (lesser, 1.0) if bend * v > 0 else (1.0, lesser)
            return (sign_x * across * along_x - sign_y * up * along_y) / (1 + lesser)

        low, high = sorted((turn * self.nodes[index], turn * self.nodes[index + 1]))
        # A root on a node can fall on either side of it by rounding.
        if slope(low) >= 0:
            x, y = point(low)
        elif slope(high) <= 0:
            x, y = point(high)
        else:
            root, report = brentq(slope, low, high, xtol=1e-15 * p, maxiter=500, full_output=True, disp=False)
            if not report.converged:
                raise ConvergenceError(f"the minimum on the boundary did not converge for p={p:.10g}")
            x, y = point(root)
        if p == 1 and min(abs(x), abs(y)) < _ROUNDING * radius:
            return (sign_x * radius, 0.0) if abs(x) > abs(y) else (0.0, sign_y * radius)
        return x, y

    def _corner(self, x: float, y: float) -> Point:
        """For p > 1 there is no corner: a coordinate that merely underflows keeps the smallest float."""
        if self.p <= 1:
            return x, y
        across, up = (math.copysign(sys.float_info.min, pull) if pull else 0.0 for pull in self._pull(x, y))
        return x or across, y or up
