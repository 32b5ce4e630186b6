"""What the plots of a measure against α have in common."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from sparsity_core import capacity
from sparsity_core.analysis import Line
from sparsity_core.model import ALPHA
from sparsity_lab.drawing.declaration import Axis, Columns, Frame, Layer, Plot, Span, pieces, xy
from sparsity_lab.settings.students import Students, solved

from . import layers as shared

ERROR = "generalization_error"


def alpha_range(alpha: float, students: Students) -> Span:
    """Where learning happens, widened to take in α, and the capacity too if that is not far off."""
    end = max(shared.alpha_focus(students.sparsity), shared.round_up(1.02 * alpha))
    if (limit := capacity(students.sparsity, students.noise)) < 2.5 * end:
        end = max(end, shared.round_up(shared.ROOM * limit))
    return 0, min(end, 1.02 * ALPHA.high)


def curves(students: Students, measure: str, pin: Students | None, **more: Line) -> dict[str, Columns]:
    """The measure for every method and `more` lines, with their jumps, and the pin's ghost."""
    lines = {key: shared.against_alpha(model, measure) for key, model in students.models.items()} | more
    ghost = {shared.GHOST.name: shared.against_alpha(pin.chosen, measure)} if pin else {}
    jumps = pieces(shared.along(line.jumps) for line in lines.values())
    return {name: shared.along(line) for name, line in (lines | ghost).items()} | {"jump": jumps}


def other_theory(students: Students) -> dict[str, Columns]:
    """The data of `OTHER_THEORY`: the chosen method's error in the theory that is not chosen."""
    other = replace(students, rsb=1 - students.rsb)
    name = f"{students.norm} {'corrected' if other.rsb else 'symmetric'}"
    return {} if other.chosen == students.chosen else {name: shared.along(shared.against_alpha(other.chosen, ERROR))}


def frame(
    alpha: float,
    students: Students,
    layers: Mapping[str, Columns],
    measure: str = "",
    y_range: Span = shared.ERROR_RANGE,
    label_height: float = 0.43,
    caption: str = "",
) -> Frame:
    """The layers with the mark of α, the shade beyond the capacity, and the present value of any `measure`."""
    x_range, limit = alpha_range(alpha, students), capacity(students.sparsity, students.noise)
    marks = shared.beyond_capacity(limit, x_range, y_range, label_height, students.chosen.greatest_alpha > limit)
    marks["alpha"] = xy(alpha, y_range)
    if measure and (solution := solved(students.chosen, alpha)):
        marks["current"] = xy(alpha, getattr(solution, measure))
    return Frame({**layers, **marks}, x_range, y_range, shared.others(students.norm), caption)


def plot(name: str, title: str, y: Axis, lines: tuple[Layer, ...], draw: Callable[..., Frame], **options: Any) -> Plot:
    layers = (*shared.BEYOND, shared.GHOST, *lines, shared.JUMPS, shared.ALPHA_MARK, shared.CURRENT)
    return Plot(name, title, shared.ALPHA_AXIS, y, layers, draw, (shared.ALPHA_HANDLE,), **options)
