"""Layers and axis ranges that several plots have in common."""

from sparsity_core.analysis import Line, sweeps
from sparsity_core.model import ALPHA
from sparsity_core.theory import Model
from sparsity_lab.drawing.declaration import Axis, Columns, Handle, Layer, Span, box, words, xy
from sparsity_lab.settings.methods import METHODS
from sparsity_lab.wording import figures

METHOD_LINES = tuple(
    Layer(method.key, "line", method.key, method.label, width=3.5, dash=method.dash) for method in METHODS.values()
)
GHOST = Layer("pinned", "line", "soft", "Pinned", width=7, opacity=0.3)
JUMPS = Layer("jump", "line", "ink", width=1.5, dash=(1, 3))
CURRENT = Layer(
    "current", "points", "ink", width=11, hollow=True, unlisted_data=True, meaning="At these settings", moves=True
)
ALPHA_MARK = Layer("alpha", "line", "ink", width=1.5, opacity=0.7, moves=True)
BEYOND = (
    Layer("beyond capacity", "fill", "irrelevant", opacity=0.22),
    Layer("capacity", "text", "soft", align="right"),
)

OTHER_THEORY = tuple(
    Layer(f"{key} {theory}", "line", key, f"{method.label}, {words}", 2.5, method.dash, opacity=0.4, minor=True)
    for key, method in METHODS.items()
    if method.correctable
    for theory, words in (("symmetric", "paper's"), ("corrected", "corrected"))
)

ROOM = 1.18
"""How far the α axis must reach past the capacity for the shade to hold its label."""

ALPHA_AXIS = Axis("examples per input α")
ERROR_AXIS = Axis("error ε")
ERROR_RANGE = (-0.01, 0.56)
KEPT_AXIS = Axis("fraction kept")
ALPHA_HANDLE = Handle("Examples per input", "alpha", symbol="α")


def log_axis(label: str) -> Axis:
    """With its ticks as plain decimals."""
    return Axis(label, log=True, ticks=tuple((10.0**power, f"{10.0**power:,g}") for power in range(-3, 6)))


def round_up(value: float) -> float:
    """The next of a few round numbers. An axis that ends on one holds still while a slider moves."""
    steps = (step * 10.0**power for power in range(-3, 9) for step in (1, 1.5, 2.5, 4, 6))
    return next((step for step in steps if step >= value), value)


def alpha_focus(sparsity: float) -> float:
    """The range of α in which learning happens."""
    return next(
        focus
        for largest, focus in ((0.002, 0.15), (0.012, 0.6), (0.03, 1.5), (0.15, 2.5), (1, 10.0))
        if sparsity <= largest
    )


def along(line: Line) -> Columns:
    return xy(line.alpha, line.values)


def against_alpha(model: Model, measure: str) -> Line:
    return sweeps.line(model, alpha_focus(model.teacher.sparsity), measure)


def others(chosen: str) -> frozenset[str]:
    return frozenset(METHODS) - {chosen}


def beyond_capacity(
    capacity: float, x_range: Span, y_range: Span, height: float, carries_on: bool = False
) -> dict[str, Columns]:
    """The data of `BEYOND`, labelled at the given height. If the chosen method `carries on`, the others still stop."""
    if capacity >= ALPHA.high:
        return {}
    text = "the others \ncannot fit \nevery label " if carries_on else "no weights \nfit every \nlabel "
    label = [(x_range[1], height, text)] if ROOM * capacity <= x_range[1] else []
    return {"beyond capacity": box(capacity, 2 * ALPHA.high, *y_range), "capacity": words(*label)}


def no_student(model: Model, alpha: float) -> str:
    if alpha > model.greatest_alpha:
        return f"No weights fit every label beyond α = {figures(model.greatest_alpha)}, the capacity."
    return "The corrected theory cannot be solved at this α."
