"""A curve along which α may fall and rise again: its branches, and which of them wins at each α.

A level is a value of log α. Of the branches that reach a level, the one of least energy wins.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Array
from .roots import refine_roots

_NARROW = 1e-7
"""In a narrower fold the energies differ by little more than rounding. It is a cubic, with the tie at its middle."""


def branch_ends(levels: Array, rounding: float) -> Array:
    """The indices at which the curve starts, turns and ends. It rises from each even entry to the next."""
    falling = np.diff(levels) < 0
    falls = np.flatnonzero(np.diff(falling, prepend=False, append=False)).reshape(-1, 2)
    real = levels[falls[:, 0]] - levels[falls[:, 1]] > rounding
    # The curve may stop just past a tip, and no branch rises from that fall.
    starts = np.append(0, falls[real & (falls[:, 1] < falling.size)])
    return np.append(starts, starts[-1] + np.argmax(levels[starts[-1] :]))


class Route(NamedTuple):
    """The rising branches that are followed, in turn, and the level above which each but the last is left."""

    branches: tuple[int, ...]
    switches: tuple[float, ...]

    def at(self, levels: Array) -> Array:
        return np.take(self.branches, np.searchsorted(self.switches, levels))

    def changes(self, low: float, high: float) -> list[tuple[Array, float]]:
        """For each switch between two values of α, the branches before and after it, and its level."""
        within = (math.log(low), math.log(high))
        switches = enumerate(self.switches)
        return [(np.array(self.branches[i : i + 2]), at) for i, at in switches if within[0] < at < within[1]]


def winners(spans: Sequence[Sequence[float]] | Array, energies: Callable[[Array, float], tuple[Array, Array]]) -> Route:
    """The route of least energy, given the lowest and highest level of each rising branch, in order along the curve.

    `energies(pair, level)` gives the energies of two branches and their derivatives in α. A later branch has the
    smaller derivative, so once ahead it stays ahead.
    """

    def tie(before: int, after: int) -> float:
        def advantage(level: Array) -> tuple[Array, Array]:
            values, slopes = energies(np.array([before, after]), float(level[0]))
            return -np.diff(values), -np.diff(slopes) * np.exp(level)

        low, high = max(spans[before][0], spans[after][0]), min(spans[before][1], spans[after][1])
        ends_first = spans[after][1] < spans[before][1]
        if high - low < _NARROW:
            return math.inf if ends_first else (low + high) / 2
        if ends_first and advantage(np.array([max(high - 1e-5, low)]))[0] < 0:
            return math.inf  # It ends before it is ever ahead.
        guess, goal = max((low + high) / 2, high - 0.2), 1e-6 * min(math.sqrt(high - low), 1)
        return float(refine_roots(advantage, np.array([guess]), np.array([low]), np.array([high]), goal=goal)[0])

    followed: list[int] = [0]
    switches: list[float] = []
    for branch in range(1, len(spans)):
        if switches and spans[branch][1] <= switches[-1]:
            continue
        switch = tie(followed[-1], branch)
        while switches and switch <= switches[-1]:  # The last one is overtaken before its turn has come.
            del followed[-1], switches[-1]
            switch = tie(followed[-1], branch)
        if math.isfinite(switch):
            followed.append(branch)
            switches.append(switch)
    return Route(tuple(followed), tuple(switches))
