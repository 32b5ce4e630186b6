"""P(J), the distribution of the student's couplings."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from sparsity_core.analysis import profiles
from sparsity_core.numerics import Array
from sparsity_lab.drawing.declaration import Columns, Frame, Handle, Layer, Plot, Span, box, pieces, words, xy
from sparsity_lab.settings.model import Pin
from sparsity_lab.settings.students import Students, solved
from sparsity_lab.tabs.shared.couplings import COUPLING_AXIS, DENSITY_AXIS, mirrored, outline, ranges
from sparsity_lab.tabs.shared.layers import GHOST, METHOD_LINES, no_student, others, round_up
from sparsity_lab.wording import NEXT_TO_NONE, percent

_HEADROOM = 0.22
"""The share of the axis that the gap and the threshold leave free for labels."""


def _below_top(y_range: Span, share: float) -> float:
    """The height that is this share of the log axis below its top."""
    bottom, top = y_range
    return float(top * (bottom / top) ** share)


@lru_cache(maxsize=128)
def _curves(alpha: float, students: Students, least_reach: float) -> Frame:
    solutions, norm = students.solutions(alpha), students.norm
    if norm not in solutions:
        return Frame({}, (-10, 10), (1e-4, 10), note=no_student(students.chosen, alpha))
    chosen = solutions[norm]
    if chosen.n_eff < NEXT_TO_NONE:
        return Frame({}, (-10, 10), (1e-4, 10), note="Next to every coupling is exactly zero.")
    x_range, y_range = ranges(chosen, least_reach)
    floor, limit = y_range[0] / 10, x_range[1]
    density = profiles.densities(chosen, limit)

    def area(x: Array, y: Array) -> Columns:
        return xy(np.concatenate([x[:1], x, x[-1:]]), np.concatenate([[floor], y, [floor]]))

    layers = {key: outline(solution, limit, floor) for key, solution in solutions.items()}
    layers["relevant"] = mirrored(density.magnitude, density.relevant, floor, area)
    layers["irrelevant"] = mirrored(density.magnitude, density.irrelevant, floor, area)
    if chosen.n_eff < 1:
        tip = _below_top(y_range, 0.15)
        layers["mass at zero"] = xy(0, 1 - chosen.n_eff)
        layers["zeros"], layers["zeros tip"] = xy(0, [floor, tip]), xy(0, tip)
        layers["zeros weight"] = words((0, _below_top(y_range, 0.055), f"{percent(1 - chosen.n_eff)} exactly zero"))
    if chosen.gap > 0:
        layers["gap"] = box(-chosen.gap, chosen.gap, floor, _below_top(y_range, _HEADROOM))
    return Frame(layers, x_range, y_range, muted=others(norm), floor=floor)


def draw(alpha: float, students: Students, threshold: float, pin: Pin | None) -> Frame:
    frame = _curves(alpha, students, 0)
    if threshold > frame.x_range[1]:
        frame = _curves(alpha, students, round_up(threshold))
    if frame.note:
        return replace(frame, idle_handles=frozenset({"threshold"}))
    span = frame.y_range[0], _below_top(frame.y_range, _HEADROOM)
    layers = {**frame.layers, "threshold": pieces(xy(x, span) for x in (-threshold, threshold))}
    if pin and (ghost := solved(pin.cold.chosen, pin.alpha)):
        layers["pinned"] = outline(ghost, frame.x_range[1], frame.floor)
    in_gap = "gap" in layers and threshold < layers["gap"]["x"].max()
    return replace(frame, layers=layers, caption="the threshold is in the gap" if in_gap else "")


DENSITY = Plot(
    "density",
    "Which couplings survive?",
    COUPLING_AXIS,
    DENSITY_AXIS,
    (
        Layer("gap", "fill", "accent", "Gap", opacity=0.09),
        Layer("mass at zero", "points", "ink", width=0, opacity=0, unlisted_data=True, meaning="Share exactly zero"),
        Layer("irrelevant", "fill", "irrelevant", "Irrelevant", opacity=0.45),
        Layer("relevant", "fill", "relevant", "Truly relevant", opacity=0.5),
        GHOST,
        *METHOD_LINES,
        Layer("zeros", "line", "ink", width=3.5),
        Layer("zeros tip", "points", "ink", width=13, marker="triangle"),
        Layer("zeros weight", "text", "ink"),
        Layer("threshold", "line", "ink", width=1.5, dash=(4, 3), opacity=0.8),
    ),
    draw,
    handles=(Handle("Threshold", "threshold", symbol="J_th"),),
    direct_labels=True,
    explanation="The sizes of the student's couplings. The arrow stands for those that are exactly zero. Under L0 and "
    "Lp no coupling is small: each is zero or lies beyond a gap, so moving J_th inside the gap changes nothing.",
)
