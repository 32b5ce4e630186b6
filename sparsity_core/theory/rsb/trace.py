"""The curve of all saddle points, from α ≈ 0 for as far as rounding allows.

As the two theories draw together the spread √(Q̂₀/D) grows, and only terms of relative size 1/spread tell the tilt.
That happens at the capacity. For L0 it also happens where the switch crosses a wide gap between the fields of two kinds
of input. There α stands still while the spread grows without bound, so the curve is taken up again on the far side.
"""

import math
from functools import lru_cache

import numpy as np

from sparsity_core.model.arguments import ALPHA
from sparsity_core.model.saddles import TOLERANCE
from sparsity_core.model.teacher import with_zeros
from sparsity_core.numerics.arrays import Array, in_batches
from sparsity_core.theory.capacity import limit
from sparsity_core.theory.continuation import ALPHA_AXIS, LOG_ALPHA, Branches, Path, follow, project, settled

from .equations import LOG_DRIVE, LOG_SPREAD, LOG_SWITCH, LOGIT_TILT, Equations

NEAREST_CAPACITY = 1 - 1e-5
_FARTHEST = 1.2 * ALPHA.high
"""Past any fold that reaches back into the domain."""
_WIDEST_SPREAD = 1e5
_STILL = 1e-4
"""The slope of log α in log spread below which α stands still. What is left of its rise is half as much."""
_SPREAD_AXIS = np.eye(5)[LOG_SPREAD]
_LOOSENESS = 1e-3


def _far_side(equations: Equations, point: Array) -> Array | None:
    """The point with the next lower switch τ at which τ² times the density of fields is the same, if there is one."""
    teacher, drive = equations.teacher, math.exp(point[LOG_DRIVE])
    weights, scales = with_zeros(teacher.shape, teacher.sparsity)
    centres, switch = teacher.signal_share * drive * scales, drive * math.exp(point[LOG_SWITCH])
    lower = centres[(centres < switch) & (weights > 0)]
    if not (teacher.shape.is_discrete and lower.size):
        return None

    def crowding(switches: Array) -> list[Array]:
        return [switches**2 * (np.exp(-((switches[:, None] - centres) ** 2) / 2) @ weights)]

    switches = np.linspace(min(lower[-1] + 12, switch), lower[-1], 2400)
    (level,), (levels,) = crowding(np.array([switch])), in_batches(crowding, weights.size, switches)
    rises = np.flatnonzero((levels[:-1] < level) & (levels[1:] >= level))
    if not rises.size:
        return None
    guess, drop = point.copy(), math.log(switch / switches[rises[0] + 1])
    guess[[LOG_SWITCH, LOGIT_TILT]] += -drop, drop  # The tilt times the gap stays as it is.
    landed, misses = project(equations, guess[None], _SPREAD_AXIS[None])
    return landed.points[0] if misses[0] < TOLERANCE and landed.points[0, LOG_ALPHA] > point[LOG_ALPHA] else None


def _piece(equations: Equations, start: Array, held: Array) -> tuple[Path, Array | None]:
    """One piece of the curve, and the start of the next."""
    last, sketch = math.log(min(_FARTHEST, NEAREST_CAPACITY * limit(equations.teacher).alpha)), []
    onward = None
    for point, tangent in follow(equations, start, held, _LOOSENESS):
        sketch.append((point, tangent))
        if point[LOG_ALPHA] > last or point[LOG_SPREAD] > math.log(_WIDEST_SPREAD):
            break
        is_still = abs(tangent[LOG_ALPHA]) < _STILL * tangent[LOG_SPREAD]
        if is_still and (onward := _far_side(equations, point)) is not None:
            break
    return settled(equations, sketch), onward


@lru_cache(maxsize=128)
@np.errstate(all="ignore")
def trace(equations: Equations) -> Branches:
    piece, onward = _piece(equations, equations.first_guess(), ALPHA_AXIS)
    pieces = [piece]
    while onward is not None:
        piece, onward = _piece(equations, onward, _SPREAD_AXIS)
        pieces.append(piece)
    return Branches(equations, *pieces)


@lru_cache(maxsize=32)
def whole_trace(equations: Equations) -> Branches:
    return trace(equations).with_exact_tips()
