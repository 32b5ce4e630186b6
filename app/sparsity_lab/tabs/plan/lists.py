"""The list of picks: its precision along the samples, and its length along the penalty."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from sparsity_core.analysis import plans
from sparsity_lab.drawing.declaration import Axis, Columns, Frame, Layer, Plot, Span, xy

from .axes import AT_HAND, IMPOSSIBLE, NEEDED, counts, samples_in_view, traced, whole_decades
from .design import Design
from .phrases import found
from .settings import EFFECTS

_FEWEST_PICKS = 0.1


def _effect_lines(name: str, color: str) -> tuple[Layer, Layer]:
    label = name.capitalize()
    missed = f"{label} effects, recall not reached"
    return (
        Layer(name, "line", color, label, width=3, meaning=f"{label} effects"),
        Layer(f"{name}_short", "line", color, "short of recall", dash=(2, 3), meaning=missed),
    )


@lru_cache(maxsize=64)
def _precision_lines(study: plans.Study, span: Span) -> tuple[Columns, Columns]:
    """Where the recall is reached, and where it is not. The two meet."""
    samples, shares, fits = traced(study, span, lambda fit: fit.shortlist.precision)
    short = np.array([fit.falls_short for fit in fits])
    joined = short | np.append(False, short[:-1])
    return xy(samples[~short], 100 * shares[~short]), xy(samples[joined], 100 * shares[joined])


def precision(design: Design, plan_samples: int) -> Frame:
    if design.objection(plan_samples):
        return IMPOSSIBLE
    # The effects that span the usual range, and the chosen ones.
    studies = {name: replace(design, plan_effects=name).study() for name in ("equal", "gaussian", design.plan_effects)}
    low, high = span = samples_in_view(plan_samples, *studies.values())
    layers = {"target": xy(span, design.plan_precision), "at_hand": xy(plan_samples, [0, 104])}
    for name, study in studies.items():
        layers[name], layers[f"{name}_short"] = _precision_lines(study, span)
    study = design.study()
    if plan := plans.plan_of(study):
        layers["needed"] = xy(plan.samples, 100 * plans.fit_at(study, plan.samples).shortlist.precision)
    return Frame(layers, (low / 1.1, high * 1.3), (0, 104), muted=frozenset(EFFECTS) - {design.plan_effects})


def picks(design: Design, plan_samples: int) -> Frame:
    if design.objection(plan_samples):
        return IMPOSSIBLE
    study = design.study()
    best = plans.fit_at(study, plan_samples)
    path, best_strength = plans.fits_along_penalties(study, plan_samples), sum(best.strengths)
    strength, along = np.array([sum(fit.strengths) for fit in path]), np.array([fit.picks for fit in path]).T
    _, top = whole_decades(1, 1.2 * max(study.relevant, along[1].max()))
    last = strength[along.sum(axis=0) >= _FEWEST_PICKS].max(initial=best_strength)
    span = max(min(best_strength / 3, last / 100), strength[0]) / 1.05, 1.3 * last
    shown = along.sum(axis=0) >= _FEWEST_PICKS / 100
    layers = {
        name: xy(strength[shown], np.where(picked < _FEWEST_PICKS / 1000, math.nan, picked)[shown])
        for name, picked in zip(plans.Picks._fields, along, strict=True)
    }
    layers["all"], layers["best"] = xy(span, study.relevant), xy(best_strength, [_FEWEST_PICKS, top])
    return Frame(layers, span, (_FEWEST_PICKS, top), caption=f"best: {found(best.picks)}")


PRECISION = Plot(
    "plan-precision",
    "When is the list reliable?",
    counts("samples"),
    Axis("precision (%)"),
    (
        Layer("target", "line", "accent", "Target", width=1.5, dash=(6, 4), meaning="Precision wanted"),
        AT_HAND,
        *_effect_lines("equal", "third"),
        *_effect_lines("gaussian", "second"),
        *_effect_lines("laplace", "fourth"),
        NEEDED,
    ),
    precision,
    slow=True,
    explanation="The list holds the inputs with the largest weights, as many as it takes to reach the recall wanted. "
    "Precision is the share of them that are real. Where a line is dotted, even all the picks hold too few real ones, "
    "and the list is all of them.",
)
PICKS = Plot(
    "plan-picks",
    "What will your samples find?",
    counts("strength of the penalty, 1/C"),
    counts("inputs picked"),
    (
        Layer("all", "line", "soft", "All relevant", width=1.5, dash=(6, 4), meaning="All relevant inputs"),
        Layer("best", "line", "ink", "Best for prediction", width=1),
        Layer("false", "line", "wrong", "False picks", width=3, dash=(8, 3)),
        Layer("true", "line", "relevant", "Real picks", width=3),
    ),
    picks,
    slow=True,
    explanation="A pick is an input whose weight is not zero. A stronger penalty drops false picks faster than "
    "real ones. Cross-validation aims at the strength that predicts best. "
    "C is scikit-learn's, for standardised inputs. For a numeric outcome, 1/C is the Lasso's alpha times the samples.",
)
