"""Loss contours meeting a constraint set, in two dimensions."""

from sparsity_core.geometry import LESSON_LEVELS, ConstrainedMinimum, Problem, shapes
from sparsity_lab.drawing.declaration import Axis, Frame, Handle, Layer, pieces, through, xy
from sparsity_lab.wording import figures

WINDOW = 4.0
"""How far unbounded shapes reach: past the edge of the widest card."""

SET_LAYERS = (
    Layer("axes", "line", "rule", width=1),
    Layer("allowed", "fill", "accent", opacity=0.12),
    Layer("contours", "line", "soft", width=1, opacity=0.55),
    Layer("touching", "line", "ink", "Loss", width=2),
)
POINT_LAYERS = (
    Layer("best fit", "points", "ink", "Best fit", width=8),
    Layer("solution", "points", "ink", "Solution", width=13, hollow=True),
    Layer("sparse solution", "points", "relevant", "Solution", width=15),
)
HANDLES = (Handle("Best fit", "w1", "w2"), Handle("Radius", "radius", y="0", mirrored=True))
AXES = Axis("weight w₁"), Axis("weight w₂")


def _verdict(minimum: ConstrainedMinimum) -> str:
    position = f"({figures(minimum.w[0])}, {figures(minimum.w[1])})"
    zeros = [name for name, value in zip(("w₁", "w₂"), minimum.w, strict=True) if value == 0]
    if zeros:
        return f"{position}: **{' and '.join(zeros)} {'is' if len(zeros) == 1 else 'are'} exactly zero**"
    return f"{position}: {'neither is zero' if minimum.active else 'the best fit is already allowed'}"


def picture(problem: Problem, minimum: ConstrainedMinimum) -> Frame:
    """The data of `SET_LAYERS` and `POINT_LAYERS`."""
    layers = {
        "axes": pieces([xy([-WINDOW, WINDOW], 0), xy(0, [-WINDOW, WINDOW])]),
        "allowed": through(shapes.outline(problem, WINDOW)),
        "contours": pieces(map(through, shapes.contours(problem, LESSON_LEVELS))),
        "touching": through(shapes.touching_contour(problem, minimum)),
        "best fit": xy(*problem.center),
        "solution" if minimum.w.all() else "sparse solution": xy(*minimum.w),
    }
    x, y = problem.center
    near = -0.4 <= x <= 0.85 and -0.3 <= y <= 0.48 and problem.radius <= 0.4
    ranges = ((-0.7, 0.85), (-0.33, 0.5)) if near else ((-1.1, 1.1), (-1.1, 1.1))
    return Frame(layers, *ranges, caption=_verdict(minimum))
