"""Explore: what does a penalty do?"""

from sparsity_core.analysis import outcomes
from sparsity_core.geometry import LESSON_MATRIX
from sparsity_lab.settings.methods import TOLERANT, power_of
from sparsity_lab.settings.students import Students, solved
from sparsity_lab.tabs.shared import snippets
from sparsity_lab.tabs.shared.sentences import COLD
from sparsity_lab.tabs.shared.tab import Tab, Texts, View
from sparsity_lab.wording import NEXT_TO_NONE

from .density import DENSITY
from .error import ERROR
from .geometry import GEOMETRY
from .selection import SELECTION
from .sentences import texts
from .strip import COLUMNS, ROWS


def snippet(alpha: float, students: Students, threshold: float, w1: float, w2: float, radius: float) -> str:
    selection = f"precision, recall = solution.precision_recall({threshold!r})\n"
    solution = solved(students.chosen, alpha)
    if solution and outcomes(solution, threshold).picked < NEXT_TO_NONE:
        selection += "# Next to no input is selected, so the precision is only a limit, and the page shows none.\n"
    else:
        selection += snippets.printed(precision="precision")
    selection += snippets.printed(recall="recall")
    minimum = snippets.call(
        "sc.geometry.constrained_minimum",
        center=[w1, w2],
        matrix=LESSON_MATRIX.tolist(),
        radius=radius,
        p=power_of(students.norm, students.p),
    )
    return snippets.solution(alpha, students, then=selection) + snippets.printed(w=f"{minimum}.w")


class Explore(Tab):
    name = "explore"
    views = {"": View((DENSITY, SELECTION, ERROR, GEOMETRY), (Texts(texts), COLD), snippet)}
    context = {"rows": ROWS, "columns": COLUMNS, "tolerant": TOLERANT}
