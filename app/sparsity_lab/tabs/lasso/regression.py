"""The noisy cubic at one penalty: its curves, its coefficients and its features."""

import math
from dataclasses import dataclass

import numpy as np

from sparsity_core.lasso import (
    FEATURE_NAMES,
    GRID,
    GRID_FEATURES,
    GRID_TRUTH,
    TRUE_COEFFICIENTS,
    CubicExample,
    LinearModel,
    cubic_example,
)
from sparsity_core.numerics import Array
from sparsity_lab.drawing.declaration import Axis, Columns, Frame, Layer, Plot, box, pieces, xy
from sparsity_lab.settings.functions import SettingGroup
from sparsity_lab.wording import figures

TRUE = TRUE_COEFFICIENTS != 0
SPURIOUS_COLOR = "L0"

_POWERS = 10
_FEW = 40
"""Up to so many samples, each is drawn large and over the curves, which may pass through every one."""
_POSITIONS = np.arange(1.0, len(FEATURE_NAMES) + 1)
_FEATURE_RANGE = (0.3, _POSITIONS[-1] + 0.7)
# On the log axis, exact zeros get a row of their own, and every other size stays clear of it.
ZERO_ROW, LEAST_SIZE = 2e-8, 1e-6
_BOTTOM, _SHORE = 3e-9, 1.4e-7


@dataclass(frozen=True)
class Reading(SettingGroup):
    """The example for a draw of the data, at a penalty or, with None, at the cross-validated one."""

    penalty: float | None
    samples: int
    data_noise: float
    data_seed: int

    @property
    def example(self) -> CubicExample:
        return cubic_example(self.data_seed, self.samples, self.data_noise)

    @property
    def used_penalty(self) -> float:
        return self.example.penalty if self.penalty is None else self.penalty

    @property
    def fit(self) -> LinearModel:
        return self.example.path.at(self.used_penalty)


def decade_above(value: float) -> float:
    return 10.0 ** math.ceil(math.log10(value))


def draw_fit(reading: Reading) -> Frame:
    example, fit = reading.example, reading.fit
    layers = {
        "data": xy(example.x, example.y),
        "few data": xy(example.x, example.y) if example.x.size <= _FEW else xy([], []),
        "true": xy(GRID, GRID_TRUTH),
        "ridge": xy(GRID, example.ridge.curve),
        "lasso": xy(GRID, fit.curve),
    }
    low, high = min(example.y.min(), GRID_TRUTH.min()), max(example.y.max(), GRID_TRUTH.max())
    margin = 0.1 * (high - low)
    return Frame(
        layers, (-1.03, 1.03), (low - margin, high + margin), caption=f"intercept w₀ = {figures(fit.intercept)}"
    )


def _sizes(coefficients: Array, chosen: Array, shift: float = 0) -> Columns:
    sizes = np.abs(coefficients[chosen])
    return xy(_POSITIONS[chosen] + shift, np.where(sizes, np.maximum(sizes, LEAST_SIZE), ZERO_ROW))


_BACKDROP = {
    "zero row": box(*_FEATURE_RANGE, _BOTTOM, _SHORE),
    "divide": xy(_POWERS + 0.5, [_BOTTOM, 1e20]),
    "true": _sizes(TRUE_COEFFICIENTS, TRUE),
}


def draw_coefficients(reading: Reading) -> Frame:
    fit, ridge = reading.fit, reading.example.ridge_coefficients
    lasso = fit.coefficients
    layers = {
        **_BACKDROP,
        "ridge": _sizes(ridge, _POSITIONS > 0, shift=0.25),
        "kept": _sizes(lasso, TRUE & (lasso != 0)),
        "spurious": _sizes(lasso, fit.spurious),
        "zero": _sizes(lasso, lasso == 0),
        "signed Lasso coefficient": xy(_POSITIONS, lasso),
        "signed ridge coefficient": xy(_POSITIONS, ridge),
    }
    top = 3 * decade_above(max(np.abs(lasso).max(), np.abs(ridge).max(), 1))
    caption = f"zeros: **Lasso {np.sum(lasso == 0)}**, ridge {np.sum(ridge == 0)}"
    return Frame(layers, _FEATURE_RANGE, (_BOTTOM, top), caption=caption)


def draw_features() -> Frame:
    is_power = _POSITIONS <= _POWERS
    groups = {"true": TRUE, "powers": is_power & ~TRUE, "sines": ~is_power}
    layers = {name: pieces(xy(GRID, values) for values in GRID_FEATURES.T[chosen]) for name, chosen in groups.items()}
    return Frame(layers, (-1, 1), (-1.08, 1.08))


FIT = Plot(
    "lasso-fit",
    "Does the fit find the cubic?",
    Axis("input x"),
    Axis("response y"),
    (
        Layer("true", "line", "relevant", "True curve", width=7, opacity=0.6),
        Layer("data", "points", "soft", "Data", width=4.5, opacity=0.65),
        Layer("lasso", "line", "L1", "Lasso", width=2.5),
        Layer("ridge", "line", "none", "Ridge", width=2.5, dash=(2, 5)),
        Layer("few data", "points", "soft", width=8),
    ),
    draw_fit,
)
COEFFICIENTS = Plot(
    "lasso-coefficients",
    "Which features are kept?",
    Axis(
        "feature: ten powers of x, then sin kπx by k",
        # Twenty labels would run together on a phone.
        ticks=tuple(
            (position, name.removeprefix("sin ").removesuffix("πx") if position % 2 else "")
            for position, name in enumerate(FEATURE_NAMES, start=1)
        ),
    ),
    Axis(
        "coefficient size |w|",
        log=True,
        ticks=(
            (ZERO_ROW, "0"),
            (LEAST_SIZE, "≤10⁻⁶"),
            *zip((1e-4, 1e-2, 1, 1e2, 1e4, 1e6), ("10⁻⁴", "10⁻²", "1", "10²", "10⁴", "10⁶"), strict=True),
        ),
    ),
    (
        Layer("zero row", "fill", "accent", opacity=0.1),
        Layer("divide", "line", "rule", width=1),
        Layer("true", "points", "relevant", "True", width=15, marker="square", opacity=0.6, schematic=True),
        Layer("ridge", "points", "none", "Ridge", width=7, marker="triangle", schematic=True),
        Layer("kept", "points", "L1", "Lasso", width=9, schematic=True),
        Layer("spurious", "points", SPURIOUS_COLOR, "Lasso, spurious", width=9, schematic=True),
        Layer("zero", "points", "L1", "Lasso, exactly 0", width=8, hollow=True, schematic=True),
        Layer("signed Lasso coefficient", "points", "ink", width=0, opacity=0, unlisted_data=True),
        Layer("signed ridge coefficient", "points", "ink", width=0, opacity=0, unlisted_data=True),
    ),
    draw_coefficients,
)
FEATURES = Plot(
    "lasso-features",
    "What can the fit choose from?",
    Axis("input x"),
    Axis("feature φ(x)"),
    (
        Layer("sines", "line", "irrelevant", "sin 2πx to sin 20πx", width=1, opacity=0.4),
        Layer("powers", "line", "ink", "x⁴ to x¹⁰", width=1.2, opacity=0.8),
        Layer("true", "line", "relevant", "x, x², x³: truly needed", width=3.5),
    ),
    draw_features,
)
