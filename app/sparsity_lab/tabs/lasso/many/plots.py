"""The error against the penalty, the picks along the path, and where recovery is exact."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from sparsity_core.lasso import MANY_PENALTY, MANY_SAMPLES, Picks, path_of, samples_for_recovery
from sparsity_lab.drawing.declaration import Axis, Columns, Frame, Handle, Layer, Plot, words, xy
from sparsity_lab.tabs.lasso.regression import SPURIOUS_COLOR, decade_above
from sparsity_lab.tabs.shared.layers import CURRENT, round_up
from sparsity_lab.wording import figures

from .problem import Regression, name_of, real_fit
from .sentences import count, needed_for_recovery

_PENALTIES = MANY_PENALTY.low, MANY_PENALTY.high
_FEWEST = 0.1
"""Where the axis of false picks starts. On average there can be far fewer than one."""
_LINES = (
    Layer("Ridge", "line", "none", "Ridge", width=3, dash=(2, 5)),
    Layer("Lasso", "line", "L1", "Lasso", width=3.5),
    Layer("Elastic net", "line", "convex", "Elastic net", width=3.5, dash=(9, 4)),
)
_BEST = Layer("best", "points", "relevant", "Best λ", width=24, marker="diamond")
_REAL_FIT = Layer("real fit", "points", SPURIOUS_COLOR, "One real fit", width=7)


def _decades(label: str) -> Axis:
    return Axis(label, log=True, ticks=tuple((10.0**power, f"{10.0**power:,g}") for power in range(-3, 6)))


def _with_exact_twins(*marks: Layer) -> list[Layer]:
    """A log axis has no place for zero. So a mark waits at its edge, and an unseen twin takes the count to the CSV."""
    unseen = Layer("", "points", "ink", width=0, opacity=0, unlisted_data=True)
    twins = (replace(unseen, name=f"{mark.name} counts", meaning=mark.words, moves=mark.moves) for mark in marks)
    return [*twins, *(replace(mark, schematic=True) for mark in marks)]


def _marked(name: str, picks: Picks) -> dict[str, Columns]:
    return {name: xy(picks.real, np.maximum(picks.false, 1.2 * _FEWEST)), f"{name} counts": xy(picks.real, picks.false)}


def draw_error(regression: Regression, many_penalty: float | None) -> Frame:
    problem, here = regression.problem, regression.at(many_penalty)
    shown = {name_of(each): each for each in (problem.ridge, replace(problem, l1_ratio=1.0), problem)}
    paths = {name: path_of(each) for name, each in shown.items()}
    y_range = 0, 1.2 if here.error < 1.15 else round_up(1.05 * here.error)
    layers = {
        **{name: xy(path.penalty, path.error) for name, path in paths.items()},
        "mean": xy(_PENALTIES, 1),
        "noise": xy(_PENALTIES, 1 - problem.r2),
        "best": xy(problem.best.penalty, problem.best.error),
        "penalty": xy(here.penalty, y_range),
        "current": xy(here.penalty, here.error),
    }
    if problem.l1_ratio:
        layers["best ridge"] = xy(problem.ridge.best.penalty, problem.ridge.best.error)
    caption = f"least at λ = **{figures(problem.best.penalty)}**"
    return Frame(
        layers, _PENALTIES, y_range, muted=frozenset(shown.keys() - {name_of(problem), "Ridge"}), caption=caption
    )


def _fitted(regression: Regression, is_wanted: int, seed: int) -> Picks:
    """With a column in each field."""
    return Picks(*np.reshape(real_fit(regression.problem, seed) if is_wanted else (), (-1, 4)).T)


def real_errors(regression: Regression, many_fit: int, many_seed: int) -> dict[str, Columns]:
    fits = _fitted(regression, many_fit, many_seed)
    return {_REAL_FIT.name: xy(fits.penalty, fits.error)}


def _no_path(regression: Regression) -> str:
    if not regression.many_mix:
        return "Ridge keeps every feature, whatever λ is. Add some L1 to the mix."
    return "Every feature is relevant, so no pick is false." * (regression.many_relevant >= regression.many_features)


def draw_picks(regression: Regression, many_penalty: float | None) -> Frame:
    problem, here = regression.problem, regression.at(many_penalty)
    x_range = 0, 1.04 * problem.relevant
    if note := _no_path(regression):
        return Frame({}, x_range, (_FEWEST, 1000), note=note)
    path = path_of(problem)
    top = 2 * decade_above(max(path.false.max(), problem.relevant, 10))
    even = np.geomspace(_FEWEST / 2, x_range[1], 80)
    layers = {
        "mostly false": xy([*even, x_range[1], 0, 0], [*even, top, top, even[0]]),
        name_of(problem): xy(path.real, path.false),
        **_marked("best", problem.best),
        **_marked("current", here),
    }
    first = path.first_false
    if first is not None:
        layers["first false"] = xy(first, 1)
    caption = "less than one, all along" if first is None else f"the first after **{count(first)}** real ones"
    caption = caption.replace("**1** real ones", "**1** real one")
    return Frame(layers, x_range, (_FEWEST, top), caption=caption)


def real_picks(regression: Regression, many_fit: int, many_seed: int) -> dict[str, Columns]:
    return _marked(_REAL_FIT.name, _fitted(regression, many_fit and not _no_path(regression), many_seed))


@lru_cache(maxsize=32)
def _phases(features: int, top: float) -> dict[str, Columns]:
    relevant = np.geomspace(1, features, 80)
    needed = samples_for_recovery(features, relevant)
    return {
        "exact": xy([*relevant, features, 1], [*needed, top, top]),
        "impossible": xy([1, features, features], [1, features, 1]),
        "Donoho–Tanner": xy(relevant, needed),
    }


def draw_recovery(many_samples: int, many_features: int, many_relevant: int) -> Frame:
    relevant, y_range = min(many_relevant, many_features), (5, 3 * max(MANY_SAMPLES.high, many_features))
    needed = needed_for_recovery(many_features, relevant)
    layers = {
        **_phases(many_features, y_range[1]),
        "gap": xy(relevant, [needed, many_samples]),
        "current": xy(relevant, many_samples),
        "exact label": words((1, y_range[1] / 2.2, "  Exact recovery")),
        "impossible label": words((many_features, 9, "Fewer samples than relevant  ")),
    }
    return Frame(layers, (1, many_features), y_range, caption=f"from **{needed:,}** samples")


ERROR = Plot(
    "lasso-many-error",
    "How well does it predict?",
    _decades("penalty λ"),
    Axis("squared error / variance"),
    (
        Layer("mean", "line", "soft", "Predicting the mean", width=1),
        Layer("noise", "line", "soft", "Noise alone", width=1.5, dash=(5, 4)),
        *_LINES,
        Layer("best ridge", "points", "none", width=15, marker="diamond", unlisted_data=True, meaning="Ridge's best λ"),
        _REAL_FIT,
        Layer("penalty", "line", "ink", width=1.5, opacity=0.7, moves=True),
        _BEST,
        CURRENT,
    ),
    draw_error,
    (Handle("Penalty", "many_penalty", symbol="λ"),),
    slow=True,
    extra=real_errors,
    explanation="The mean squared error on new samples, as a share of the response's variance. Always predicting the "
    "mean gives 1, and knowing the true weights leaves only the noise, 1 − R².",
)
PICKS = Plot(
    "lasso-many-picks",
    "When do false picks come?",
    Axis("real picks"),
    _decades("false picks"),
    (
        Layer("mostly false", "fill", "wrong", "Most picks false", opacity=0.08, schematic=True),
        *_LINES[1:],
        Layer("first false", "points", "wrong", "First false pick", width=11, marker="triangle"),
        *_with_exact_twins(_REAL_FIT, _BEST, CURRENT),
    ),
    draw_picks,
    slow=True,
    extra=real_picks,
    explanation="A pick is a feature whose weight is not zero. As λ falls, the fit moves along the curve from the "
    "lower left. Marks on the bottom edge have next to no false picks.",
)
RECOVERY = Plot(
    "lasso-many-recovery",
    "Without noise, is it exact?",
    _decades("relevant features"),
    _decades("samples"),
    (
        Layer("exact", "fill", "L1", opacity=0.13),
        Layer("impossible", "fill", "irrelevant", opacity=0.22),
        Layer("exact label", "text", "L1", align="left"),
        Layer("impossible label", "text", "soft", align="right"),
        Layer("Donoho–Tanner", "line", "L1", "Donoho–Tanner line", width=3.5),
        Layer("gap", "line", "ink", width=1.5, dash=(1, 3), moves=True),
        replace(CURRENT, label="These settings", meaning=""),
    ),
    draw_recovery,
    explanation="For independent features, no noise and the pure Lasso, as λ goes to 0. Above the line it finds every "
    "weight exactly: any false weights shrink to nothing along with λ. "
    "In the grey corner even least squares on the relevant features alone would fail.",
)
