"""The need: the chance of success along the samples, and the growth with the number of inputs."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from sparsity_core.analysis import plans
from sparsity_lab.background import checkpoint
from sparsity_lab.drawing.declaration import Axis, Columns, Frame, Layer, Plot, Span, xy
from sparsity_lab.wording import figures

from .axes import AT_HAND, IMPOSSIBLE, NEEDED, counts, samples_in_view, traced, whole_decades
from .design import Design
from .phrases import odds


@lru_cache(maxsize=64)
def _chance_line(study: plans.Study, span: Span) -> Columns:
    samples, chances, _ = traced(study, span, plans.chance_of)
    return xy(samples, 100 * chances)


def chance(design: Design, plan_samples: int) -> Frame:
    if design.objection(plan_samples):
        return IMPOSSIBLE
    study = design.study()
    low, high = span = samples_in_view(plan_samples, study)
    layers = {"chance": _chance_line(study, span), "at_hand": xy(plan_samples, [-2, 104])}
    if design.plan_power:
        layers["power"] = xy(span, design.plan_power)
    if plan := plans.plan_of(study):
        layers["needed"] = xy(plan.samples, 100 * plan.chance)
    caption = f"with your {plan_samples:,}: **{odds(plans.chance_of(plans.fit_at(study, plan_samples)))}**"
    return Frame(layers, (low / 1.1, high * 1.3), (-2, 104), caption=caption)


def growth(design: Design) -> Frame:
    if design.objection():
        return IMPOSSIBLE
    study = design.study()
    fewest = max(2 * study.relevant, 10, study.group)
    spread = np.geomspace(fewest, plans.INPUTS.high, 5 if study.correlation else 10).round()
    # The theory with no penalty knows neither rare cases nor correlation.
    compared = study.is_binary and study.cases == 0.5 and not study.correlation
    inputs, rows = np.unique([*spread, study.inputs]), []
    for count in inputs:
        checkpoint()
        other = replace(study, inputs=int(count))
        fit = plans.sufficient_fit(other)
        rows.append([fit.samples if fit else math.inf, plans.needed_without_penalty(other) if compared else math.inf])
    needs, plain = np.where(np.isfinite(rows), np.ceil(rows), math.nan).T
    span = min(inputs[0], inputs[-1] / 10) / 1.3, 2 * inputs[-1]
    if np.isnan([needs, plain]).all():
        return Frame({}, span, (10, 1000), note="The targets are out of reach at any number of inputs.")
    layers = {"logistic": xy(inputs, needs)} | ({"none": xy(inputs, plain)} if compared else {})
    if plan := plans.plan_of(study):
        layers["needed"] = xy(study.inputs, plan.samples)
    caption = "out of reach where a line is missing" if np.isnan([needs, plain] if compared else needs).any() else ""
    if plan and study.inputs >= fewest:
        sizes = np.geomspace(fewest, plans.INPUTS.high, 40)
        factor = plan.samples / (study.relevant * math.log(study.inputs / study.relevant))
        layers["law"] = xy(sizes, factor * study.relevant * np.log(sizes / study.relevant))
        caption = caption or f"yours: {figures(factor)} × k·ln(N/k)"
    heights = whole_decades(np.nanmin([needs, plain]) / 1.1, 1.1 * np.nanmax([needs, plain]))
    return Frame(layers, span, heights, caption=caption)


CHANCE = Plot(
    "plan-chance",
    "Will the study succeed?",
    counts("samples"),
    Axis("chance of success (%)"),
    (
        Layer("power", "line", "accent", "Power wanted", width=1.5, dash=(6, 4)),
        AT_HAND,
        Layer("chance", "line", "third", "Chance", width=3, meaning="Chance of success"),
        NEEDED,
    ),
    chance,
    slow=True,
    explanation="A study succeeds if its list of picks meets both the recall and the precision wanted. "
    "Studies of one size differ by the luck of their samples, so each size has a chance.",
)
GROWTH = Plot(
    "plan-growth",
    "What do more inputs cost?",
    counts("inputs"),
    counts("samples needed"),
    (
        Layer("none", "line", "none", "No penalty", width=2, dash=(6, 4), meaning="No penalty, clean labels"),
        Layer("logistic", "line", "logistic", "L1 penalty", width=3, meaning="L1 penalty, your outcome"),
        Layer("law", "line", "ink", "k·ln(N/k)", width=1.5, dash=(2, 3), meaning="k·ln(N/k), scaled to your study"),
        replace(NEEDED, label="Your study"),
    ),
    growth,
    slow=True,
    explanation="With the penalty, k relevant inputs among N take about k·ln(N/k) samples, times a constant. "
    "That law is drawn through your study. “No penalty” ranks the inputs by weights drawn at random from all that fit "
    "every label. It has clean labels, and is known only for balanced classes and independent inputs.",
)
