"""The generalization error against α."""

from functools import lru_cache

from sparsity_core import capacity
from sparsity_core.analysis import sweeps
from sparsity_lab.drawing.declaration import Columns, Frame, Layer, Plot, pieces, words, xy
from sparsity_lab.settings.methods import TOLERANT
from sparsity_lab.settings.model import Pin
from sparsity_lab.settings.students import Students, solved
from sparsity_lab.tabs.shared.layers import (
    ALPHA_AXIS,
    ALPHA_HANDLE,
    ALPHA_MARK,
    BEYOND,
    CURRENT,
    ERROR_AXIS,
    ERROR_RANGE,
    GHOST,
    JUMPS,
    METHOD_LINES,
    OTHER_THEORY,
    against_alpha,
    along,
    alpha_focus,
    alpha_range,
    beyond_capacity,
    other_theory,
    others,
)
from sparsity_lab.tabs.shared.references import BAYES, KNOWN_SUPPORT


@lru_cache(maxsize=64)
def _curves(students: Students) -> dict[str, Columns]:
    lines = {key: against_alpha(model, "generalization_error") for key, model in students.models.items()}
    jump, teacher = lines[students.norm].jumps, students.chosen.teacher
    lines[KNOWN_SUPPORT.name] = sweeps.known_support(teacher)
    lines[BAYES.name] = sweeps.known_prior(teacher, alpha_focus(students.sparsity))
    return {
        **{name: along(line) for name, line in lines.items()},
        "jump": pieces(along(line.jumps) for line in lines.values()),
        "jump ends": along(jump),
        "jump label": words(
            *([(jump.alpha[0], float(jump.values[:2] @ (0.8, 0.2)), "jump ")] if jump.alpha.size else [])
        ),
    }


def draw(alpha: float, students: Students, pin: Pin | None) -> Frame:
    limit = capacity(students.sparsity, students.noise)
    x_range = alpha_range(alpha, students.sparsity, limit)
    layers = {
        **_curves(students),
        **beyond_capacity(limit, x_range, ERROR_RANGE, height=0.44),
        "alpha": xy(alpha, ERROR_RANGE),
    }
    if solution := solved(students.chosen, alpha):
        layers["current"] = xy(alpha, solution.generalization_error)
    if pin:
        layers["pinned"] = along(against_alpha(pin.cold.chosen, "generalization_error"))
    return Frame(layers, x_range, ERROR_RANGE, muted=others(students.norm))


def comparisons(students: Students) -> dict[str, Columns]:
    """The other theory, and with noise the one method that runs on beyond the capacity."""
    layers = other_theory(students)
    if students.noise and not students.method.penalised:
        layers[TOLERANT.key] = along(against_alpha(students.model(TOLERANT.key), "generalization_error"))
    return layers


ERROR = Plot(
    "error",
    "How often is it wrong on new examples?",
    ALPHA_AXIS,
    ERROR_AXIS,
    (
        *BEYOND,
        GHOST,
        *METHOD_LINES,
        *OTHER_THEORY,
        KNOWN_SUPPORT,
        BAYES,
        JUMPS,
        Layer("jump ends", "points", "ink", width=4),
        Layer("jump label", "text", "ink", align="right"),
        ALPHA_MARK,
        CURRENT,
    ),
    draw,
    handles=(ALPHA_HANDLE,),
    slow=True,
    extra=comparisons,
    explanation="“Known support” is a student that is told which inputs matter, but nothing of their weights. The "
    "Bayes limit is not told which, but knows how the weights are distributed and makes the best use of that, so it "
    "can lie lower. With noise, “Known support” stops where those few inputs can no longer fit every label.",
)
