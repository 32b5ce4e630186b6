"""One solution's couplings as curves: P(J), and precision against recall."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from sparsity_core import Solution
from sparsity_core.analysis import profiles
from sparsity_core.numerics import Array
from sparsity_lab.drawing.declaration import Axis, Columns, Span, pieces, xy

from .layers import round_up

COUPLING_AXIS = Axis("weight (coupling J)")
DENSITY_AXIS = Axis("density P(J)", log=True)
RECALL_AXIS = Axis("share of the relevant inputs found (recall)")
PRECISION_AXIS = Axis("precision")
UNIT_RANGES = (-0.015, 1.02), (-0.04, 1.05)


def mirrored(magnitudes: Array, values: Array, floor: float, draw: Callable[[Array, Array], Columns] = xy) -> Columns:
    """Both halves of an even density. At the edge of a gap, each drops to the floor of the log axis."""
    x, y = magnitudes, np.maximum(values, floor)
    if x.size and x[0] > 0:
        x, y = np.concatenate([x[:1], x]), np.concatenate([[floor], y])
    return pieces([draw(-x[::-1], y[::-1]), draw(x, y)])


def outline(solution: Solution, limit: float, floor: float) -> Columns:
    density = profiles.densities(solution, limit)
    return mirrored(density.magnitude, density.total, floor)


def ranges(solution: Solution, least_reach: float = 0) -> tuple[Span, Span]:
    """Wide enough for the teacher's peaks, and deep enough for them to stand well above the floor."""
    usual = 2 / math.sqrt(solution.sparsity)
    reach = round_up(max(usual, 3.5, 0.8 * profiles.reach(solution), 1.2 * solution.gap, least_reach))
    tallest = profiles.densities(solution, reach).total.max()
    floor = 10.0 ** math.floor(math.log10(min(solution.sparsity / 300, tallest / 20)))
    return (-reach, reach), (floor, 10.0 ** max(math.ceil(math.log10(3 * tallest)), 1))


@lru_cache(maxsize=512)
def precision_against_recall(solution: Solution) -> Columns:
    selection = profiles.selection(solution)
    return xy(selection.recall, selection.precision)
