"""The coefficients and the held-out error against the penalty."""

from functools import lru_cache

import numpy as np

from sparsity_core.lasso import FEATURE_NAMES, CubicExample
from sparsity_lab.drawing.declaration import Axis, Columns, Frame, Handle, Layer, Plot, Span, pieces, words, xy
from sparsity_lab.tabs.shared.layers import round_up
from sparsity_lab.wording import figures

from .regression import SPURIOUS_COLOR, Reading, decade_above

_PENALTY_AXIS = Axis("penalty λ", log=True)
_HANDLES = (Handle("Penalty", "penalty", symbol="λ"),)
_MARK = Layer("penalty", "line", "ink", width=1.5, opacity=0.7, moves=True)
_TRUE_LINES = tuple(
    Layer(name, "line", "L1", name, width=3, dash=dash, meaning=f"Coefficient of {name}")
    for name, dash in zip(FEATURE_NAMES, ((), (9, 4), (3, 3)), strict=False)
)
_LEAST, _GREATEST = 1e-10, 15.0
_PENALTIES = np.geomspace(_LEAST, _GREATEST, 180)
_USUAL_RANGE = (1e-5, 1.0)


def _penalty_range(reading: Reading) -> Span:
    """Whole decades, which hold still while λ moves. The left edge stands for λ = 0."""
    tried, penalty = reading.example.cross_validation.penalties, reading.used_penalty
    low = decade_above(max(min(tried[0], penalty) / 1.5, _LEAST * 1.5)) / 10
    high = decade_above(1.5 * max(tried[-1], penalty))
    return min(low, _USUAL_RANGE[0]), min(max(high, _USUAL_RANGE[1]), _GREATEST)


@lru_cache(maxsize=32)
def _paths(example: CubicExample) -> dict[str, Columns]:
    penalties, coefficients = example.path.sampled(_PENALTIES)
    positive = penalties > 0
    lines = {
        name: xy(penalties[positive], column)
        for name, column in zip(FEATURE_NAMES, coefficients[positive].T, strict=True)
    }
    true = {layer.name: lines.pop(layer.name) for layer in _TRUE_LINES}
    return {**true, "spurious": pieces(lines.values())}


def draw_path(reading: Reading) -> Frame:
    x_range, coefficients = _penalty_range(reading), reading.fit.coefficients
    y_range = -round_up(max(0.15, -1.1 * coefficients.min())), round_up(max(0.6, 1.2 * coefficients.max()))
    position = max(reading.used_penalty, x_range[0])
    layers = {
        **_paths(reading.example),
        "penalty": xy(position, y_range),
        "current": xy(max(position, reading.example.path.penalties[0]), coefficients[coefficients != 0]),
    }
    if position > reading.used_penalty:
        layers["edge"] = words((position, 0.7 * y_range[1], f"  ← λ = {figures(reading.used_penalty)}"))
    caption = f"all are zero from λ ≈ {figures(reading.example.path.penalties[-1])}"
    return Frame(layers, x_range, y_range, caption=caption)


@lru_cache(maxsize=32)
def _scores(example: CubicExample) -> tuple[dict[str, Columns], Span]:
    scores = example.cross_validation
    penalties, errors, best = scores.penalties, scores.errors, scores.errors.argmin()
    # Ticks are powers of ten only on an axis that spans two. It starts at the one below the least error.
    bottom = decade_above(errors[best] / 1.3) / 10
    top = max(4 * errors.max(), 110 * bottom)
    lower, upper = np.maximum(errors - scores.standard_errors, bottom), errors + scores.standard_errors
    return {
        "standard error": xy([*penalties, *penalties[::-1]], [*lower, *upper[::-1]]),
        "held-out error": xy(penalties, errors),
        "unconverged": xy(penalties[scores.unconverged], errors[scores.unconverged]),
        "least": xy(example.penalty, errors[best]),
    }, (bottom, top)


def draw_validation(reading: Reading) -> Frame:
    example, x_range = reading.example, _penalty_range(reading)
    layers, y_range = _scores(example)
    caption = f"at λ = **{figures(example.penalty)}**"
    if example.penalty == example.cross_validation.penalties[0]:
        caption += ", the smallest tried"
    elif not example.lasso_coefficients.any():
        caption = "with **every coefficient zero**"
    mark = xy(max(reading.used_penalty, x_range[0]), y_range)
    return Frame({**layers, "penalty": mark}, x_range, y_range, caption=f"least {caption}")


PATH = Plot(
    "lasso-path",
    "When does each feature drop out?",
    _PENALTY_AXIS,
    Axis("coefficient w"),
    (
        Layer("spurious", "line", SPURIOUS_COLOR, "The 17 others", width=1.2, opacity=0.8),
        *_TRUE_LINES,
        _MARK,
        Layer("current", "points", "ink", width=6, moves=True),
        Layer("edge", "text", "ink", align="left", moves=True),
    ),
    draw_path,
    _HANDLES,
)
VALIDATION = Plot(
    "lasso-validation",
    "Which λ predicts best?",
    _PENALTY_AXIS,
    Axis("held-out squared error", log=True),
    (
        Layer("standard error", "fill", "L1", "± standard error", opacity=0.2),
        Layer("held-out error", "line", "L1", "Mean of 5 folds", width=3),
        Layer("unconverged", "points", SPURIOUS_COLOR, "Not converged", width=8, marker="diamond"),
        _MARK,
        Layer("least", "points", "ink", "Least", width=11, hollow=True),
    ),
    draw_validation,
    _HANDLES,
)
