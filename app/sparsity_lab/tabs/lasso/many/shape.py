"""The shape of the penalty, and what it does to one weight."""

from functools import partial

import numpy as np

from sparsity_core.lasso import one_weight
from sparsity_lab.drawing.declaration import Axis, Frame, Layer, Plot, xy

from .plots import LINES
from .problem import Regression, name_of

_SIZES = np.linspace(-5, 5, 201)
_TICKS = ((-4, "−4"), (0, "0"), (4, "4"))


def _frame(is_rule: bool, regression: Regression) -> Frame:
    drawn = {name_of(each): each for each in (regression.problem.lasso, regression.problem)}
    layers = {name: xy(_SIZES, one_weight(each, _SIZES)[is_rule]) for name, each in drawn.items()}
    diagonal = {"unshrunk": xy([-5, 5], [-5, 5])} if is_rule else {}
    return Frame(layers | diagonal, (-5, 5), (-5 if is_rule else -0.2, 5), muted=regression.muted)


COST = Plot(
    "lasso-many-cost",
    "The penalty",
    Axis("weight", ticks=_TICKS),
    Axis("price"),
    LINES,
    partial(_frame, False),
    explanation="What one weight costs, at λ = 2. A corner at zero makes exact zeros. "
    "MCP has the Lasso's corner, and then levels off like L0: a large weight costs no more for growing.",
)
RULE = Plot(
    "lasso-many-rule",
    "One weight",
    Axis("without a penalty", ticks=_TICKS),
    Axis("with it", ticks=_TICKS),
    (Layer("unshrunk", "line", "soft", width=1, dash=(5, 4)), *LINES),
    partial(_frame, True),
    explanation="What is left of one weight, at λ = 2. On the dashed diagonal nothing is lost. Ridge scales every "
    "weight down, and the Lasso takes the same amount off each. MCP zeroes small weights and leaves large ones alone.",
)
