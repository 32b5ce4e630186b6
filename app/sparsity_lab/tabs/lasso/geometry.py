"""The constrained minimum in full: its path, its normal cone, where it is sparse, and its penalty."""

import math
from dataclasses import replace
from functools import lru_cache

from sparsity_core.geometry import (
    ConstrainedMinimum,
    Problem,
    bowl_matrix,
    covered_share,
    matching_penalty,
    penalty_curve,
    shapes,
    solution_path,
    solve,
    zero_lines,
    zero_region,
)
from sparsity_core.numerics import Array
from sparsity_lab.drawing.declaration import Axis, Columns, Frame, Handle, Layer, Plot, box, pieces, through, xy
from sparsity_lab.tabs.shared.constraint import AXES, HANDLES, POINT_LAYERS, SET_LAYERS, picture
from sparsity_lab.tabs.shared.layers import CURRENT, round_up
from sparsity_lab.wording import percent

_CONE_LENGTH, _ARROW_LENGTH = 0.24, 0.19
_SQUARE = 1.0
"""The best fit can be put anywhere in the square of this half width."""
_DIAMOND, _DISC = 1.0, 2.0
_EDGE = Layer("edge", "line", "accent", width=2.5, unlisted_data=True)


@lru_cache(maxsize=64)
def solved(
    w1: float, w2: float, radius: float, power: float, tilt: float, elongation: float
) -> tuple[Problem, ConstrainedMinimum]:
    problem = Problem.checked((w1, w2), bowl_matrix(tilt, elongation), radius, power)
    return problem, solve(problem)


@lru_cache(maxsize=32)
def _over_all_radii(w1: float, w2: float, power: float, tilt: float, elongation: float) -> tuple[Array, Array | None]:
    problem = solved(w1, w2, 0, power, tilt, elongation)[0]
    return solution_path(problem), penalty_curve(problem) if power >= 1 else None


def _idle(power: float) -> frozenset[str]:
    return frozenset(() if power else ("radius",))


def draw_constraint(w1: float, w2: float, radius: float, power: float, tilt: float, elongation: float) -> Frame:
    problem, minimum = solved(w1, w2, radius, power, tilt, elongation)
    frame = picture(problem, minimum)
    path, _ = _over_all_radii(w1, w2, power, tilt, elongation)
    layers = {**frame.layers, "edge": frame.layers["allowed"], "path": through(path)}
    if minimum.active:
        cone = shapes.normal_cone(problem, minimum, _CONE_LENGTH)
        arrow = shapes.descent_arrow(problem, minimum, _ARROW_LENGTH)
        # One or two rays have no area to fill.
        layers["cone" if len(cone) > 3 else "normal"] = through(cone)
        layers["descent"] = pieces([through(arrow), through(shapes.arrowhead(arrow))])
    return replace(frame, layers=layers, caption="", idle_handles=_idle(power))


@lru_cache(maxsize=32)
def _zeros(radius: float, power: float, tilt: float, elongation: float) -> tuple[Columns, Columns, float]:
    """The region's area and lines, and its share of the square. None of them depends on the best fit."""
    problem = solved(0, 0, radius, power, tilt, elongation)[0]
    region, lines = zero_region(problem, _SQUARE), zero_lines(problem, _SQUARE)
    return pieces(map(through, region)), pieces(map(through, lines)), covered_share(region, _SQUARE)


def draw_zeros(w1: float, w2: float, radius: float, power: float, tilt: float, elongation: float) -> Frame:
    problem, minimum = solved(w1, w2, radius, power, tilt, elongation)
    area, lines, share = _zeros(radius, power, tilt, elongation)
    layers = {
        "square": box(-_SQUARE, _SQUARE, -_SQUARE, _SQUARE),
        "region": area,
        "lines": lines,
        "edge": through(shapes.outline(problem, _SQUARE)),
        "best fit": xy(w1, w2),
        "solution" if minimum.w.all() else "sparse solution": xy(*minimum.w),
    }
    rival, rival_power = ("diamond", _DIAMOND) if power > 1 else ("disc", _DISC)
    rival_area, rival_lines, rival_share = _zeros(radius, rival_power, tilt, elongation)
    if radius:
        layers[rival] = rival_area if power > 1 else rival_lines
    caption = f"**{percent(share)}** of them; {rival}: {percent(rival_share)}"
    view = (-1.04 * _SQUARE, 1.04 * _SQUARE)
    return Frame(layers, view, view, caption=caption, idle_handles=_idle(power))


def draw_match(w1: float, w2: float, radius: float, power: float, tilt: float, elongation: float) -> Frame:
    _, curve = _over_all_radii(w1, w2, power, tilt, elongation)
    match = matching_penalty(*solved(w1, w2, radius, power, tilt, elongation))
    if curve is None or match is None:
        note = "Below p = 1 the set is not convex, and a radius need not have any matching penalty."
        return Frame({}, (-0.03, 1.03), (0, 1), note=note, idle_handles=frozenset({"radius"}))
    penalty, (first_radius, first_penalty) = match.penalties[0], curve[0]
    finite = math.isfinite(penalty)
    top = round_up(1.25 * max(curve[len(curve) // 4, 1], first_penalty * (power == 1), penalty if finite else 0, 0.1))
    right = max(1.03, 1.15 * curve[-1, 0])
    rays = [xy([curve[-1, 0], right], 0), *([xy(0, [first_penalty, top])] if first_radius == 0 else [])]
    layers = {"match": through(curve), "many": pieces(rays), "radius": xy(radius, [-top, top])}
    if finite:
        layers["current"] = xy(radius, penalty)
    return Frame(layers, (-0.03, right), (-0.08 * top, top))


CONSTRAINT = Plot(
    "lasso-constraint",
    "Where does the loss touch the set?",
    *AXES,
    (
        *SET_LAYERS,
        _EDGE,
        Layer("cone", "fill", "second", "Normal cone", opacity=0.3),
        Layer("normal", "line", "second", "Normal", width=8, opacity=0.45),
        Layer("path", "line", "L1", "Path", width=2.5, dash=(5, 3)),
        Layer("descent", "line", "L0", "−∇f", width=2.5),
        *POINT_LAYERS,
    ),
    draw_constraint,
    HANDLES,
    equal_aspect=True,
)
ZEROS = Plot(
    "lasso-zeros",
    "Which best fits give a zero?",
    Axis("best fit w₁"),
    Axis("best fit w₂"),
    (
        Layer("square", "fill", "irrelevant", opacity=0.1),
        Layer("diamond", "fill", "L1", "With the diamond", opacity=0.16),
        Layer("region", "fill", "relevant", "Exact zero", opacity=0.45),
        Layer("disc", "line", "none", "With the disc", dash=(2, 3)),
        Layer("lines", "line", "relevant", "Exact zero, no area", width=3),
        _EDGE,
        *(replace(layer, label="") for layer in POINT_LAYERS),
    ),
    draw_zeros,
    HANDLES,
    equal_aspect=True,
)
MATCH = Plot(
    "lasso-match",
    "Which penalty matches the radius?",
    Axis("radius t"),
    Axis("penalty λ"),
    (
        Layer("many", "line", "L0", "Many give the same solution", width=5),
        Layer("match", "line", "L1", "One to one", width=3),
        Layer("radius", "line", "ink", width=1.5, opacity=0.7, moves=True),
        CURRENT,
    ),
    draw_match,
    (Handle("Radius", "radius", symbol="t"),),
)
