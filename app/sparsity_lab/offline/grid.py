"""The recording that a file opens with unless it is given a link: Explore, over a grid of models."""

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

from sparsity_core import transition
from sparsity_core.model import TeacherLike
from sparsity_lab.settings.methods import METHODS
from sparsity_lab.tabs.recording import Recording
from sparsity_lab.tabs.registry import SETTINGS, Settings
from sparsity_lab.tabs.shared.layers import alpha_focus

_NEAR_A_JUMP = 0.015
_MOST_MODELS = 100
"""More than fit in a file. Looking for their jumps would only delay the refusal."""


def _alphas(sparsities: Sequence[float], noises: Sequence[float], teachers: Sequence[TeacherLike]) -> list[float]:
    """Of the app's stops: those beside a jump, some where learning happens, and a few to pass the capacity."""
    models = list(itertools.product(sparsities, noises, ["L0"], teachers))
    jumps = [jump.alpha for model in models if len(models) <= _MOST_MODELS and (jump := transition(*model))]
    focuses = {alpha_focus(sparsity) for sparsity in sparsities}

    def wanted(alpha: float) -> bool:
        if any(abs(alpha - jump) <= min(_NEAR_A_JUMP, jump / 4) for jump in jumps):
            return True
        focus = min((focus for focus in focuses if alpha <= focus), default=None)
        if focus is None:
            return alpha.is_integer() and alpha <= 10
        step = 0.005 if focus < 0.2 else 0.02 if focus < 1 else 0.05 if alpha <= 1 else 0.1 if alpha <= 1.5 else 0.25
        return round(alpha / step, 6).is_integer()

    return [alpha for alpha in Settings.param.alpha.stops if wanted(alpha)]


def _nearest_to_default(name: str, values: Sequence[Any]) -> Any:
    default = SETTINGS[name].default
    return min(values, key=lambda value: value != default if isinstance(default, str) else abs(value - default))


def of_grid(
    sparsities: Iterable[float],
    noises: Iterable[float],
    teachers: Iterable[TeacherLike],
    alphas: Iterable[float] = (),
    threshold: float | None = None,
) -> Recording:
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
    grid["alpha"] = grid["alpha"] or _alphas(grid["sparsity"], grid["noise"], grid["teacher"])
    return Recording(
        {name: SETTINGS[name].write(_nearest_to_default(name, values)) for name, values in grid.items()},
        {name: [*map(SETTINGS[name].write, values)] for name, values in grid.items() if len(values) > 1},
    )
