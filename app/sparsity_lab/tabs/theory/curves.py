"""n_eff, the errors and the order parameters against α."""

import math
from collections.abc import Iterable
from functools import partial

import numpy as np

from sparsity_core.analysis import sweeps
from sparsity_core.model import ALPHA
from sparsity_core.numerics import Array
from sparsity_lab.drawing.declaration import Axis, Columns, Frame, Layer, pieces, xy
from sparsity_lab.drawing.palette import SERIES
from sparsity_lab.settings.methods import METHODS
from sparsity_lab.settings.model import Pin
from sparsity_lab.settings.students import ThermalStudents
from sparsity_lab.tabs.shared import learning
from sparsity_lab.tabs.shared.layers import (
    ERROR_AXIS,
    KEPT_AXIS,
    METHOD_LINES,
    OTHER_THEORY,
    against_alpha,
    along,
    alpha_focus,
    round_up,
)
from sparsity_lab.tabs.shared.references import COUNTING_BOUND, MEMORIZATION, RANDOM_SUPPORT, TEACHER

SYMBOLS = {
    **{name: name for name in ("r", "q", "Q", "K")},
    **{f"{name}_hat": f"{name}\N{COMBINING CIRCUMFLEX ACCENT}" for name in "QRqr"},
    "Q0_hat": "Q̂₀",
    "Q1_hat": "Q̂₁",
    "q0": "q₀",
    "mu": "μ",
    "omega": "ω",
    "V": "V",
    "kappa": "κ",
    "lambda": "λ",
}
_COLORS = {
    "r": "ink",
    "kappa": "soft",
    "q0": "soft",
    "mu": "none",
    "Q0_hat": "second",
    "Q1_hat": "convex",
    "omega": "soft",
    "V": "first",
} | {
    name: color
    for names in (("Q", "Q_hat", "R_hat", "K"), ("q", "q_hat", "r_hat", "lambda"))
    for name, color in zip(names, SERIES, strict=True)
}
_DASHES = {"first": (9, 4), "second": (2, 4), "third": (10, 3, 2, 3), "fourth": (5, 3)}


def _in_sight(alpha: float, students: ThermalStudents, lines: Iterable[Columns]) -> Array:
    _, end = learning.alpha_range(alpha, students)
    return np.concatenate([line["y"][line["x"] <= end] for line in lines])


def _makes_zeros(students: ThermalStudents, key: str) -> bool:
    return not METHODS[key].dense and "field" not in students.options(key)


def draw_kept(alpha: float, students: ThermalStudents, pin: Pin | None) -> Frame:
    layers = learning.curves(students, "n_eff", pin)
    diluting = [key for key in students.models if _makes_zeros(students, key) or key == students.norm]
    most = np.nanmax(_in_sight(alpha, students, (layers[key] for key in diluting)), initial=students.sparsity)
    top = 1.06 * min(round_up(1.1 * most), 1)
    if top < 1:
        layers = {name: columns for name, columns in layers.items() if name in diluting or name not in students.models}
    layers |= {TEACHER.name: xy([0, ALPHA.high], students.sparsity), **MEMORIZATION}
    if math.isfinite(students.noise):
        del layers[COUNTING_BOUND.name]
    caption = "" if _makes_zeros(students, students.norm) else "all: only h = ∞ makes zeros"
    return learning.frame(alpha, students, layers, "n_eff", (0, top), top / 2, caption)


def draw_errors(alpha: float, students: ThermalStudents, pin: Pin | None, compare: int) -> Frame:
    layers = learning.curves(students, learning.ERROR, pin) | (learning.other_theory(students) if compare else {})
    if students.noise:
        layers["label error"] = along(against_alpha(students.chosen, "label_error"))
    if math.isfinite(students.chosen.options.beta) or students.method.penalised:
        layers["training error"] = along(against_alpha(students.chosen, "training_error"))
    caption = "" if students.noise else "without noise, label error = ε"
    return learning.frame(alpha, students, layers, learning.ERROR, caption=caption)


def draw_order_parameters(alpha: float, students: ThermalStudents) -> Frame:
    curve, _ = sweeps.sweep(students.chosen, alpha_focus(students.sparsity))
    lines = {name: against_alpha(students.chosen, name) for name in curve.order_parameters}
    # λ changes sign, and a log axis has no place for the zeros of memorization or the infinities at capacity.
    layers = {}
    for name, line in lines.items():
        sizes = abs(line.values)
        if (drawable := (sizes > 1e-12) & (sizes < 1e30)).any():
            layers[name] = xy(line.alpha, np.where(drawable, sizes, math.nan))
    # The ends diverge, so the axis is set by the bulk.
    bottom, top = np.nanpercentile(_in_sight(alpha, students, layers.values()), [3, 97])
    y_range = 10.0 ** max(math.floor(math.log10(bottom)), -5), 10.0 ** min(math.ceil(math.log10(2 * top)), 6)
    layers["jump"] = pieces(xy(line.jumps.alpha, abs(line.jumps.values)) for line in lines.values())
    low_down = y_range[0] ** 0.75 * y_range[1] ** 0.25
    return learning.frame(alpha, students, layers, "", y_range, low_down, f"for {students.name}")


_plot = partial(learning.plot, slow=True)
KEPT = _plot(
    "kept",
    "How many inputs are kept?",
    KEPT_AXIS,
    (*METHOD_LINES, TEACHER, RANDOM_SUPPORT, COUNTING_BOUND),
    draw_kept,
)
ERRORS = _plot(
    "errors",
    "Errors on new examples",
    ERROR_AXIS,
    (
        *METHOD_LINES,
        *OTHER_THEORY,
        Layer("label error", "line", "ink", "Label error", width=1.5, dash=(5, 3)),
        Layer("training error", "line", "soft", "Training error", width=1.5),
    ),
    draw_errors,
)
ORDER_PARAMETERS = _plot(
    "order-parameters",
    "The order parameters",
    Axis("value", log=True),
    tuple(
        Layer(name, "line", color, "|λ|" if name == "lambda" else SYMBOLS[name], 2.5, _DASHES.get(color, ()))
        for name, color in _COLORS.items()
    ),
    draw_order_parameters,
)
