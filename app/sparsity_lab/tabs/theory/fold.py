"""A close-up of the fold: the three solutions, and the costs that decide between them."""

import math
from dataclasses import dataclass

import numpy as np

from sparsity_core import branches
from sparsity_core.analysis import fold
from sparsity_lab.drawing.declaration import Axis, Columns, Frame, Layer, Span, box, pieces, words, xy
from sparsity_lab.settings.functions import SettingGroup
from sparsity_lab.settings.methods import METHODS
from sparsity_lab.settings.numbers import write_number
from sparsity_lab.settings.students import Students
from sparsity_lab.tabs.shared import learning
from sparsity_lab.tabs.shared.layers import ERROR_AXIS, METHOD_LINES, against_alpha, along, alpha_focus
from sparsity_lab.wording import figures

Fold = fold.Fold


@dataclass(frozen=True)
class Subject(SettingGroup):
    """The method to look at, at h = ∞ and in the paper's theory."""

    sparsity: float
    noise: float
    teacher: str | tuple[float, ...]
    norm: str
    p: float

    @property
    def students(self) -> Students:
        """L0 stands in for the methods that are solved in another way, none of which folds."""
        norm = self.norm if METHODS[self.norm].equations in ("sphere", "convex") else "L0"
        return Students(self.sparsity, self.noise, self.teacher, norm, self.p, logistic_penalty=None, rsb=0)

    @property
    def fold(self) -> Fold | None:
        equations = self.students.chosen.equations
        assert equations is not None
        return fold.close_up(equations)


def stops_across(found: Fold) -> str:
    """For α's slider, whose usual steps can be wider than the whole fold."""
    low, high = found.window
    digits = 2 - math.floor(math.log10(high - low))
    return " ".join(map(write_number, np.unique(np.linspace(low, high, 61).round(digits))))


def _close_up(key: str, found: Fold, measure: str, alpha: float) -> tuple[dict[str, Columns], Span]:
    def line(stretch: fold.Stretch) -> Columns:
        return xy(stretch.alpha, getattr(stretch, measure))

    layers = {
        key: pieces(map(line, found.winning)),
        "discarded": pieces(map(line, found.discarded)),
        "middle": line(found.middle),
    }
    everything = pieces(layers.values())
    seen = everything["y"][(everything["x"] >= found.window[0]) & (everything["x"] <= found.window[1])]
    margin = float(np.ptp(seen))
    y_range = seen.min() - 0.1 * margin, seen.max() + 0.2 * margin
    before, after = (line(stretch)["y"] for stretch in found.winning)
    layers["transition"] = xy(found.transition, [before[-1], after[0]])
    layers["transition line"] = xy(found.transition, y_range)
    layers["transition label"] = words((found.transition, y_range[0] + 0.05 * margin, " transition"))
    layers["three solutions"] = box(*found.span, *y_range)
    layers["alpha"] = xy(alpha, y_range)
    return layers, y_range


def draw_branches(alpha: float, subject: Subject) -> Frame:
    students, found = subject.students, subject.fold
    key, model = students.norm, students.chosen
    if found is None:
        layers = {key: along(against_alpha(model, learning.ERROR))}
        return learning.frame(alpha, students, layers, caption=f"{students.name} does not fold here")
    layers, y_range = _close_up(key, found, "error", alpha)
    if not found.window[0] <= alpha <= min(found.window[1], model.greatest_alpha):
        return Frame(layers, found.window, y_range, caption="your α is outside this close-up")
    errors = [branch.generalization_error for branch in branches(alpha, **students.keywords(key))]
    layers["current"] = xy(alpha, errors)
    return Frame(layers, found.window, y_range, caption=f"**{len(errors)}** at your α")


def draw_costs(alpha: float, subject: Subject) -> Frame:
    students, found = subject.students, subject.fold
    if found is None:
        limit = students.chosen.greatest_alpha
        reach = f" up to the capacity, α_c = {figures(limit)}, and none beyond" if math.isfinite(limit) else ""
        note = f"There is one solution at each α{reach}, so there are no costs to compare."
        return Frame({}, (0, alpha_focus(students.sparsity)), (-1, 1), note=note, idle_handles=frozenset({"alpha"}))
    layers, y_range = _close_up(students.norm, found, "excess_cost", alpha)
    return Frame(layers, found.window, y_range)


_LAYERS = (
    Layer("three solutions", "fill", "accent", opacity=0.07),
    *METHOD_LINES[1:],
    Layer("discarded", "line", "soft", "Discarded", width=3, opacity=0.5),
    Layer("middle", "line", "soft", "Middle branch", width=3, dash=(2, 4), opacity=0.5),
    Layer("transition line", "line", "ink", width=1.5, dash=(1, 3)),
    Layer("transition", "points", "ink", width=7, unlisted_data=True, meaning="Either side of the jump"),
    Layer("transition label", "text", "ink", align="left"),
)
BRANCHES = learning.plot("branches", "How many solutions are there?", ERROR_AXIS, _LAYERS, draw_branches)
COSTS = learning.plot("costs", "Which one is the cheapest?", Axis("cost − trend, in millionths"), _LAYERS, draw_costs)
