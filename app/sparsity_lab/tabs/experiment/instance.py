"""One instance up close: the student beside its teacher, and its histogram over the theory's P(J)."""

import math
from typing import NamedTuple

import numpy as np

from sparsity_core.experiments import Record, coupling_classes, coupling_histogram
from sparsity_core.numerics import Array
from sparsity_lab.drawing.declaration import Axis, Columns, Frame, Layer, Plot, box, pieces, xy
from sparsity_lab.settings.methods import SIMULATED
from sparsity_lab.settings.students import solved
from sparsity_lab.tabs.shared.couplings import COUPLING_AXIS, DENSITY_AXIS, outline, ranges
from sparsity_lab.tabs.shared.layers import no_student, round_up
from sparsity_lab.wording import figures, given, percent

from .means import CORRECTED, theory_line
from .setup import Setup

_FEWEST_BINS, _MOST_BINS = 21, 41
_MADE_WITH = (*Setup._fields, "alpha", "inspect_method", "inspect_instance", "methods")
_CLASSES = (
    Layer("true negative", "points", "irrelevant", "True negative", width=3.5),
    Layer("false positive", "points", "L0", "False positive", width=7, marker="triangle"),
    Layer("false negative", "points", "L1", "False negative", width=7, marker="square"),
    Layer("true positive", "points", "relevant", "True positive", width=8),
)


class CloseUp(NamedTuple):
    setup: Setup
    method: str
    alpha: float
    """The simulated α nearest to the slider's."""
    record: Record | None
    absence: str
    """Why there is no student to show, if there is none."""


def _stems(inputs: Array, heights: Array) -> Columns:
    zero, gap = np.zeros(len(inputs)), np.full(len(inputs), math.nan)
    return xy(np.column_stack([inputs, inputs, gap]).ravel(), np.column_stack([zero, heights, gap]).ravel())


def draw_couplings(close_up: CloseUp, threshold: float) -> Frame:
    size, record = close_up.setup.size, close_up.record
    x_range = (-0.02 * size, 1.02 * size)
    if record is None or record.student is None:
        return Frame({}, x_range, (-6, 6), note=close_up.absence)
    teacher, student, inputs = record.scaled_teacher, record.student, np.arange(size, dtype=float)
    cut = threshold if SIMULATED[close_up.method].dense else 0
    classes = coupling_classes(teacher, student, cut)
    layers = {"teacher": xy(inputs[teacher != 0], teacher[teacher != 0])}
    for name, members in classes.items():
        layers[name] = xy(inputs[members], student[members])
        layers[f"{name} stems"] = _stems(inputs[members], student[members])
    if cut:
        layers["threshold"] = pieces(xy(x_range, height) for height in (-cut, cut))
    reach = 1.15 * max(np.abs(teacher).max(), np.abs(student).max())
    found, wrong = classes["true positive"].sum(), classes["false positive"].sum()
    relevant, error = np.count_nonzero(teacher), f"ε = {figures(record.generalization_error, 2)}"
    caption = f"**{found} of {relevant}** found, **{wrong}** false; {error}"
    if cut >= np.abs(teacher).max():
        caption = f"The threshold {given(cut)} is **too high even for the truth**; {error}"
    elif cut:
        caption = f"Above the threshold {given(cut)}: {caption}"
    return Frame(layers, x_range, (-reach, reach), caption=caption)


def draw_histogram(close_up: CloseUp) -> Frame:
    setup, method, alpha, record, _ = close_up
    student = record.student if record else None
    widest = 1.02 * float(np.abs(student).max()) if student is not None else 0
    solution, remarks = None, []
    if setup.obstacle(method):
        no_theory = lack = ""
    elif SIMULATED[method].solvable:
        model = setup.model(method)
        solution, no_theory = solved(model, alpha), no_student(model, alpha)
        lack = "no theory beyond capacity"
    else:
        no_theory, lack = "AMP has no theoretical P(J) here.", "AMP has no theoretical P(J)"
    if solution is None and student is None:
        return Frame({}, (-10, 10), (1e-4, 10), note=f"{no_theory} {close_up.absence}".strip())

    reach = round_up(max(widest, 3.5))
    x_range, (bottom, _) = ranges(solution, widest) if solution else ((-reach, reach), (1e-3, 10))
    # Low enough for a bin that holds a single coupling to show.
    bottom = min(bottom, _FEWEST_BINS / (2 * x_range[1] * setup.size) / 3)
    layers, floor = {}, bottom / 10
    if student is not None:
        edges = np.linspace(*x_range, 1 + (_MOST_BINS if np.count_nonzero(student) > _MOST_BINS else _FEWEST_BINS))
        heights = coupling_histogram(student, edges)
        bars = np.column_stack([edges[:-1], edges[1:], heights])[heights > 0]
        layers["student"] = pieces(box(left, right, floor, height) for left, right, height in bars)
        if record and not SIMULATED[method].dense:
            theory = "paper's" if method in CORRECTED else "theory"
            in_theory = (
                f" ({theory} {percent(1 - solution.n_eff)})" if solution and not setup.lacks_theory(method) else ""
            )
            remarks.append(f"**{percent(1 - record.n_eff)}** exactly zero{in_theory}")
    else:
        remarks.append(f"Theory only, at α = {given(alpha)}")
    if solution:
        layers[method] = outline(solution, x_range[1], floor)
        if setup.lacks_theory(method):
            remarks.append("curve for independent inputs")
    else:
        remarks.append(lack)
    headroom = 12 if method in CORRECTED else 2  # The corrected P(J) comes later, and peaks higher.
    top = round_up(headroom * max(np.nanmax(columns["y"], initial=bottom) for columns in layers.values()))
    return Frame(layers, x_range, (bottom, top), caption="; ".join(remarks), floor=floor)


def corrected_density(close_up: CloseUp) -> dict[str, Columns]:
    setup, method, alpha, *_ = close_up
    if method not in CORRECTED or not (solution := solved(setup.model(method, rsb=1), alpha)):
        return {}
    frame = draw_histogram(close_up)
    return {CORRECTED[method].name: outline(solution, frame.x_range[1], frame.floor)}


COUPLINGS = Plot(
    "instance-couplings",
    "Did it find the right inputs?",
    Axis("input"),
    COUPLING_AXIS,
    (
        Layer("threshold", "line", "ink", width=1, dash=(4, 3), opacity=0.8),
        Layer("teacher", "points", "ink", "The truth", width=12, hollow=True),
        *(Layer(f"{kind.name} stems", "line", kind.color, width=1.2, opacity=0.6) for kind in _CLASSES),
        *_CLASSES,
    ),
    draw_couplings,
    made_with=_MADE_WITH,
)
HISTOGRAM = Plot(
    "instance-histogram",
    "Do its weights follow P(J)?",
    COUPLING_AXIS,
    DENSITY_AXIS,
    (
        Layer("student", "fill", "irrelevant", "This model's non-zero weights", opacity=0.5),
        *(theory_line(method, width=3.5) for method in SIMULATED.values() if method.solvable),
        *CORRECTED.values(),
    ),
    draw_histogram,
    extra=corrected_density,
    made_with=_MADE_WITH,
)
