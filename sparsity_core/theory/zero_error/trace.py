"""The whole curve of saddle points, traced once for all α, and the search along it for given α.

The nodes only bracket. Every answer is a root of the equations, polished at the α asked for.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from sparsity_core.errors import ConvergenceError
from sparsity_core.model.arguments import ALPHA
from sparsity_core.numerics.arrays import Array
from sparsity_core.numerics.folds import branch_ends
from sparsity_core.numerics.newton import newton
from sparsity_core.numerics.roots import find_roots
from sparsity_core.theory.capacity import limit

from .coordinates import POWER, Coordinates
from .equations import Equations, Point

_ROUNDING = 1e-11
"""A relative fall in α smaller than this is rounding: α is constant near capacity and on L0's noisy plateau."""
_SPLIT = np.arange(1, 8) / 8
_ZOOMS = 4
_FURTHER = np.arange(1, 21) / 10
_TO_CAPACITY = np.geomspace(0.5, 36, 16)
_EXTENSIONS = 20
_NEWTON_STEPS = 5
_MISS = 1e-10
_NUDGE = 1e-7


@dataclass(frozen=True, eq=False)
class Trace:
    coordinates: Coordinates
    progress: Array
    offset: Array
    alpha: Array

    @cached_property
    def ends(self) -> Array:
        """The nodes at which branches meet. α rises along the even branches, and falls along the odd ones."""
        return branch_ends(np.log(self.alpha), _ROUNDING)

    def with_nodes(self, added: Array) -> "Trace":
        offset, point = self.coordinates.on_curve(added, np.interp(added, self.progress, self.offset))
        return _joined(
            self.coordinates,
            np.concatenate([self.progress, added]),
            np.concatenate([self.offset, offset]),
            np.concatenate([self.alpha, point.alpha]),
        )

    def _refined(self, segments: Array) -> "Trace":
        within = self.progress[segments, None] + np.diff(self.progress)[segments, None] * _SPLIT
        return self.with_nodes(within.ravel())

    def with_hidden_folds(self) -> "Trace":
        """Look closer wherever the slope of α dips so near 0 that a fold could lie between the nodes."""
        trace = self
        for _ in range(_ZOOMS):
            rise = np.diff(np.log(trace.alpha))
            slope = rise / np.diff(trace.progress)
            before, middle, after = slope[:-2], slope[1:-1], slope[2:]
            bend = before + after - 2 * middle
            above_rounding = np.minimum(abs(rise[:-2]), abs(rise[2:])) > _ROUNDING
            dips = np.flatnonzero((middle <= np.minimum(before, after)) & (abs(middle) < bend) & above_rounding)
            if not dips.size:
                break
            trace = trace._refined(np.unique(np.clip(dips[:, None] + np.arange(-1, 4), 0, rise.size - 1)))
        return trace

    def with_turning_points(self) -> "Trace":
        """Add nodes at the tips of the folds, so that a branch is not missed just before it vanishes."""
        trace = self
        for _ in range(_ZOOMS if self.ends.size > 2 else 0):
            trace = trace._refined(np.union1d(trace.ends[1:-1] - 1, trace.ends[1:-1]))
        return trace

    def reaching(self, alpha: float) -> Array:
        """The branches that have a point at this α."""
        return np.flatnonzero(np.diff(self.alpha[self.ends] >= min(alpha, self.alpha[self.ends[-1]])))

    def segments(self, branches: Array, alphas: Array) -> Array:
        """The segment of each branch that reaches each α, or else comes nearest."""
        segments = np.empty(alphas.size, dtype=int)
        for branch in set(branches.tolist()):
            first, last, sign = self.ends[branch], self.ends[branch + 1], (-1) ** branch
            reached = np.maximum.accumulate(sign * self.alpha[first + 1 : last])
            segments[branches == branch] = first + np.searchsorted(reached, sign * alphas[branches == branch])
        return segments

    def _straightened(self, alpha: Array) -> Array:
        """log(α/(1 − α/α_c)), which stays linear in the progress as α levels off at the capacity."""
        return np.asarray(np.log(alpha / np.maximum(1 - alpha / self.coordinates.limit.alpha, 1e-16)))

    def _step(self, x: Array, y: Array, segments: Array, target: Array) -> tuple[Array, Array]:
        """Newton's, from a progress x and an offset y towards the curve at the straightened α `target`."""
        point = self.coordinates.point(np.concatenate([x, x + _NUDGE, x]), np.concatenate([y, y, y + _NUDGE]))
        f, f_x, f_y = point.mismatch.reshape(3, -1)
        g, g_x, g_y = self._straightened(point.alpha).reshape(3, -1) - target
        f_x, f_y, g_x, g_y = f_x - f, f_y - f, g_x - g, g_y - g
        wanted = _NUDGE * (g * f_y - f * g_y) / (f_x * g_y - f_y * g_x)
        along = np.clip(wanted, self.progress[segments] - x, self.progress[segments + 1] - x)
        across = -(f * _NUDGE + f_x * along) / f_y  # So that a step held to its segment still lands on the curve.
        # A short step squares the miss, and can be the last. A singular Jacobian makes steps long at any miss.
        is_short = abs(wanted) + abs(across) < 3e-6
        is_open = ~(np.maximum(abs(f), abs(g)) < np.where(is_short, 3e-7, _MISS))
        return np.where(is_open | is_short, [along, across], 0).T, is_open

    @np.errstate(all="ignore")
    def polished(self, alphas: Array, segments: Array) -> Point:
        """The saddle point at each α within its segment."""
        alphas = np.minimum(alphas, self.alpha.max())
        low, high = self.progress[segments], self.progress[segments + 1]
        start, stop, target = self._straightened(np.array([self.alpha[segments], self.alpha[segments + 1], alphas]))
        share = np.divide(target - start, stop - start, out=np.full_like(start, 0.5), where=stop != start)
        progress = low + share * (high - low)
        offset, left = np.interp(progress, self.progress, self.offset), np.arange(alphas.size)

        def step_at(points: Array, rows: Array) -> tuple[Array, Array]:
            return self._step(points[:, 0], points[:, 1], segments[left[rows]], target[left[rows]])

        for _ in range(2):  # Where the curve is steep, a step that seemed short enough to be the last was not.
            progress[left], offset[left] = newton(step_at, np.column_stack([progress, offset])[left], _NEWTON_STEPS).T
            point = self.coordinates.point(progress, offset)
            left = np.flatnonzero(~(np.maximum(abs(point.mismatch), abs(point.alpha / alphas - 1)) < _MISS))
            if not left.size:
                return point

        def overshoot(progress: Array, alpha: Array) -> Array:
            return np.asarray(np.log(self.coordinates.on_curve(progress)[1].alpha / alpha))

        # Newton's method fails at kinks and where α is constant to rounding. Bracketing is slower, and sure.
        progress[left] = find_roots(overshoot, low[left], high[left], alphas[left], goal=2 * _ROUNDING)
        offset[left], _ = self.coordinates.on_curve(progress[left])
        return self.coordinates.point(progress, offset)


def _joined(coordinates: Coordinates, progress: Array, offset: Array, alpha: Array) -> Trace:
    """Nodes put in order, until they leave the domain for good, with the falls that are only rounding levelled."""
    order = np.argsort(progress)
    order = order[: np.flatnonzero(alpha[order] <= ALPHA.high)[-1] + 2]
    alpha = alpha[order]
    record = np.maximum.accumulate(alpha)
    return Trace(coordinates, progress[order], offset[order], np.where(alpha > record * (1 - _ROUNDING), record, alpha))


def _first_nodes(coordinates: Coordinates) -> Array:
    """Evenly spaced, but closer where folds occur (s·J⁰ from 3 to 8), and ever wider as τ → 0 at the capacity."""
    teacher = coordinates.equations.teacher
    first = POWER * math.log(coordinates.least_drive) - math.log(5)
    log_drive = math.log(coordinates.greatest_drive)
    last = POWER * log_drive + 1 if coordinates.nears_capacity else (POWER - 1) * log_drive + 4
    sizes = teacher.shape.means[[-1, 0]] if teacher.shape.is_discrete else np.ones(2)
    early, late = -POWER * np.log(max(teacher.signal_share, 1e-9) * sizes)
    corners = np.clip([first, early, 3.5 + early, 7.5 + late, last], first, last)
    counts = np.concatenate([[0], np.cumsum(np.diff(corners) / [0.6, 0.25, 0.1, 0.5])])
    nodes = np.interp(np.linspace(0, counts[-1], math.ceil(counts[-1])), counts, corners)
    return np.concatenate([nodes, last + _TO_CAPACITY]) if coordinates.nears_capacity else nodes


@lru_cache(maxsize=512)
def traced(equations: Equations) -> Trace:
    coordinates = Coordinates(equations, limit(equations.teacher))
    progress = _first_nodes(coordinates)
    offset, point = coordinates.on_curve(progress)
    nodes = np.array([progress, offset, point.alpha])
    # The first nodes only estimate where the domain ends. A small size folds late, and may turn back from beyond it.
    farthest = ALPHA.high * (3 if equations.teacher.shape.means[0] < equations.teacher.shape.means[-1] else 1)
    for _ in range(_EXTENSIONS):
        if nodes[2, -1] >= min(farthest, coordinates.limit.alpha * (1 - _ROUNDING)):
            break
        offset, point = coordinates.on_curve(progress := progress[-1] + _FURTHER)
        nodes = np.hstack([nodes, [progress, offset, point.alpha]])
    trace, greatest_alpha = _joined(coordinates, *nodes), min(ALPHA.high, coordinates.limit.alpha * (1 - _ROUNDING))
    if not (trace.alpha[0] < ALPHA.low and trace.alpha[-1] >= greatest_alpha):
        raise ConvergenceError(f"the curve of saddle points does not span the domain for {equations.teacher}")
    return trace.with_hidden_folds()
