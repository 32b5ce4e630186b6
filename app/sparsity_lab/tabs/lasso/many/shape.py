"""The shape of the penalty, and what it does to one weight."""

import numpy as np

from sparsity_core.lasso import one_weight
from sparsity_lab.drawing.declaration import Axis, Frame, Layer, Plot, Span, xy

from .plots import LINES
from .problem import Regression, name_of

_SIZES = np.linspace(-5, 5, 201)
_TICKS = ((-4, "−4"), (0, "0"), (4, "4"))


def _frame(regression: Regression, column: int, y_range: Span) -> Frame:
    chosen = name_of(regression.problem)
    lines = {name: xy(_SIZES, one_weight(each, _SIZES)[column]) for name, each in regression.shown.items()}
    lines = {name: line for name, line in lines.items() if name in ("Lasso", chosen)}
    return Frame(lines, (-5, 5), y_range, muted=frozenset(lines) - {chosen})


def draw_cost(regression: Regression) -> Frame:
    return _frame(regression, 0, (-0.2, 5))


def draw_rule(regression: Regression) -> Frame:
    return _frame(regression, 1, (-5, 5)).with_layers({"unshrunk": xy([-5, 5], [-5, 5])})


COST = Plot(
    "lasso-many-cost",
    "The penalty",
    Axis("weight", ticks=_TICKS),
    Axis("price"),
    LINES,
    draw_cost,
    explanation="What one weight costs, at λ = 2. A corner at zero makes exact zeros. "
    "MCP has the Lasso's corner, and then levels off like L0: a large weight costs no more for growing.",
)
RULE = Plot(
    "lasso-many-rule",
    "One weight",
    Axis("without a penalty", ticks=_TICKS),
    Axis("with it", ticks=_TICKS),
    (Layer("unshrunk", "line", "soft", width=1, dash=(5, 4)), *LINES),
    draw_rule,
    explanation="What is left of one weight, at λ = 2. On the dashed diagonal nothing is lost. Ridge scales every "
    "weight down, and the Lasso takes the same amount off each. MCP zeroes small weights and leaves large ones alone.",
)
