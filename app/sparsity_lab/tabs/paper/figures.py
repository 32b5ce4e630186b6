"""Figures 1 to 9 of the paper, each a list of panels, for its example teacher.

The learning curves follow the setting `rsb`.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import sparsity_core as sc
from sparsity_core.analysis import Line, profiles, sweeps
from sparsity_core.theory import Model
from sparsity_lab.drawing.declaration import Axis, Columns, Frame, Layer, Plot, pieces, xy
from sparsity_lab.drawing.palette import SERIES
from sparsity_lab.settings.methods import ALWAYS_SHOWN, METHODS
from sparsity_lab.tabs.shared.couplings import (
    COUPLING_AXIS,
    DENSITY_AXIS,
    PRECISION_AXIS,
    RECALL_AXIS,
    UNIT_RANGES,
    outline,
    precision_against_recall,
)
from sparsity_lab.tabs.shared.energy import ENERGY_AXIS, energy_line, lowest_point
from sparsity_lab.tabs.shared.layers import (
    ALPHA_AXIS,
    JUMPS,
    KEPT_AXIS,
    METHOD_LINES,
    OTHER_THEORY,
    against_alpha,
    along,
)
from sparsity_lab.tabs.shared.references import COUNTING_BOUND, KNOWN_SUPPORT, MEMORIZATION, RANDOM_SUPPORT, TEACHER

from .claims import SPARSITY

COMPARED_ALPHAS = (0.4, 0.6, 0.8, 1.0)
_UNDILUTED_ALPHAS = (1.0, 1.6, 2.0, 2.5)
_PEAKED_ALPHAS = (1.0, 1.6, 2.5)
_POWERS = (0.5, 0.25, 0.1, 0.0)
_METHOD_LINES = tuple(replace(layer, width=2.5) for layer in METHOD_LINES if layer.name in ALWAYS_SHOWN)
_SYMMETRIC_LINES = tuple(layer for layer in OTHER_THEORY if layer.name.endswith("symmetric"))
_VALLEY = Layer("minimum", "points", "ink", "Minimum of P(J)", width=8, marker="square", hollow=True)
_THEORY_CAPTIONS = ("", "Corrected theory")
_DASHES = ((2, 3), (7, 3), (10, 3, 2, 3), ())
_SELECTION_AXES, _KEPT_AXES = (RECALL_AXIS, PRECISION_AXIS), (ALPHA_AXIS, KEPT_AXIS)
_THEORY_LINES = (*_SYMMETRIC_LINES, *_METHOD_LINES)
_LOWEST = Layer("lowest", "points", "ink", "Minimum", width=8, hollow=True)

FIGURES: dict[int, list[Plot]] = {number: [] for number in range(1, 10)}
Draw = Callable[..., Frame]


def _panel(name: str, title: str, axes: tuple[Axis, Axis], *layers: Layer) -> Callable[[Draw], Draw]:
    """Makes a function the panel of a figure, such as "5a"."""

    def add(draw: Draw) -> Draw:
        FIGURES[int(name[0])].append(Plot(f"figure-{name}", f"Figure {name}. {title}", *axes, layers, draw))
        return draw

    return add


def _name(symbol: str, value: float) -> str:
    return f"{symbol} = {value:g}"


def _series(symbol: str, values: tuple[float, ...]) -> tuple[Layer, ...]:
    return tuple(
        Layer(_name(symbol, value), "line", color, _name(symbol, value), 2.5, dash)
        for value, color, dash in zip(values, SERIES, _DASHES, strict=True)
    )


@_panel("1", "Thresholding an undiluted student", _SELECTION_AXES, *_series("α", _UNDILUTED_ALPHAS), _VALLEY)
def _undiluted_selection() -> Frame:
    solutions = [sc.solve(alpha, norm="none") for alpha in _UNDILUTED_ALPHAS]
    layers = {_name("α", solution.alpha): precision_against_recall(solution) for solution in solutions}
    marks = [solution.precision_recall(valley) for solution in solutions if (valley := profiles.valley(solution))]
    layers[_VALLEY.name] = xy([recall for _, recall in marks], [precision for precision, _ in marks])
    return Frame(layers, *UNIT_RANGES)


@_panel("2", "Couplings without dilution", (COUPLING_AXIS, DENSITY_AXIS), *_series("α", _UNDILUTED_ALPHAS), _VALLEY)
def _undiluted_density() -> Frame:
    solutions, floor = [sc.solve(alpha, norm="none") for alpha in _PEAKED_ALPHAS], 1e-5
    layers = {_name("α", solution.alpha): outline(solution, 7, floor) for solution in solutions}
    marks = [
        (side * valley, solution) for solution in solutions if (valley := profiles.valley(solution)) for side in (-1, 1)
    ]
    layers[_VALLEY.name] = xy([J for J, _ in marks], [solution.density(J) for J, solution in marks])
    return Frame(layers, (-7, 7), (1e-4, 1), floor=floor)


def _learning_curves(measure: str, norms: tuple[str, ...], rsb: int, noise: float = 0) -> dict[str, Columns]:
    """The corrected curves come with the paper's behind them."""

    def line(norm: str, rsb: int) -> Line:
        return against_alpha(Model.checked(SPARSITY, noise, norm, "ternary", rsb=rsb), measure)

    corrected = [norm for norm in norms if rsb and METHODS[norm].correctable]
    lines = {f"{norm} symmetric": line(norm, 0) for norm in corrected}
    lines |= {norm: line(norm, int(norm in corrected)) for norm in norms}
    return {
        **{name: along(line) for name, line in lines.items()},
        "jump": pieces(along(line.jumps) for line in lines.values()),
    }


@_panel("3", "Couplings kept by L1 and L0", _KEPT_AXES, *_THEORY_LINES, TEACHER, JUMPS)
def _dilution(rsb: int) -> Frame:
    layers = {**_learning_curves("n_eff", ("L1", "L0"), rsb), TEACHER.name: xy([0, 2.5], SPARSITY)}
    return Frame(layers, (0, 2.5), (0, 0.11 if rsb else 0.085), caption=_THEORY_CAPTIONS[rsb])


@_panel("4", "Generalization error", (ALPHA_AXIS, Axis("generalization error ε")), *_THEORY_LINES, KNOWN_SUPPORT, JUMPS)
def _error(rsb: int) -> Frame:
    known = sweeps.known_support(Model.checked(SPARSITY, 0, "none", "ternary").teacher)
    layers = {**_learning_curves("generalization_error", ALWAYS_SHOWN, rsb), KNOWN_SUPPORT.name: along(known)}
    return Frame(layers, (0, 2.5), (0, 0.52), caption=_THEORY_CAPTIONS[rsb])


def _compared_selection(alpha: float) -> Frame:
    return Frame({norm: precision_against_recall(sc.solve(alpha, norm=norm)) for norm in ALWAYS_SHOWN}, *UNIT_RANGES)


@_panel("6", "Memorizing random labels", _KEPT_AXES, *_THEORY_LINES, RANDOM_SUPPORT, COUNTING_BOUND)
def _memorization(rsb: int) -> Frame:
    layers = {**_learning_curves("n_eff", ("L1", "L0"), rsb, math.inf), **MEMORIZATION}
    return Frame(layers, (0, 2.05), (0, 1.02), caption=_THEORY_CAPTIONS[rsb])


def _diluted_density(norm: str) -> Frame:
    layers = {_name("α", alpha): outline(sc.solve(alpha, norm=norm), 12, 0) for alpha in COMPARED_ALPHAS}
    return Frame(layers, (-12, 12), (0, 1.08 * max(float(y) for line in layers.values() for y in line["y"] if y > 0)))


def _energy(field: float) -> Frame:
    layers = {_name("p", p): energy_line(field, p) for p in _POWERS}
    layers["lowest"] = pieces(lowest_point(field, p) for p in _POWERS)
    return Frame(layers, (-1, 3.2), (-0.9, 2.5))


for letter, alpha in zip("abcd", COMPARED_ALPHAS, strict=True):
    title = f"Model selection at α = {alpha:g}"
    _panel(f"5{letter}", title, _SELECTION_AXES, *_METHOD_LINES)(partial(_compared_selection, alpha))
for name, norm in (("7", "L1"), ("9", "L0")):
    axes = COUPLING_AXIS, Axis("P(J), without the zeros")
    _panel(name, f"Couplings under {norm}", axes, *_series("α", COMPARED_ALPHAS))(partial(_diluted_density, norm))
for name, title, field in (
    ("8a", "A weak pull, u = 1: zero wins", 1),
    ("8b", "A strong pull, u = 1.8: zero loses", 1.8),
):
    _panel(name, title, (COUPLING_AXIS, ENERGY_AXIS), *_series("p", _POWERS), _LOWEST)(partial(_energy, field))
