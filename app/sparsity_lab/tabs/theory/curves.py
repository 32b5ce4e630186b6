"""n_eff, the errors and the order parameters against α."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from sparsity_core import capacity
from sparsity_core.analysis import sweeps
from sparsity_core.model import ALPHA
from sparsity_core.numerics import Array
from sparsity_core.theory import Model
from sparsity_lab.drawing.declaration import Axis, Columns, Frame, Layer, Plot, Span, pieces, xy
from sparsity_lab.drawing.palette import SERIES
from sparsity_lab.settings.methods import METHODS
from sparsity_lab.settings.model import Pin
from sparsity_lab.settings.students import ThermalStudents, solved
from sparsity_lab.tabs.shared.layers import (
    ALPHA_AXIS,
    ALPHA_HANDLE,
    ALPHA_MARK,
    BEYOND,
    CURRENT,
    ERROR_AXIS,
    ERROR_RANGE,
    GHOST,
    JUMPS,
    KEPT_AXIS,
    METHOD_LINES,
    OTHER_THEORY,
    against_alpha,
    along,
    alpha_focus,
    alpha_range,
    beyond_capacity,
    other_theory,
    others,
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


@dataclass(frozen=True)
class Curves:
    """What the three plots share."""

    alpha: float
    students: ThermalStudents
    pin: Pin | None

    @property
    def chosen(self) -> Model:
        return self.students.chosen

    @property
    def capacity(self) -> float:
        return capacity(self.students.sparsity, self.students.noise)

    @property
    def x_range(self) -> Span:
        return alpha_range(self.alpha, self.students.sparsity, self.capacity)

    def line(self, measure: str) -> sweeps.Line:
        return against_alpha(self.chosen, measure)

    def comparison(self, measure: str) -> dict[str, Columns]:
        """The measure for every method, with the jumps, the ghost and the present point."""
        lines = {key: against_alpha(model, measure) for key, model in self.students.models.items()}
        layers = {key: along(line) for key, line in lines.items()}
        layers["jump"] = pieces(along(line.jumps) for line in lines.values())
        if solution := solved(self.chosen, self.alpha):
            layers["current"] = xy(self.alpha, getattr(solution, measure))
        if self.pin:
            layers["pinned"] = along(against_alpha(self.pin.chosen, measure))
        return layers

    def in_sight(self, lines: Iterable[Columns]) -> Array:
        return np.concatenate([line["y"][line["x"] <= self.x_range[1]] for line in lines])

    def frame(self, layers: dict[str, Columns], y_range: Span, label_height: float, caption: str = "") -> Frame:
        carries_on = self.chosen.greatest_alpha > self.capacity
        shade = beyond_capacity(self.capacity, self.x_range, y_range, label_height, carries_on)
        layers = {**layers, **shade, "alpha": xy(self.alpha, y_range)}
        return Frame(layers, self.x_range, y_range, others(self.students.norm), caption)


def _makes_zeros(students: ThermalStudents, key: str) -> bool:
    return not METHODS[key].dense and "field" not in students.options(key)


def draw_kept(alpha: float, students: ThermalStudents, pin: Pin | None) -> Frame:
    view = Curves(alpha, students, pin)
    teacher, layers = view.chosen.teacher, view.comparison("n_eff")
    diluting = [key for key in students.models if _makes_zeros(students, key) or key == students.norm]
    top = 1.06 * min(
        round_up(1.1 * np.nanmax(view.in_sight(layers[key] for key in diluting), initial=teacher.sparsity)), 1
    )
    if top < 1:
        layers = {name: columns for name, columns in layers.items() if name in diluting or name not in students.models}
    layers |= {TEACHER.name: xy([0, ALPHA.high], teacher.sparsity), **MEMORIZATION}
    if math.isfinite(teacher.noise):
        del layers[COUNTING_BOUND.name]
    caption = "" if _makes_zeros(students, students.norm) else "all: only h = ∞ makes zeros"
    return view.frame(layers, (0, top), top / 2, caption)


def draw_errors(alpha: float, students: ThermalStudents, pin: Pin | None, compare: int) -> Frame:
    view = Curves(alpha, students, pin)
    layers = view.comparison("generalization_error") | (other_theory(students) if compare else {})
    noisy = view.chosen.teacher.noise > 0
    if noisy:
        layers["label error"] = along(view.line("label_error"))
    if math.isfinite(view.chosen.beta) or students.method.penalised:
        layers["training error"] = along(view.line("training_error"))
    return view.frame(layers, ERROR_RANGE, 0.43, "" if noisy else "without noise, label error = ε")


def draw_order_parameters(alpha: float, students: ThermalStudents, pin: Pin | None) -> Frame:
    view = Curves(alpha, students, pin)
    curve, _ = sweeps.sweep(view.chosen, alpha_focus(view.chosen.teacher.sparsity))
    lines = {name: view.line(name) for name in curve.order_parameters}
    # λ changes sign, and a log axis has no place for the zeros of memorization or the infinities at capacity.
    layers = {
        name: xy(
            line.alpha,
            np.where((abs(line.values) > 1e-12) & (abs(line.values) < 1e30), abs(line.values), math.nan),
        )
        for name, line in lines.items()
    }
    layers = {name: columns for name, columns in layers.items() if np.isfinite(columns["y"]).any()}
    # The ends diverge, so the axis is set by the bulk.
    bottom, top = np.nanpercentile(view.in_sight(layers.values()), [3, 97])
    y_range = 10.0 ** max(math.floor(math.log10(bottom)), -5), 10.0 ** min(math.ceil(math.log10(2 * top)), 6)
    layers["jump"] = pieces(xy(line.jumps.alpha, abs(line.jumps.values)) for line in lines.values())
    return view.frame(layers, y_range, y_range[0] ** 0.75 * y_range[1] ** 0.25, f"for {students.name}")


def _plot(name: str, title: str, y: Axis, lines: tuple[Layer, ...], draw: Callable[..., Frame]) -> Plot:
    layers = (*BEYOND, GHOST, *lines, JUMPS, ALPHA_MARK, CURRENT)
    return Plot(name, title, ALPHA_AXIS, y, layers, draw, (ALPHA_HANDLE,), slow=True)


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
