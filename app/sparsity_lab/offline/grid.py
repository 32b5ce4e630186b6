"""The values that an exported file has for each setting."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sparsity_core import transition
from sparsity_core.model import TeacherLike
from sparsity_lab.settings.methods import METHODS
from sparsity_lab.tabs.registry import SETTINGS, Settings
from sparsity_lab.tabs.shared.layers import alpha_focus

Grid = Mapping[str, Sequence[Any]]
"""The values that each setting can take in the file. Settings that it leaves out stay at their defaults."""

MOST_BYTES = 10_000_000
MOST_STATES = 5000
MODEL = ("teacher", "sparsity", "noise", "alpha", "norm")
"""The settings whose combinations are the states, with the dearest to change first."""
_NEAR_A_JUMP = 0.1


def _alphas(sparsities: Sequence[float], noises: Sequence[float], teachers: Sequence[TeacherLike]) -> list[float]:
    """Of the app's stops: all near a jump, most where learning happens, and a few to pass the capacity."""
    models = itertools.product(sparsities, noises, ["L0"], teachers)
    jumps = [jump.alpha for model in models if (jump := transition(*model))]
    focuses = {alpha_focus(sparsity) for sparsity in sparsities}

    def wanted(alpha: float) -> bool:
        if any(abs(alpha - jump) <= min(_NEAR_A_JUMP, jump / 2) for jump in jumps):
            return True
        focus = min((focus for focus in focuses if alpha <= focus), default=None)
        if focus is None:
            return alpha.is_integer() and alpha <= 10
        step = 0.005 if focus < 0.2 else 0.02 if focus < 2 else 0.05
        return round(alpha / step, 6).is_integer()

    return [alpha for alpha in Settings.param.alpha.stops if wanted(alpha)]


def state_count(grid: Grid) -> int:
    return math.prod(len(grid[name]) for name in MODEL)


def _refuse_if_too_many(grid: Grid) -> None:
    if state_count(grid) > MOST_STATES:
        counts = " × ".join(f"{len(grid[name])} {name}" for name in MODEL)
        raise ValueError(
            f"{state_count(grid):,} states ({counts}) are more than the {MOST_STATES:,} that fit in "
            f"{MOST_BYTES / 1e6:g} MB: give fewer values to --sparsity, --noise, --teacher or --alphas"
        )


def checked_grid(
    sparsities: Iterable[float],
    noises: Iterable[float],
    teachers: Iterable[TeacherLike],
    alphas: Iterable[float] = (),
    threshold: float | None = None,
) -> Grid:
    dial = SETTINGS["threshold"]
    grid: dict[str, Sequence[Any]] = {
        "teacher": list(dict.fromkeys(teachers)),
        "sparsity": sorted(set(sparsities)),
        "noise": sorted(set(noises)),
        "alpha": sorted(set(alphas)),
        "norm": [key for key, method in METHODS.items() if not method.stand_in],
        "compare": [0, 1],
        "radius": Settings.param.radius.stops,
        "threshold": [dial.default if threshold is None else dial.read(dial.write(threshold))],
    }
    if len(grid["alpha"]) == 1:
        raise ValueError("--alphas needs at least two different values to make a slider")
    if not grid["alpha"]:
        # Looking for jumps takes time, so first count with the values that are there in any case.
        _refuse_if_too_many({**grid, "alpha": _alphas(grid["sparsity"], [], [])})
        grid["alpha"] = _alphas(grid["sparsity"], grid["noise"], grid["teacher"])
    _refuse_if_too_many(grid)
    return grid


def nearest_to_default(name: str, values: Sequence[Any]) -> Any:
    default = SETTINGS[name].default
    if isinstance(default, str):
        return default if default in values else values[0]
    return min(values, key=lambda value: abs(value - default))
