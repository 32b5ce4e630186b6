"""The diamond, the chosen method's set, and the contours of the loss that touch them."""

from dataclasses import replace

import numpy as np

from sparsity_core.geometry import LESSON_MATRIX, Problem, shapes, solve
from sparsity_core.numerics import Array
from sparsity_lab.drawing.declaration import Frame, Layer, Plot, Span, pieces, through, words, xy
from sparsity_lab.settings.methods import power_of, shown_with
from sparsity_lab.tabs.shared.constraint import AXES, HANDLES, POINT_LAYERS, SET_LAYERS, WINDOW, picture
from sparsity_lab.tabs.shared.layers import METHOD_LINES, others
from sparsity_lab.wording import given

_STEP = 0.025
"""The axes end on its multiples, so that they hold still under a small change."""
_LEAST_REACH = 0.1
_RINGS = (1 / 3, 2 / 3)
"""The sizes of the inner contours, as shares of the touching one."""


def _ranges(*outlines: Array) -> tuple[Span, Span]:
    """Just wide enough for the outlines and the origin."""
    points = np.vstack([*outlines, [-_LEAST_REACH] * 2, [_LEAST_REACH] * 2]) / _STEP
    (left, bottom), (right, top) = _STEP * np.floor(points.min(0) - 0.5), _STEP * np.ceil(points.max(0) + 0.5)
    return (left, right), (bottom, top)


def draw(norm: str, p: float, w1: float, w2: float, radius: float, compare: int) -> Frame:
    """The chosen set and its solution, and in any case the diamond and its own."""
    keys = shown_with(norm) if compare else ("L1", norm)
    problems = {key: Problem.checked((w1, w2), LESSON_MATRIX, radius, power_of(key, p)) for key in keys}
    chosen, diamond = problems[norm], problems["L1"]
    minimum, corner = solve(chosen), solve(diamond)
    touching, contact = shapes.touching_contour(chosen, minimum), shapes.touching_contour(diamond, corner)
    layers = {key: through(shapes.outline(problem, WINDOW)) for key, problem in problems.items()}
    layers["diamond"] = layers["L1"]
    layers["contours"] = pieces(through(chosen.center + share * (touching - chosen.center)) for share in _RINGS)
    if chosen.p != 1:
        layers |= {"diamond contact": through(contact), "diamond solution": xy(*corner.w)}
    elif norm != "L1" and not compare:
        del layers["L1"]  # The chosen method's line is the diamond's.
    (left, right), (bottom, top) = _ranges(shapes.outline(diamond, WINDOW), touching, contact)
    line = 0.06 * (top - bottom)
    remarks = [(line, f"radius {given(radius)}"), *([(-line, "L0 ignores it")] if chosen.p == 0 else [])]
    layers["radius"] = words(*((-radius, height, f"{text}   ") for height, text in remarks))
    layers["axis names"] = words((right, -line, "w₁  "), (0, top - line, "w₂  "))
    # The radius has its words to the left of the diamond.
    x_range = left - (right - left) / 3, right
    frame = picture(chosen, minimum).with_layers(layers)
    return replace(frame, x_range=x_range, y_range=(bottom, top), muted=others(norm) - {"L1"})


GEOMETRY = Plot(
    "geometry",
    "Why do corners make zeros?",
    *AXES,
    (
        *(replace(layer, minor=True) for layer in SET_LAYERS),
        Layer("diamond", "fill", "L1", opacity=0.2),
        Layer("diamond contact", "line", "L1", width=2),
        *(replace(line, width=2.5) for line in METHOD_LINES),
        Layer("diamond solution", "points", "L1", "L1's solution", width=18, marker="diamond", minor=True),
        *POINT_LAYERS,
        Layer("radius", "text", "soft", align="right"),
        Layer("axis names", "text", "soft", align="right"),
    ),
    draw,
    HANDLES,
    equal_aspect=True,
    direct_labels=True,
    bare=True,
    explanation="With two weights, a penalty allows only a set of them: L1 a diamond, L0 the two axes, no "
    "dilution a disc. The solution is where the rings of equal loss first touch the set. "
    "Drag the best fit or the radius.",
)
