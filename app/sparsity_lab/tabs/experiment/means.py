"""Means with error bars, over the theory's curves of ε and n_eff."""

import math
from collections.abc import Iterable, Mapping
from functools import partial
from itertools import pairwise

import numpy as np

from sparsity_core import capacity
from sparsity_core.analysis import sweeps
from sparsity_core.model import ALPHA, Teacher
from sparsity_core.theory import solver
from sparsity_lab.drawing.declaration import Axis, Columns, Frame, Layer, Plot, pieces, xy
from sparsity_lab.settings.methods import SIMULATED, Method
from sparsity_lab.tabs.shared.layers import (
    ALPHA_AXIS,
    ALPHA_HANDLE,
    ALPHA_MARK,
    BEYOND,
    ERROR_AXIS,
    JUMPS,
    against_alpha,
    along,
    alpha_focus,
    beyond_capacity,
    round_up,
)
from sparsity_lab.tabs.shared.learning import ERROR
from sparsity_lab.tabs.shared.references import TEACHER

from .run import Means
from .setup import Setup, has_capacity

_WITH_N_EFF = [student for student in SIMULATED.values() if student.solvable]
_UNSOLVED = Layer("some unsolved", "points", "ink", "Some unsolved", width=17, hollow=True)
_EXPLANATION = (
    "Lines are the theory, and markers are means with one standard error each way. L1 and L0 get both theories here, "
    "whichever is chosen on the other tabs. A corrected curve ends where it can no longer be solved. "
    "Curves for correlated inputs take a few seconds, and span only the simulated α. "
    "They are left out where the errors so dwarf the noise that the theory cannot be computed."
)
_MARKER_SIZES = {"circle": 6, "square": 5.5, "diamond": 8, "triangle": 7.5}
_CAP_REACH = 0.016
"""As a share of the α axis. Most bars are shorter than a marker, so their caps reach well past it."""
# L1 and L0 get both of their theories here, whichever is chosen on the other tabs.
CORRECTED = {
    key: Layer(f"{key} corrected", "line", key, f"{method.label}, corrected", width=6, dash=method.dash, opacity=0.3)
    for key, method in SIMULATED.items()
    if method.correctable
}


def theory_line(method: Method, width: float) -> Layer:
    label = f"{method.label}, paper's" if method.correctable else method.label
    return Layer(method.key, "line", method.key, label, width=width, dash=method.dash)


def _layers(students: list[Method]) -> Iterable[Layer]:
    """Every curve comes before any point, so that none covers one."""
    for student in students:
        yield theory_line(student, width=2)
        if student.correctable:
            yield CORRECTED[student.key]
    for student in students:
        key, label, size = student.key, student.label, _MARKER_SIZES[student.marker]
        bar, count = f"{label}, mean ± standard error", f"{label}, number of instances solved"
        yield Layer(f"{key} standard error", "line", key, width=1.5, unlisted_data=True, meaning=bar)
        yield Layer(f"{key} caps", "line", key, width=1.2)
        yield Layer(f"{key} mean", "points", key, student.algorithm, width=size, marker=student.marker)
        yield Layer(f"{key} solved instances", "points", key, width=0, opacity=0, unlisted_data=True, meaning=count)


def _theory(setup: Setup, key: str, measure: str) -> sweeps.Line:
    if SIMULATED[key].solvable:
        return against_alpha(setup.model(key), measure)
    teacher = Teacher.checked(setup.sparsity, setup.noise, setup.teacher)
    return sweeps.known_prior(teacher, alpha_focus(setup.sparsity), optimal=False)


def _points(means: Mapping[str, Means], measure: str, cap: float) -> dict[str, Columns]:
    layers, doubtful = {}, []
    for key, results in means.items():
        alphas, (mean, error) = results.alphas, results.with_errors[measure]
        has_mean, has_error = ~np.isnan(mean), ~np.isnan(error)
        bars = np.column_stack([alphas, mean - error, mean + error])[has_error]
        layers[f"{key} mean"] = xy(alphas[has_mean], mean[has_mean])
        layers[f"{key} standard error"] = pieces(xy(alpha, ends) for alpha, *ends in bars)
        layers[f"{key} caps"] = pieces(xy([alpha - cap, alpha + cap], end) for alpha, *ends in bars for end in ends)
        layers[f"{key} solved instances"] = xy(alphas, results.solved)
        is_partial = has_mean & (results.unsolved > 0)
        doubtful.append(xy(alphas[is_partial], mean[is_partial]))
    return {**layers, _UNSOLVED.name: pieces(doubtful)}


def _frame(
    measure: str, alpha: float, setup: Setup, methods: tuple[str, ...], means: Mapping[str, Means], standing: str
) -> Frame:
    # Room for a whole marker at ε = 0, and for a label above ε = 0.5.
    y_range, label_height, more = (-0.03, 0.6), 0.53, {}
    if measure == "n_eff":
        y_range, more = (min(setup.sparsity / 8, 0.01), 2.5), {TEACHER.name: xy([0, ALPHA.high], setup.sparsity)}
        label_height, standing = 2 * y_range[0], standing or "AMP is dense: not drawn" * ("amp" in methods)
    end = setup.alpha_end(methods)
    x_range = (0, end if alpha <= end else round_up(1.02 * alpha))
    drawn = [key for key in methods if not setup.obstacle(key) and (SIMULATED[key].solvable or measure != "n_eff")]
    lines = {key: _theory(setup, key, measure) for key in drawn if not setup.is_grouped(key)}
    limit = capacity(setup.sparsity, setup.noise) if has_capacity(methods) else math.inf
    shown = {key: means[key] for key in drawn if key in means}
    for results in shown.values():  # A small perceptron may do worse than chance, or keep very few inputs.
        heights = results.with_errors[measure][0]
        heights = heights[heights > 0]
        y_range = (0.8 * heights).min(initial=y_range[0]), (1.1 * heights).max(initial=y_range[1])
    layers = {
        **beyond_capacity(limit, x_range, y_range, label_height),
        **{key: along(line) for key, line in lines.items()},
        **_points(shown, measure, _CAP_REACH * x_range[1]),
        JUMPS.name: pieces(along(line.jumps) for line in lines.values()),
        ALPHA_MARK.name: xy(alpha, y_range),
        **more,
    }
    return Frame(layers, x_range, y_range, caption=standing)


def _grouped_line(setup: Setup, key: str, simulated: tuple[float, ...], measure: str) -> Columns:
    """A point costs as much as a whole curve of independent inputs, so there are two for each simulated α."""
    alphas = sorted([*simulated, *(round(sum(pair) / 2, 6) for pair in pairwise(simulated))])
    return xy(alphas, getattr(solver.curve(setup.model(key), np.array(alphas, float)), measure))


def _slow_lines(measure: str, setup: Setup, methods: tuple[str, ...]) -> dict[str, Columns]:
    lines = {}
    for key in methods:
        if key in CORRECTED:
            lines[CORRECTED[key].name] = along(against_alpha(setup.model(key, rsb=1), measure))
        elif setup.is_grouped(key) and not setup.obstacle(key):
            lines[key] = _grouped_line(setup, key, setup.alphas(methods), measure)
    return lines


def _plot(name: str, title: str, y: Axis, measure: str, *layers: Layer) -> Plot:
    return Plot(
        name,
        title,
        ALPHA_AXIS,
        y,
        (*BEYOND, JUMPS, ALPHA_MARK, _UNSOLVED, *layers),
        partial(_frame, measure),
        slow=True,
        extra=partial(_slow_lines, measure),
        explanation=_EXPLANATION,
        handles=(ALPHA_HANDLE,),
        made_with=Setup._fields,
    )


_KEPT_AXIS = Axis(
    "fraction of inputs kept", log=True, ticks=tuple((share, str(share)) for share in (1, 0.1, 0.01, 0.001))
)
MEANS = (
    _plot("simulated-error", "Do real models follow the theory?", ERROR_AXIS, ERROR, *_layers([*SIMULATED.values()])),
    _plot("simulated-n-eff", "How many inputs do they keep?", _KEPT_AXIS, "n_eff", TEACHER, *_layers(_WITH_N_EFF)),
)
