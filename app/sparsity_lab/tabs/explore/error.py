"""The generalization error against α."""

from sparsity_core.analysis import sweeps
from sparsity_lab.drawing.declaration import Columns, Frame, Layer, words
from sparsity_lab.settings.methods import TOLERANT
from sparsity_lab.settings.model import Pin
from sparsity_lab.settings.students import Students
from sparsity_lab.tabs.shared import learning
from sparsity_lab.tabs.shared.layers import ERROR_AXIS, METHOD_LINES, OTHER_THEORY, against_alpha, along, alpha_focus
from sparsity_lab.tabs.shared.references import BAYES, KNOWN_SUPPORT


def _comparisons(students: Students) -> dict[str, sweeps.Line]:
    """Two limits, and with noise the one method that runs on beyond the capacity."""
    teacher = students.chosen.teacher
    lines = {
        KNOWN_SUPPORT.name: sweeps.known_support(teacher),
        BAYES.name: sweeps.known_prior(teacher, alpha_focus(students.sparsity)),
    }
    if students.noise:
        lines[TOLERANT.key] = against_alpha(students.model(TOLERANT.key), learning.ERROR)
    return lines


def _curves(students: Students, pin: Pin | None, compare: int) -> dict[str, Columns]:
    """All that stands still while α moves."""
    more = _comparisons(students) if compare else {}
    layers = learning.curves(students, learning.ERROR, pin.cold if pin else None, **more)
    jump = against_alpha(students.chosen, learning.ERROR).jumps
    layers["jump ends"] = along(jump)
    if jump.alpha.size:
        layers["jump label"] = words((jump.alpha[0], jump.values[:2].mean(), "jump  "))
    return layers | (learning.other_theory(students) if compare else {})


def draw(alpha: float, students: Students) -> Frame:
    return learning.frame(alpha, students, {}, learning.ERROR)


_JUMP = Layer("jump ends", "points", "ink", width=4), Layer("jump label", "text", "ink", align="right")
ERROR = learning.plot(
    "error",
    "How often is it wrong on new examples?",
    ERROR_AXIS,
    (*METHOD_LINES, *OTHER_THEORY, KNOWN_SUPPORT, BAYES, *_JUMP),
    draw,
    backdrop=_curves,
    direct_labels=True,
    explanation="Guessing gets 0.5. “More comparisons” adds two limits. One is told which inputs matter (the known "
    "support), and with noise it stops where those few can no longer fit every label. The Bayes limit is not told "
    "which, but makes the best use of how the true weights are distributed, so it can lie lower.",
)
