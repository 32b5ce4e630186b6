"""The disc, the diamond and the axes side by side, each with the ring of equal loss that touches it."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from sparsity_core.geometry import LESSON_MATRIX, ConstrainedMinimum, Problem, shapes, solve
from sparsity_core.numerics import Array
from sparsity_lab.drawing.declaration import Columns, Frame, Layer, Plot, pieces, through, words
from sparsity_lab.settings.methods import ALWAYS_SHOWN, METHODS, power_of
from sparsity_lab.tabs.shared.constraint import AXES, HANDLES, POINT_LAYERS, WINDOW
from sparsity_lab.tabs.shared.layers import METHOD_LINES

_STEP = 0.025
"""The pictures end on its multiples, so that they hold still under a small change."""
_LEAST_REACH = 0.1
_ANSWER = "they stick out along the axes"


def _box(*outlines: Array) -> Array:
    """The lower left and upper right corners of a box around the outlines and the origin."""
    points = np.vstack([*outlines, [-_LEAST_REACH] * 2, [_LEAST_REACH] * 2]) / _STEP
    return np.asarray(_STEP * np.array([np.floor(points.min(0) - 0.5), np.ceil(points.max(0) + 0.5)]))


def _verdict(p: float, minimum: ConstrainedMinimum) -> str:
    """Where the ring touches, and what that makes of the weights."""
    zeros = "".join(f"{name} = " for name, value in zip(("w₁", "w₂"), minimum.w, strict=True) if value == 0)
    if not minimum.active:
        place = "allowed"
    elif p in (0, 2):
        place = "round" if p else "axes only"
    else:
        place = "corner" if zeros else "side"
    return f"{place}: {zeros}0" if zeros else f"{place}: no zero"


def draw(norm: str, p: float, w1: float, w2: float, radius: float) -> Frame:
    """The chosen method's picture is at the origin, where the handles are. Only it is data: the others are shifted."""
    # Any other method takes the place of the one whose set is most like its own.
    chosen = {2.0: 0, 1.0: 1}.get(power_of(norm, p), 2)
    keys = [*ALWAYS_SHOWN[:chosen], norm, *ALWAYS_SHOWN[chosen + 1 :]]
    problems = [Problem.checked((w1, w2), LESSON_MATRIX, radius, power_of(key, p)) for key in keys]
    minima = [solve(problem) for problem in problems]
    rings = [shapes.touching_contour(*pair) for pair in zip(problems, minima, strict=True)]
    (left, bottom), (right, top) = box = _box(shapes.outline(problems[0], WINDOW), *rings)
    pitch = max(1.1 * (right - left), 1.3 * (top - bottom))
    middle, line = (left + right) / 2, 0.11 * pitch
    parts: dict[str, list[Columns]] = {}
    names, verdicts = [], []
    for place, (key, problem, minimum, ring) in enumerate(zip(keys, problems, minima, rings, strict=True)):
        shift = (place - chosen) * pitch
        outline = np.clip(shapes.outline(problem, WINDOW), *box)
        own: dict[str, ArrayLike] = {key: outline, "touching": ring, "best fit": [problem.center]}
        own["solution" if minimum.w.all() else "sparse solution"] = [minimum.w]
        drawn = {f"{name} beside" if shift else name: points for name, points in own.items()}
        drawn |= {"allowed": outline, "axes": [(left, 0), (right, 0), (np.nan, np.nan), (0, bottom), (0, top)]}
        for name, points in drawn.items():
            parts.setdefault(name, []).append(through(np.add(points, (shift, 0))))
        names.append((middle + shift, bottom - 0.6 * line, METHODS[key].label))
        verdicts.append((middle + shift, bottom - 1.7 * line, _verdict(problem.p, minimum)))
    layers = {name: pieces(each) for name, each in parts.items()}
    layers |= {"names": words(*names), "verdicts": words(*verdicts)}
    layers["axis names"] = words((right, -0.6 * line, "w₁"), (-0.2 * line, top - 0.5 * line, "w₂"))
    start = middle - (chosen + 0.5) * pitch
    frame = Frame(layers, (start, start + 3 * pitch), (bottom - 2.3 * line, top), caption=_ANSWER)
    # The axes have no radius.
    return frame if problems[chosen].p else replace(frame, idle_handles=frozenset({"radius"}))


_RING = Layer("touching", "line", "ink", "Equally good fits", width=1.5)
_BEST, _SOLUTION, _SPARSE = POINT_LAYERS
_POINTS = replace(_BEST, width=6), replace(_SOLUTION, width=9), replace(_SPARSE, label="Solution with a zero", width=12)
# Only the chosen picture is where its numbers say.
_X, _Y = (replace(axis, ticks=((0, "0"),)) for axis in AXES)
_SETS = tuple(replace(line, label="", meaning=line.label, unlisted_data=True, width=3) for line in METHOD_LINES)


def _beside(*layers: Layer) -> list[Layer]:
    return [replace(layer, name=f"{layer.name} beside", label="", unlisted_data=False) for layer in layers]


GEOMETRY = Plot(
    "geometry",
    "Why do corners make zeros?",
    _X,
    _Y,
    (
        Layer("axes", "line", "rule", width=1),
        Layer("allowed", "fill", "accent", opacity=0.1),
        *_beside(*(replace(line, width=1.5) for line in _SETS if line.name in ALWAYS_SHOWN)),
        *_SETS,
        *_beside(replace(_RING, width=1, opacity=0.6), *_POINTS),
        _RING,
        *_POINTS,
        Layer("names", "text", "ink"),
        Layer("verdicts", "text", "soft"),
        Layer("axis names", "text", "soft", align="right"),
    ),
    draw,
    HANDLES,
    equal_aspect=True,
    bare=True,
    explanation="With two weights, each method allows only a set of them: a disc if just their length is limited, a "
    "diamond under L1, the two axes under L0. A ring grows from the best fit until it touches the set. A corner sticks "
    "out, so it is often touched first, and there one weight is zero. Drag the best fit, or the diamond's tip.",
)
