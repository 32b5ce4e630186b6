"""The list of picks: its length along the samples, and what a stricter one costs."""

from dataclasses import replace

import numpy as np

from sparsity_core.analysis import plans
from sparsity_lab.drawing.declaration import Axis, Frame, Layer, Plot, xy

from .axes import ALONE, AT_HAND, IMPOSSIBLE, NEEDED, along_samples, counts
from .design import Design, at_hand

_STRICTEST = 99.9


def precision(design: Design, plan_samples: int) -> Frame:
    if design.objection():
        return IMPOSSIBLE
    study, lowest = design.study(), min(design.plan_precision, 50)
    # The recall falls most steeply as the false discovery rate nears 0.
    wanted = np.unique([*100 - np.geomspace(100 - _STRICTEST, 100 - lowest, 25), design.plan_precision])
    layers = {"target": xy(design.plan_precision, design.plan_recall)}
    for name, plan in (("needed", plans.plan_of(study)), ("at_hand", at_hand(study, plan_samples))):
        if plan:
            signals = plans.signals_at(study, plan.samples)
            found = [plans.picks_of(replace(study, precision=share / 100), signals).true for share in wanted]
            layers[name] = xy(wanted, np.multiply(found, 100 / study.relevant))
    return Frame(layers, (lowest - 1, 101), (-2, 104))


def picks(design: Design, plan_samples: int) -> Frame:
    if design.objection():
        return IMPOSSIBLE
    study, caption = design.study(), ""
    samples, joint, alone = along_samples(study, plan_samples)
    true, false = plans.picks_of(study, joint)
    heights = np.array([-0.02, 1.08]) * max(study.relevant, false.max())
    lines = {"true": true, "false": false, "alone": plans.picks_of(study, alone).true, "all": study.relevant}
    layers = {name: xy(samples, values) for name, values in lines.items()}
    if plan := plans.plan_of(study):
        layers["needed"] = xy(plan.samples, plan.expected_recall * study.relevant)
    if yours := at_hand(study, plan_samples):
        layers["at_hand"] = xy(plan_samples, heights)
        caption = f"with your {plan_samples:,}: **{yours.expected_recall * study.relevant:,.0f} real**"
    return Frame(layers, (samples[0] / 1.1, samples[-1] * 1.3), tuple(heights), caption=caption)


PRECISION = Plot(
    "plan-precision",
    "What does a stricter list cost?",
    Axis("precision wanted (%)"),
    Axis("average recall (%)"),
    (
        Layer("at_hand", "line", "ink", "With the samples at hand", width=1.5),
        Layer("needed", "line", "third", "With those needed", width=3, meaning="With the samples needed"),
        Layer("target", "points", "accent", "Your targets", width=9),
    ),
    precision,
    slow=True,
    explanation="The precision is yours to choose when you test: it is 100% minus the false discovery rate. "
    "A stricter list is shorter, so it holds fewer of the relevant inputs.",
)
PICKS = Plot(
    "plan-picks",
    "What will your samples find?",
    counts("samples"),
    Axis("inputs picked"),
    (
        Layer("all", "line", "soft", "Relevant", width=1.5, dash=(2, 3), meaning="All relevant inputs"),
        AT_HAND,
        replace(ALONE, meaning="Real picks, one input at a time"),
        Layer("false", "line", "wrong", "False", width=3, dash=(8, 3), meaning="False picks"),
        Layer("true", "line", "third", "Real", width=3, meaning="Real picks"),
        NEEDED,
    ),
    picks,
    slow=True,
    explanation="A pick is an input that passes its test, and the lines are averages over studies. With too few "
    "samples the list is short, and seldom has a false pick. “One at a time” counts the real picks of such tests.",
)
