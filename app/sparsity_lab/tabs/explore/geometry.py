"""Loss contours meeting a constraint set, in two dimensions."""

from dataclasses import replace

from sparsity_core.geometry import LESSON_MATRIX, Problem, shapes, solve
from sparsity_lab.drawing.declaration import Frame, Layer, Plot, through, words, xy
from sparsity_lab.settings.methods import power_of, shown_with
from sparsity_lab.tabs.shared.constraint import AXES, HANDLES, POINT_LAYERS, SET_LAYERS, WINDOW, picture
from sparsity_lab.tabs.shared.layers import METHOD_LINES, others
from sparsity_lab.wording import given


def draw(norm: str, p: float, w1: float, w2: float, radius: float) -> Frame:
    """The chosen set and its solution, and in any case the diamond and its own."""
    problems = {key: Problem.checked((w1, w2), LESSON_MATRIX, radius, power_of(key, p)) for key in shown_with(norm)}
    frame = picture(problems[norm], solve(problems[norm]))
    layers = {key: through(shapes.outline(problem, WINDOW)) for key, problem in problems.items()}
    layers["diamond"] = layers["L1"]
    if problems[norm].p != 1:
        diamond = problems["L1"]
        layers["diamond contact"] = through(shapes.touching_contour(diamond, solve(diamond)))
        layers["diamond solution"] = xy(*solve(diamond).w)
    height = frame.y_range[1] - frame.y_range[0]
    remarks = [(0.1, f"radius {given(radius)}"), *([(-0.1, "L0 ignores it")] if problems[norm].p == 0 else [])]
    layers["radius"] = words(*((-radius, share * height, f"{text}    ") for share, text in remarks))
    return replace(frame.with_layers(layers), muted=others(norm) - {"L1"})


GEOMETRY = Plot(
    "geometry",
    "Why do corners make zeros?",
    *AXES,
    (
        *SET_LAYERS,
        Layer("diamond", "fill", "L1", opacity=0.2),
        Layer("diamond contact", "line", "L1", width=1.5),
        *(replace(line, width=2.5) if line.name == "L0" else line for line in METHOD_LINES),
        Layer("diamond solution", "points", "L1", "L1's solution", width=16, marker="diamond"),
        *POINT_LAYERS,
        Layer("radius", "text", "soft", align="right"),
    ),
    draw,
    HANDLES,
    equal_aspect=True,
    explanation="With two weights, a penalty allows only a set of them: L1 a diamond, L0 the two axes, no "
    "dilution a disc. The solution is where the rings of equal loss first touch the set. "
    "Drag the best fit or the radius.",
)
