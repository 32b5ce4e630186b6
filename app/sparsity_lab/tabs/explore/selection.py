"""Precision against recall, as the threshold on |J| moves."""

from dataclasses import replace

from sparsity_core.analysis import outcomes
from sparsity_lab.drawing.declaration import Frame, Layer, Plot, xy
from sparsity_lab.settings.model import Pin
from sparsity_lab.settings.students import Students, solved
from sparsity_lab.tabs.shared.couplings import (
    PRECISION_AXIS,
    RECALL_AXIS,
    UNIT_RANGES,
    precision_against_recall,
)
from sparsity_lab.tabs.shared.layers import CURRENT, GHOST, METHOD_LINES, no_student, others
from sparsity_lab.wording import NEXT_TO_NONE


def draw(alpha: float, students: Students, threshold: float, pin: Pin | None) -> Frame:
    solutions, norm = students.solutions(alpha), students.norm
    if norm not in solutions:
        return Frame({}, *UNIT_RANGES, note=no_student(students.chosen, alpha))
    chosen, caption = solutions[norm], "top right is perfect" if len(solutions) > 1 else "the others have no fit"
    solutions = {key: solution for key, solution in solutions.items() if solution.n_eff >= NEXT_TO_NONE}
    layers = {key: precision_against_recall(solution) for key, solution in solutions.items()}
    ends = [layers[key] for key, solution in solutions.items() if solution.n_eff < 1]
    layers["end"] = xy([end["x"][0] for end in ends], [end["y"][0] for end in ends])
    if outcomes(chosen, threshold).picked < NEXT_TO_NONE:
        caption = "next to none is picked"
    else:
        precision, recall = chosen.precision_recall(threshold)
        layers["current"] = xy(recall, precision)
        caption = "almost none are" if layers[norm]["y"].max() < 0.03 else caption
    if pin and (ghost := solved(pin.cold.chosen, pin.alpha)):
        layers["pinned"] = precision_against_recall(ghost)
    return Frame(layers, *UNIT_RANGES, muted=others(norm), caption=caption)


SELECTION = Plot(
    "selection",
    "Are the picked inputs the right ones?",
    RECALL_AXIS,
    PRECISION_AXIS,
    (
        GHOST,
        *METHOD_LINES,
        Layer("end", "points", "soft", "With no threshold", width=7, marker="square"),
        replace(CURRENT, label="At the threshold", meaning="", moves=False),
    ),
    draw,
    direct_labels=True,
    explanation="Precision is the share of the picks that are right, and recall the share of the relevant inputs that "
    "are found. Lowering the threshold moves along a line to the right, as far as the square, where every input with "
    "a non-zero weight is picked.",
)
