"""L0 against L1 over α and one more parameter of the teacher."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.optimize import linear_sum_assignment

from sparsity_core.model.arguments import SPARSITY
from sparsity_core.model.teacher import Teacher
from sparsity_core.numerics.arrays import Array
from sparsity_core.theory import solver
from sparsity_core.theory.capacity import limit
from sparsity_core.theory.methods import METHODS
from sparsity_core.theory.problem import Model

ALPHA_RANGE = (0.005, 50.0)
_ROWS = 37
_HALVINGS = 10
_NOISE_RATIO, _NOISE_STEP = 1.3, 0.035
"""From one row of γ/√t to the next, at most."""


@dataclass(frozen=True)
class Slice:
    """The teachers that differ from `teacher` in `parameter` only."""

    teacher: Teacher
    parameter: Literal["sparsity", "noise"]

    @classmethod
    def through(cls, teacher: Teacher, parameter: Literal["sparsity", "noise"]) -> "Slice":
        """Equal for all teachers on the slice."""
        return cls(cls(teacher, parameter).at(1), parameter)

    def at(self, value: float) -> Teacher:
        return replace(self.teacher, **{self.parameter: float(value)})  # type: ignore[arg-type]

    @property
    def values(self) -> Array:
        if self.parameter == "sparsity":
            return np.geomspace(SPARSITY.low, SPARSITY.high, _ROWS)
        # Up to as much noise as signal. L0 loses its lead near α = n⁰_eff·α_c, which moves like 1/γ, so the rows
        # start where that is off the map, and rise geometrically at first.
        t, rows = self.teacher.sparsity, [0.0]
        while rows[-1] < 1:
            rows.append(min(_NOISE_RATIO * rows[-1] or t / ALPHA_RANGE[1], rows[-1] + _NOISE_STEP, 1))
        return np.asarray(math.sqrt(t) * np.array(rows))


@dataclass(frozen=True, eq=False)
class PhaseMap:
    values: Array
    alpha: Array
    """One row for each value. A row ends at the capacity, and has a point on either side of L0's largest jump."""
    error_ratio: Array
    """ε of L1 over ε of L0, so L0 wins above 1."""
    capacity: Array
    first_order: Array
    """Points (α, value) along each of L0's jumps in turn, with NaN for α between them and where one is absent."""
    end_points: Array


def _jumps(teacher: Teacher) -> list[float]:
    return [jump.alpha for jump in Model(teacher, METHODS["L0"]).solver.jumps()]


def _changes(along: Slice, low: float, high: float, halvings: int = _HALVINGS) -> list[float]:
    """Close values on either side of each place between these two where the number of jumps changes."""
    if len(_jumps(along.at(low))) == len(_jumps(along.at(high))):
        return []
    if not halvings:
        return [low, high]
    middle = (low + high) / 2
    return _changes(along, low, middle, halvings - 1) + _changes(along, middle, high, halvings - 1)


def _lines(along: Slice, values: list[float]) -> tuple[Array, Array]:
    """The lines of jumps through these rising values, and their end points. A line goes on at the nearest jump."""
    lines: list[Array] = []
    for index, value in enumerate(values):
        jumps = _jumps(along.at(value))
        open_lines = [line for line in lines if not math.isnan(line[index - 1])]
        distances = np.log(np.divide.outer([line[index - 1] for line in open_lines], jumps)) ** 2
        followers = {jump: open_lines[line] for line, jump in zip(*linear_sum_assignment(distances), strict=True)}
        for place, jump in enumerate(jumps):
            if place not in followers:
                lines.append(np.full(len(values), math.nan))
            followers.get(place, lines[-1])[index] = jump
    points = [np.column_stack([line, values]) for line in lines or [np.full(len(values), math.nan)]]
    ends = [line[i + np.isnan(line[i, 0])] for line in points for i in np.flatnonzero(np.diff(np.isnan(line[:, 0])))]
    apart = [piece for line in points for piece in (line, [[math.nan, values[-1]]])]
    on_map = [end for end in ends if ALPHA_RANGE[0] < end[0] < ALPHA_RANGE[1]]  # Others may only leave the domain.
    return np.concatenate(apart[:-1]), np.reshape(on_map, (-1, 2))


def _columns(teacher: Teacher, drop: float, end: float) -> Array:
    """Every row has the same columns on L0's drop and on its kink at n⁰_eff·α_c, so contours follow both."""
    kink = min(max(teacher.sparsity * limit(teacher).alpha, 1.05 * drop), end / 1.05)
    below = np.geomspace(ALPHA_RANGE[0], drop * (1 - 1e-9), 50)
    return np.concatenate([below, np.geomspace(drop * (1 + 1e-9), kink, 40), np.geomspace(kink, end, 51)[1:]])


def map_along(along: Slice) -> PhaseMap:
    """It takes a second or more."""
    values = along.values
    rows, ratios, changes, jumps = [], [], [], {}
    for index, value in enumerate(values):
        changes += _changes(along, values[max(index - 1, 0)], value)
        if jump := solver.transition_of(Model(along.at(value), METHODS["L0"])):
            jumps[index] = jump.alpha
    # Where there is no jump a steep drop remains, which moves on from the nearest jump like sparsity^0.87.
    trends = np.array([along.at(value).sparsity for value in values]) ** 0.87
    scales = {index: alpha / trends[index] for index, alpha in jumps.items()} or {0: 10.0}
    drops = trends * np.interp(range(values.size), list(scales), list(scales.values()))
    for value, guess in zip(values, drops, strict=True):
        teacher = along.at(value)
        end = min(limit(teacher).alpha, ALPHA_RANGE[1])
        drop = max(min(guess, end / 1.2), 1.2 * ALPHA_RANGE[0])
        rows.append(_columns(teacher, drop, end))
        soft, hard = (solver.curve(Model(teacher, METHODS[norm]), rows[-1]) for norm in ("L1", "L0"))
        ratios.append(soft.generalization_error / hard.generalization_error)
    capacity = np.array([limit(along.at(value)).alpha for value in values])
    return PhaseMap(values, np.array(rows), np.array(ratios), capacity, *_lines(along, sorted({*values, *changes})))
