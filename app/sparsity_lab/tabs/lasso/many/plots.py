"""The error against the penalty, and the picks along the path."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from sparsity_core.lasso import MANY_PENALTY, ManyFeatures, Picks, is_too_large, path_of, real_fits
from sparsity_lab.drawing.declaration import Axis, Columns, Frame, Handle, Layer, Plot, box, xy
from sparsity_lab.settings.methods import SIMULATED
from sparsity_lab.tabs.lasso.regression import decade_above
from sparsity_lab.tabs.shared.layers import CURRENT, log_axis, round_up
from sparsity_lab.wording import figures

from .problem import NOTICEABLE, Regression, name_of
from .sentences import count

_PENALTIES = MANY_PENALTY.low, MANY_PENALTY.high
_FEWEST = 0.1
"""Where the axis of false picks starts. On average there can be far fewer than one."""
LINES = (
    Layer("Ridge", "line", "none", "Ridge", width=3, dash=(2, 5)),
    Layer("Lasso", "line", "L1", "Lasso", width=3.5),
    Layer("Elastic net", "line", "convex", "Elastic net", width=3.5, dash=(9, 4)),
    Layer("MCP", "line", "mcp", "MCP", width=3.5, dash=SIMULATED["mcp"].dash),
)
_END = Layer("end", "points", "mcp", "Unstable beyond", width=17, marker="square", hollow=True)
_BEST = Layer("best", "points", "relevant", "Best λ", width=24, marker="diamond")
_REAL_FIT = Layer("real fit", "points", "L0", "One real fit", width=6)


def _with_exact_twins(*marks: Layer) -> list[Layer]:
    """A log axis has no place for zero. So a mark waits at its edge, and an unseen twin takes the count to the CSV."""
    unseen = Layer("", "points", "ink", width=0, opacity=0, unlisted_data=True)
    twins = (replace(unseen, name=f"{mark.name} counts", meaning=mark.words, moves=mark.moves) for mark in marks)
    return [*twins, *(replace(mark, schematic=True) for mark in marks)]


def _marked(name: str, picks: Picks) -> dict[str, Columns]:
    return {name: xy(picks.real, np.maximum(picks.false, 1.2 * _FEWEST)), f"{name} counts": xy(picks.real, picks.false)}


def _least(problem: ManyFeatures) -> str:
    """Where the error is least, for a caption. A flat line has no such place."""
    best = problem.best
    if best.error >= NOTICEABLE:
        return "no λ helps by even 1%"
    if best.penalty == MANY_PENALTY.low:
        return "least as **λ goes to 0**"
    return f"least at λ = **{figures(best.penalty)}**" + ", its last stable one" * (
        best.penalty == problem.least_penalty
    )


def draw_error(regression: Regression, many_penalty: float | None) -> Frame:
    problem, here = regression.problem, regression.at(many_penalty)
    y_range = 0, round_up(1.05 * here.error) if here and here.error >= 1.15 else 1.2
    layers = {
        **{name: xy(path_of(each).penalty, path_of(each).error) for name, each in regression.shown.items()},
        "mean": xy(_PENALTIES, 1),
        "noise": xy(_PENALTIES, 1 - problem.r2),
        "penalty": xy(many_penalty or problem.best.penalty, y_range),
    }
    for name, each in regression.shown.items():
        if each.best.error < NOTICEABLE:
            layers["best" if each == problem else f"best {name.lower()}"] = xy(each.best.penalty, each.best.error)
    if here:
        layers["current"] = xy(here.penalty, here.error)
    if problem.least_penalty > MANY_PENALTY.low:
        layers["unstable"] = box(MANY_PENALTY.low, problem.least_penalty, *y_range)
    return Frame(layers, _PENALTIES, y_range, muted=regression.muted, caption=_least(problem))


@lru_cache(maxsize=32)
def _fitted(problem: ManyFeatures, is_wanted: bool, seed: int) -> Picks:
    """With a column in each field."""
    fits = list(real_fits(problem, seed)) if is_wanted and not is_too_large(problem) else []
    return Picks(*np.reshape(fits, (-1, 4)).T)


def real_errors(regression: Regression, many_fit: int, many_seed: int) -> dict[str, Columns]:
    fits = _fitted(regression.problem, bool(many_fit), many_seed)
    return {_REAL_FIT.name: xy(fits.penalty, fits.error)}


def _no_path(regression: Regression) -> str:
    if not regression.many_mix:
        return "Ridge keeps every feature, whatever λ is. Move the shape towards the Lasso."
    return "Every feature is relevant, so no pick is false." * (regression.many_relevant >= regression.many_features)


def draw_picks(regression: Regression, many_penalty: float | None) -> Frame:
    problem, here = regression.problem, regression.at(many_penalty)
    x_range = 0, 1.04 * problem.relevant
    if note := _no_path(regression):
        return Frame({}, x_range, (_FEWEST, 1000), note=note)
    paths = {name_of(each): path_of(each) for each in ([problem.lasso] if problem.reach else []) + [problem]}
    path = paths[name_of(problem)]
    top = 2 * decade_above(max(*(each.false.max() for each in paths.values()), problem.relevant, 10))
    even = np.geomspace(_FEWEST / 2, x_range[1], 80)
    layers = {
        "mostly false": xy([*even, x_range[1], 0, 0], [*even, top, top, even[0]]),
        **{name: xy(each.real, each.false) for name, each in paths.items()},
        **(_marked("best", problem.best) if problem.best.error < NOTICEABLE else {}),
        **(_marked("current", here) if here else {}),
    }
    if problem.least_penalty > MANY_PENALTY.low:
        layers |= _marked(_END.name, problem.at(problem.least_penalty))
    first = path.first_false
    if first is not None:
        layers["first false"] = xy(first, 1)
    caption = "less than one, all along" if first is None else f"the first after **{count(first)}** real ones"
    caption = caption.replace("**1** real ones", "**1** real one")
    return Frame(layers, x_range, (_FEWEST, top), muted=regression.muted, caption=caption)


def real_picks(regression: Regression, many_fit: int, many_seed: int) -> dict[str, Columns]:
    return _marked(_REAL_FIT.name, _fitted(regression.problem, bool(many_fit) and not _no_path(regression), many_seed))


ERROR = Plot(
    "lasso-many-error",
    "How well does it predict?",
    log_axis("penalty λ"),
    Axis("error / variance"),
    (
        Layer("unstable", "fill", "irrelevant", "MCP is unstable", opacity=0.22, schematic=True),
        Layer("mean", "line", "soft", "Predicting the mean", width=1),
        Layer("noise", "line", "soft", "Noise alone", width=1.5, dash=(5, 4)),
        *LINES,
        Layer("best ridge", "points", "none", width=15, marker="diamond", unlisted_data=True, meaning="Ridge's best λ"),
        Layer("best lasso", "points", "L1", width=15, marker="diamond", unlisted_data=True, meaning="Lasso's best λ"),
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
    log_axis("false picks"),
    (
        Layer("mostly false", "fill", "wrong", "Most picks false", opacity=0.08, schematic=True),
        *LINES[1:],
        Layer("first false", "points", "wrong", "First false pick", width=11, marker="triangle"),
        *_with_exact_twins(_END, _REAL_FIT, _BEST, CURRENT),
    ),
    draw_picks,
    slow=True,
    extra=real_picks,
    explanation="A pick is a feature whose weight is not zero. As λ falls, the fit moves along the curve from the "
    "lower left. Marks on the bottom edge have next to no false picks.",
)
