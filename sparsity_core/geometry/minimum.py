"""The global minimum: every local minimum round the boundary is bracketed, polished and compared."""

import math
import sys
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import log_expit

from sparsity_core.errors import ConvergenceError
from sparsity_core.model.results import Result
from sparsity_core.numerics.arrays import Array, frozen

from .boundary import CROSS_POWER, QUADRANTS, arc, arc_nodes, arc_tangent
from .problem import Point, Problem

_NODES = 48
_NORMAL_ANGLES = (np.arange(_NODES) + 0.5) * np.pi / _NODES
_WHITENED_NORMALS = np.column_stack([np.cos(_NORMAL_ANGLES), np.sin(_NORMAL_ANGLES)])
_CLUSTER = np.outer((-1, 1), 3.0 ** -np.arange(1, 10)).ravel()
_ROUNDING = 8 * sys.float_info.epsilon


@dataclass(frozen=True, eq=False, repr=False)
class ConstrainedMinimum(Result):
    """The minimiser `w` and its `loss`. The constraint is `active` if it excludes the center."""

    w: Array
    loss: float
    active: bool


def constrained_minimum(center: ArrayLike, matrix: ArrayLike, radius: float, p: float = 1) -> ConstrainedMinimum:
    """The global minimum of (w − center)ᵀ matrix (w − center) over ‖w‖_p ≤ radius, in two dimensions.

    Args:
        center: The minimum without the constraint, as two numbers.
        matrix: 2 × 2, symmetric and positive definite.
        radius: Of the set. For p = 0, which means "at most one non-zero coordinate", it plays no part.
        p: From 0 to 2.

    Returns:
        The point `w`, its `loss`, and whether the constraint is `active`. A corner has an exact zero.
        Of several equally good points, which p < 1 allows, it is one.

    Example:
        >>> import sparsity_core as sc
        >>> sc.geometry.constrained_minimum([0.5, 0.2], [[1, -0.4], [-0.4, 1]], radius=0.25).w.tolist()
        [0.25, 0.0]
    """
    return solve(Problem.checked(center, matrix, radius, p))


def solve(problem: Problem) -> ConstrainedMinimum:
    w = Search(problem).minimiser(problem.radius)
    active = not problem.admits_center(problem.radius)
    return ConstrainedMinimum(frozen(np.add(w, 0.0)), problem.loss(w), active)


def _with_mirror_images(nodes: Array, more: Array) -> Array:
    more = more[np.abs(more) < 40]
    return np.unique(np.concatenate([nodes, more, -more]))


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
        v = arc_nodes(p, _NODES)
        if p < 1:
            v = _with_mirror_images(v, self._turning_nodes())
            v = _with_mirror_images(v, self._vertex_nodes(v))
        # One anticlockwise loop, in which v falls in every other quadrant. The nodes are symmetric about 0.
        turn = QUADRANTS.prod(axis=1)[:, None, None]
        points, tangents = arc(v, p), arc_tangent(v, p)
        points = (np.stack([points, points[::-1]] * 2) * QUADRANTS[:, None]).reshape(-1, 2)
        tangents = (np.stack([tangents, tangents[::-1]] * 2) * QUADRANTS[:, None] * turn).reshape(-1, 2)
        self.nodes = v.tolist()
        rate = ((points @ matrix) * tangents) @ (1.0, 1.0)
        offset = tangents @ (matrix @ problem.center)
        self.slope_rate, self.slope_offset = np.append(rate, rate[0]), np.append(offset, offset[0])
        # On the far side, where w·(matrix·center) < 0, the point −w is always better than w.
        near = points @ (matrix @ problem.center) >= 0
        self.near_side = near | np.roll(near, -1)

    def _turning_nodes(self) -> Array:
        """Where the normal turns evenly once the contours are circles: this parts the close minima
        that a long thin bowl has on either side of the point where it grazes an arc."""
        normals = np.log(np.abs(_WHITENED_NORMALS @ self.problem.whitening) + sys.float_info.min)
        v = (normals[:, 1] - normals[:, 0]) * self.p / (self.p - 1)
        return np.asarray(v)

    def _vertex_nodes(self, v: Array) -> Array:
        """Clusters where an arc's curvature is extreme once the contours are circles. Only there can one
        minimum split in two, and the pair is born closer together than any fixed spacing."""
        p = self.p
        v = v[np.abs(v) < 20]
        x_part, y_part = arc_tangent(v, p).T
        # The curvature is (x·y)^(p−2) / (nᵀ matrix n)^(3/2), for n the tangent (∓y^(p−1), x^(p−1)).
        log_x, log_y = log_expit(-v) / p, log_expit(v) / p
        log_bend = (p - 2) * (log_x + log_y) - 3 * np.logaddexp((p - 1) * log_x, (p - 1) * log_y)
        straight, crossed = self.first * x_part**2 + self.second * y_part**2, 2 * self.mixed * x_part * y_part
        speed = np.maximum([straight + crossed, straight - crossed], sys.float_info.min)
        growth = np.diff(log_bend - 1.5 * np.log(speed)) / np.diff(v)
        side, i = np.nonzero(np.diff(growth > 0))
        share = growth[side, i] / (growth[side, i] - growth[side, i + 1])
        width = (v[i + 2] - v[i]) / 2
        vertices = (v[i] + v[i + 1]) / 2 + share * width
        return np.ravel(vertices[:, None] + width[:, None] * _CLUSTER)

    def minimiser(self, radius: float) -> Point:
        if self.problem.admits_center(radius):
            return self.center[0], self.center[1]
        if self.p < CROSS_POWER:
            return min(self._on_axes(radius if self.p else math.inf), key=self.problem.loss)
        if radius == 0:
            return 0.0, 0.0
        falling = radius * self.slope_rate < self.slope_offset
        cells = ((falling[:-1] > falling[1:]) & self.near_side).nonzero()[0].tolist()
        candidates = [self._local_minimum(cell, radius) for cell in cells]
        if not candidates:
            raise ConvergenceError("found no minimum on the boundary: the matrix is singular to rounding")
        x, y = candidates[0] if len(candidates) == 1 else min(candidates, key=self.problem.loss)
        if self.p > 1 and (tip := self._balanced_tip(x, y, radius)):
            return tip
        # The two sides of a thin arm tie in loss to rounding. This tells exactly which sign is better.
        x = math.copysign(x, self._pull(0, y)[0] or x)
        return x, math.copysign(y, self._pull(x, 0)[1] or y)

    def _balanced_tip(self, x: float, y: float, radius: float) -> Point | None:
        """The point on an axis that (x, y) rounds to, if the pull there has no part across that axis."""
        if min(abs(x), abs(y)) > _ROUNDING * radius:
            return None
        along = int(abs(y) > abs(x))
        tip = (0.0, math.copysign(radius, y)) if along else (math.copysign(radius, x), 0.0)
        rounding = _ROUNDING * abs(self.mixed) * (abs(self.center[along]) + radius)
        return tip if abs(self._pull(*tip)[1 - along]) <= rounding else None

    def _pull(self, x: float, y: float) -> Point:
        """The negative gradient, up to a positive factor."""
        across, up = self.center[0] - x, self.center[1] - y
        return self.first * across + self.mixed * up, self.mixed * across + self.second * up

    def _on_axes(self, reach: float) -> list[Point]:
        across, up = self._pull(0, 0)
        return [
            (max(-reach, min(across / self.first, reach)), 0.0),
            (0.0, max(-reach, min(up / self.second, reach))),
        ]

    def _local_minimum(self, cell: int, radius: float) -> Point:
        quadrant, index = divmod(cell, len(self.nodes))
        sign_x, sign_y = map(float, QUADRANTS[quadrant].tolist())
        if index == len(self.nodes) - 1:
            return self._corner(*((sign_x * radius, 0.0) if quadrant % 2 else (0.0, sign_y * radius)))
        p, turn = self.p, sign_x * sign_y
        bend = (1 - p) / p

        def point(v: float) -> Point:
            larger = math.exp(-math.log1p(math.exp(-abs(v))) / p)  # `arc`, without the cost of NumPy.
            smaller = larger * math.exp(-abs(v) / p)
            x, y = (smaller, larger) if v > 0 else (larger, smaller)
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
        if p <= 1 and radius - max(abs(x), abs(y)) < _ROUNDING * radius:
            return (sign_x * radius, 0.0) if abs(x) > abs(y) else (0.0, sign_y * radius)
        return x, y

    def _corner(self, x: float, y: float) -> Point:
        """For p > 1 there is no corner: a coordinate that merely underflows keeps the smallest float."""
        if self.p <= 1:
            return x, y
        across, up = (math.copysign(sys.float_info.min, pull) if pull else 0.0 for pull in self._pull(x, y))
        return x or across, y or up
