"""The generalization error against α."""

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


def _comparisons(students: Students) -> dict[str, sweeps.Line]:
    """Two limits, and with noise the one method that runs on beyond the capacity."""
    teacher = students.chosen.teacher
    lines = {
        KNOWN_SUPPORT.name: sweeps.known_support(teacher),
        BAYES.name: sweeps.known_prior(teacher, alpha_focus(students.sparsity)),
    }
    if students.noise:
        lines[TOLERANT.key] = against_alpha(students.model(TOLERANT.key), "generalization_error")
    return lines


def _curves(students: Students, pin: Pin | None, compare: int) -> dict[str, Columns]:
    """All that stands still while α moves."""
    models = students.models | ({GHOST.name: pin.cold.chosen} if pin else {})
    lines = {key: against_alpha(model, "generalization_error") for key, model in models.items()}
    lines |= _comparisons(students) if compare else {}
    jump = lines[students.norm].jumps
    return {
        **{name: along(line) for name, line in lines.items()},
        **(other_theory(students) if compare else {}),
        "jump": pieces(along(line.jumps) for name, line in lines.items() if name != GHOST.name),
        "jump ends": along(jump),
        "jump label": words(
            *([(jump.alpha[0], float(jump.values[:2] @ (0.5, 0.5)), "jump  ")] if jump.alpha.size else [])
        ),
    }


def draw(alpha: float, students: Students) -> Frame:
    limit = capacity(students.sparsity, students.noise)
    x_range = alpha_range(alpha, students.sparsity, limit)
    layers = {
        **beyond_capacity(limit, x_range, ERROR_RANGE, height=0.43, carries_on=students.method.penalised),
        "alpha": xy(alpha, ERROR_RANGE),
    }
    if solution := solved(students.chosen, alpha):
        layers["current"] = xy(alpha, solution.generalization_error)
    return Frame(layers, x_range, ERROR_RANGE, muted=others(students.norm))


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
    backdrop=_curves,
    direct_labels=True,
    explanation="Guessing gets 0.5. “More comparisons” adds two limits. One is told which inputs matter (the known "
    "support), and with noise it stops where those few can no longer fit every label. The Bayes limit is not told "
    "which, but makes the best use of how the true weights are distributed, so it can lie lower.",
)
