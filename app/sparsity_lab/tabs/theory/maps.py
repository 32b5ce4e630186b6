"""The phase maps: where L0 beats L1, and by how much."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from sparsity_core import Solution
from sparsity_core.analysis import ALPHA_RANGE, PhaseMap, Slice, map_along
from sparsity_core.theory import Model
from sparsity_lab.drawing.declaration import Axis, Columns, Frame, Layer, Plot, through, xy
from sparsity_lab.settings.functions import SettingGroup
from sparsity_lab.settings.students import solved
from sparsity_lab.tabs.shared.bands import between
from sparsity_lab.tabs.shared.layers import ALPHA_AXIS, CURRENT, log_axis

Parameter = Literal["sparsity", "noise"]
_BANDS = {
    Layer(
        f"{winner} {label}",
        "fill",
        winner,
        f"{winner} by {label}" if low < 1.1 else label,
        opacity=opacity,
        meaning=f"{winner} by {label if low < 1.5 else 'over 50%'}",
    ): (low, high) if winner == "L0" else (1 / high, 1 / low)
    for winner in ("L0", "L1")
    for label, low, high, opacity in (
        ("1–10%", 1.01, 1.1, 0.2),
        ("10–50%", 1.1, 1.5, 0.5),
        ("more", 1.5, 1e9, 0.9),
    )
}
"""Each band, with its range of ε(L1)/ε(L0)."""


@lru_cache(maxsize=32)
def _layers(found: PhaseMap) -> dict[str, Columns]:
    rows = np.broadcast_to(found.values[:, None], found.alpha.shape)
    layers = {band.name: between(found.alpha, rows, found.error_ratio, *levels) for band, levels in _BANDS.items()}
    far = 2 * ALPHA_RANGE[1]
    if found.capacity.min() < ALPHA_RANGE[1]:
        edge = np.minimum(found.capacity, far)
        layers["capacity"] = xy(np.where(np.isfinite(found.capacity), edge, math.nan), found.values)
        layers["beyond capacity"] = xy([*edge, far, far], [*found.values, found.values[-1], found.values[0]])
    if np.isfinite(found.first_order[:, 0]).any():
        layers["first-order line"] = through(found.first_order)
    return {**layers, "end point": through(found.end_points)}


@dataclass(frozen=True)
class Place(SettingGroup):
    """The visitor's place on the maps."""

    alpha: float
    sparsity: float
    noise: float
    teacher: str | tuple[float, ...]

    def model(self, norm: str) -> Model:
        return Model.checked(self.sparsity, self.noise, norm, self.teacher)

    @property
    def solutions(self) -> dict[str, Solution]:
        return {norm: solution for norm in ("L0", "L1") if (solution := solved(self.model(norm), self.alpha))}


_map = lru_cache(maxsize=32)(map_along)


def _frame(place: Place, parameter: Parameter) -> Frame:
    found = _map(Slice.through(place.model("L0").teacher, parameter))
    alpha, value = place.alpha, getattr(place, parameter)
    y_range = found.values[0], found.values[-1]
    inside = y_range[0] <= value <= y_range[1] and ALPHA_RANGE[0] <= alpha <= ALPHA_RANGE[1]
    tied = abs(found.error_ratio - 1).max() < 0.01
    return Frame(
        {**_layers(found), "current": xy(alpha, value)},
        ALPHA_RANGE,
        y_range,
        caption="" if inside else "your setting is off this map",
        note="With this much noise, the two errors are within 1% everywhere." if tied else "",
    )


_LAYERS = (
    *_BANDS,
    Layer("beyond capacity", "fill", "irrelevant", opacity=0.3),
    Layer("first-order line", "line", "ink", "L0 jumps", width=3),
    Layer("end point", "points", "ink", "End point", width=13, marker="diamond"),
    Layer("capacity", "line", "ink", "Capacity", width=2, dash=(5, 3)),
    CURRENT,
)


def _plot(parameter: Parameter, y: Axis) -> Plot:
    def draw(place: Place) -> Frame:
        return _frame(place, parameter)

    x, title = log_axis(ALPHA_AXIS.label), f"Who wins, by {parameter}?"
    return Plot(f"{parameter}-map", title, x, y, _LAYERS, draw, click=("alpha", parameter), slow=True)


SPARSITY_MAP, NOISE_MAP = _plot("sparsity", log_axis("share that matters")), _plot("noise", Axis("label noise γ"))
