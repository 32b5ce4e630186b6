"""P(J), the distribution of the learned weights."""

import math

import numpy as np

from sparsity_core.analysis import profiles
from sparsity_core.numerics import Array
from sparsity_lab.drawing.declaration import Axis, Columns, Frame, Handle, Layer, Plot, Span, box, pieces, words, xy
from sparsity_lab.settings.model import Pin
from sparsity_lab.settings.students import Students, solved
from sparsity_lab.tabs.shared.couplings import DENSITY_AXIS, mirrored, outline, ranges
from sparsity_lab.tabs.shared.layers import GHOST, METHOD_LINES, no_student, others
from sparsity_lab.wording import NEXT_TO_NONE, percent

_HEADROOM = 0.22
"""The share of the axis that the gap and the threshold leave free for labels."""
_ROOM = 1.6
"""How far the axis must reach past the threshold to hold its label."""


def _below_top(y_range: Span, share: float) -> float:
    """The height that is this share of the log axis below its top."""
    bottom, top = y_range
    return float(top * (bottom / top) ** share)


def draw(alpha: float, students: Students, threshold: float, pin: Pin | None) -> Frame:
    solutions, norm = students.solutions(alpha), students.norm
    chosen = solutions.get(norm)
    if chosen is None or chosen.n_eff < NEXT_TO_NONE:
        note = "Next to every weight is exactly zero." if chosen else no_student(students.chosen, alpha)
        return Frame({}, (-10, 10), (1e-4, 10), note=note, idle_handles=frozenset({"threshold"}))
    x_range, y_range = ranges(chosen, _ROOM * threshold)
    floor, limit = y_range[0] / 10, x_range[1]
    density = profiles.densities(chosen, limit)

    def area(x: Array, y: Array) -> Columns:
        return xy(np.concatenate([x[:1], x, x[-1:]]), np.concatenate([[floor], y, [floor]]))

    layers = {key: outline(solution, limit, floor) for key, solution in solutions.items()}
    layers["relevant"] = mirrored(density.magnitude, density.relevant, floor, area)
    layers["irrelevant"] = mirrored(density.magnitude, density.irrelevant, floor, area)
    if chosen.n_eff < 1:
        tip = _below_top(y_range, 0.09)
        layers["mass at zero"] = xy(0, 1 - chosen.n_eff)
        layers["zeros"], layers["zeros tip"] = xy(0, [floor, tip]), xy(0, tip)
        layers["zeros weight"] = words((0, tip, f"{percent(1 - chosen.n_eff)} exactly zero   "))
    low_top = _below_top(y_range, _HEADROOM)
    layers["threshold"] = pieces([xy(-threshold, [floor, low_top]), xy(threshold, y_range)])
    if chosen.gap > 0:
        layers["gap"] = box(-chosen.gap, chosen.gap, floor, low_top)
    if pin and (ghost := solved(pin.cold.chosen, pin.alpha)):
        layers["pinned"] = outline(ghost, limit, floor)
    caption = ""
    if students.teacher == "ternary":
        size = 1 / math.sqrt(students.sparsity)
        layers["truth"] = xy([-size, size], _below_top(y_range, 0.95))
        caption = f"▲ true weights ±1, rescaled to ±{size:.3g}" if size > 1 else "▲ the true weights, ±1"
    return Frame(layers, x_range, y_range, others(norm), caption, floor=floor)


DENSITY = Plot(
    "density",
    "Which weights survive?",
    Axis("learned weight (coupling J), rescaled to a mean square of 1"),
    DENSITY_AXIS,
    (
        Layer("gap", "fill", "accent", "No small weights (gap)", opacity=0.09),
        Layer("mass at zero", "points", "ink", width=0, opacity=0, unlisted_data=True, meaning="Share exactly zero"),
        Layer("irrelevant", "fill", "irrelevant", "Irrelevant inputs", opacity=0.45),
        Layer("relevant", "fill", "relevant", "Relevant inputs", opacity=0.5),
        GHOST,
        *METHOD_LINES,
        Layer("zeros", "line", "ink", width=3.5),
        Layer("zeros tip", "points", "ink", width=13, marker="triangle"),
        Layer("zeros weight", "text", "ink", align="right"),
        Layer("truth", "points", "soft", width=9, marker="triangle"),
        Layer("threshold", "line", "ink", width=1.5, dash=(4, 3), opacity=0.8),
    ),
    draw,
    handles=(Handle("Threshold", "threshold", symbol="threshold"),),
    direct_labels=True,
    explanation="How common each size of weight is. A yes or a no depends only on the weights' ratios, so all are "
    "rescaled to a mean square of 1: if 5% of the inputs matter, a true ±1 becomes ±1/√0.05 = ±4.47. L0 and Lp make "
    "no small weights, so moving the threshold inside that gap changes nothing.",
)
