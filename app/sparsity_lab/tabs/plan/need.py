"""The need: the chance of success along the samples, and the growth with the number of inputs."""

import math
from dataclasses import replace

import numpy as np

from sparsity_core.analysis import plans
from sparsity_lab.drawing.declaration import Axis, Frame, Layer, Plot, xy

from .axes import ALONE, AT_HAND, IMPOSSIBLE, NEEDED, along_samples, counts, half_decades
from .design import Design, at_hand
from .phrases import odds


def chance(design: Design, plan_samples: int) -> Frame:
    if design.objection():
        return IMPOSSIBLE
    study, caption = design.study(), ""
    samples, joint, alone = along_samples(study, plan_samples)
    layers = {"chance": xy(samples, 100 * plans.chance_of(study, joint))}
    layers["alone"] = xy(samples, 100 * plans.chance_of(study, alone))
    if design.plan_power:
        layers["power"] = xy(samples[[0, -1]], design.plan_power)
    if plan := plans.plan_of(study):
        layers["needed"] = xy(plan.samples, 100 * plan.chance)
    if yours := at_hand(study, plan_samples):
        layers["at_hand"] = xy(plan_samples, [-2, 104])
        caption = f"with your {plan_samples:,}: **{odds(yours.chance)}**"
    return Frame(layers, (samples[0] / 1.1, samples[-1] * 1.3), (-2, 104), caption=caption)


def growth(design: Design) -> Frame:
    if design.objection():
        return IMPOSSIBLE
    study, most = design.study(), plans.INPUTS.high
    spread = np.geomspace(min(max(2 * study.relevant, 10, study.group), study.inputs), most, 7).round()
    inputs = np.unique([*spread, study.inputs, min(10 * study.inputs, most)])
    found = {count: plans.plan_of(replace(study, inputs=int(count))) for count in inputs}
    needs = np.array(
        [(plan.samples, plan.samples_one_at_a_time) if plan else (math.nan,) * 2 for plan in found.values()]
    )
    span = min(inputs[0], inputs[-1] / 10) / 1.3, 2 * inputs[-1]
    if np.isnan(needs).all():
        return Frame({}, span, (10, 1000), note="The targets are out of reach at any number of inputs.")
    layers = {"joint": xy(inputs, needs[:, 0]), "alone": xy(inputs, needs[:, 1])}
    caption = "out of reach where a line is missing" if np.isnan(needs).any() else ""
    if plan := found[study.inputs]:
        layers["needed"] = xy(study.inputs, plan.samples)
        if wider := found.get(10 * study.inputs):
            caption = f"ten times as many: **{wider.samples:,}**"
    return Frame(layers, span, half_decades(np.nanmin(needs) / 1.1, 1.1 * np.nanmax(needs)), caption=caption)


CHANCE = Plot(
    "plan-chance",
    "Will the study succeed?",
    counts("samples"),
    Axis("chance of success (%)"),
    (
        Layer("power", "line", "accent", "Power", width=1.5, dash=(2, 3), meaning="Power wanted"),
        AT_HAND,
        ALONE,
        Layer("chance", "line", "third", "Joint tests", width=3),
        NEEDED,
    ),
    chance,
    slow=True,
    explanation="A study succeeds if its tests pick enough of the relevant inputs to reach the recall wanted. "
    "Studies of one size differ by the luck of their samples, so each size has a chance.",
)
GROWTH = Plot(
    "plan-growth",
    "What do more inputs cost?",
    counts("inputs", steps=(1,)),
    counts("samples needed"),
    (ALONE, Layer("joint", "line", "third", "Joint tests", width=3), NEEDED),
    growth,
    slow=True,
    explanation="More inputs mean more tests, so each must pass a higher bar. The need grows only like the logarithm "
    "of the inputs. Joint tests first take out what the other relevant inputs explain, which one at a time is noise.",
)
