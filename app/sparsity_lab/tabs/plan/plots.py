"""The one analysis from four sides: its chance and its picks along the samples, a stricter list, and more inputs."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.interpolate import PchipInterpolator

from sparsity_core.analysis import plans
from sparsity_core.numerics import Array
from sparsity_lab.drawing.declaration import Axis, Frame, Layer, Plot, Span, xy

from .design import Design, at_hand
from .phrases import odds

IMPOSSIBLE = Frame({}, (10, 1000), (0.1, 100), note="These settings do not fit together.")
_NEEDED = Layer("needed", "points", "ink", "Needed", width=10, marker="diamond")
_AT_HAND = Layer("at_hand", "line", "ink", "At hand", width=1, meaning="Samples at hand")
_JOINT = Layer("joint", "line", "third", "Joint tests", width=3)
_ALONE = Layer("alone", "line", "none", "One at a time", width=2, dash=(6, 4), meaning="Tests of one input at a time")
_SOLVED, _DRAWN = 13, 300
_STRICTEST = 99.9


def _short(count: float) -> str:
    return f"{count / 1e6:g}M" if count >= 1e6 else f"{count / 1e3:g}k" if count >= 1e4 else f"{count:,g}"


def counts(label: str, steps: tuple[int, ...] = (1, 3)) -> Axis:
    """A log axis, with a tick at these multiples of each power of ten."""
    ticks = [step * 10.0**power for power in range(-2, 9) for step in steps]
    return Axis(label, log=True, ticks=tuple((tick, _short(tick)) for tick in ticks))


def _half_decades(low: float, high: float) -> Span:
    """A range that ends at powers of √10, so that it holds still while a slider moves."""
    return 10 ** (math.floor(2 * math.log10(low)) / 2), 10 ** (math.ceil(2 * math.log10(high)) / 2)


def _along_samples(
    study: plans.Study, yours: int, top: float, lines: Callable[[Array], dict[str, Array | float]]
) -> Frame:
    """`lines` of the fit's signals. The one called "joint" is marked at the need, and drawn again for one at a time."""
    plan = plans.plan_of(study)
    needs = [plan.samples, plan.samples_one_at_a_time] if plan else [study.most_samples]
    marked = np.clip([yours, *needs], study.fewest_samples, study.most_samples)
    low, high = np.clip(_half_decades(marked.min() / 1.5, 1.4 * marked.max()), study.fewest_samples, study.most_samples)
    # The signal is smooth in the logarithms, except for a leap near the need if there is next to no noise.
    near_need = np.clip(needs[0] * np.geomspace(0.8, 1.25, 7), low, high)
    solved = np.unique(np.concatenate([np.geomspace(low, high, _SOLVED), near_need, marked]).round())
    samples = np.union1d(np.geomspace(low, high, _DRAWN), solved)
    signals = np.exp(PchipInterpolator(np.log(solved), np.log(plans.signals_at(study, solved)))(np.log(samples)))
    heights = lines(signals) | {"alone": lines(np.sqrt(samples * plans.information_alone(study))[:, None])["joint"]}
    layers = {name: xy(samples, values) for name, values in heights.items()}
    top = max(top, *map(np.max, heights.values()))
    layers["at_hand"] = xy(yours, [-0.02 * top, 1.05 * top])
    if plan:
        layers["needed"] = xy(plan.samples, np.interp(plan.samples, samples, heights["joint"]))
    return Frame(layers, (low / 1.1, high * 1.3), (-0.02 * top, 1.05 * top))


def chance(design: Design, plan_samples: int) -> Frame:
    if design.objection():
        return IMPOSSIBLE
    study = design.study()
    power = {"power": design.plan_power} if design.plan_power else {}
    frame = _along_samples(
        study, plan_samples, 100, lambda signals: {"joint": 100 * plans.chance_of(study, signals)} | power
    )
    yours = at_hand(study, plan_samples)
    return replace(frame, caption=f"with your {plan_samples:,}: **{odds(yours.chance)}**" if yours else "")


def picks(design: Design, plan_samples: int) -> Frame:
    if design.objection():
        return IMPOSSIBLE
    study = design.study()

    def lines(signals: Array) -> dict[str, Array | float]:
        true, false = plans.picks_of(study, signals)
        return {"joint": true, "false": false}

    return _along_samples(study, plan_samples, study.relevant, lines)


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
            found = [plans.picks_of(replace(study, precision=share / 100), signals)[0] for share in wanted]
            layers[name] = xy(wanted, np.multiply(found, 100 / study.relevant))
    return Frame(layers, (lowest - 1, 101), (-2, 104))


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
    return Frame(layers, span, _half_decades(np.nanmin(needs) / 1.1, 1.1 * np.nanmax(needs)), caption=caption)


CHANCE = Plot(
    "plan-chance",
    "Will the study succeed?",
    counts("samples"),
    Axis("chance of success (%)"),
    (Layer("power", "line", "accent", "Power", width=1.5, dash=(2, 3)), _AT_HAND, _ALONE, _JOINT, _NEEDED),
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
    (_ALONE, _JOINT, _NEEDED),
    growth,
    slow=True,
    explanation="More inputs mean more tests, so each must pass a higher bar. The need grows only like the logarithm "
    "of the inputs. Joint tests first take out what the other relevant inputs explain, which one at a time is noise.",
)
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
        _AT_HAND,
        replace(_ALONE, meaning="Real picks, one input at a time"),
        Layer("false", "line", "wrong", "False", width=3, dash=(8, 3), meaning="False picks"),
        replace(_JOINT, label="Real", meaning="Real picks"),
        _NEEDED,
    ),
    picks,
    slow=True,
    explanation="A pick is an input that passes its test, and the lines are averages over studies. With too few "
    "samples the list is short, and seldom has a false pick. “One at a time” counts the real picks of such tests.",
)
