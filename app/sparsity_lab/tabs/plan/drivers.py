"""What drives the need: the plan again, with one assumption at a time somewhat better or worse."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from sparsity_core.analysis import plans
from sparsity_lab.drawing.declaration import Axis, Frame, Layer, Plot, pieces, words, xy
from sparsity_lab.wording import given

from .design import Design
from .phrases import effects_are
from .plots import IMPOSSIBLE, counts
from .settings import EFFECTS, PlanSettings

_ROWS = {
    "relevant": ("Relevant", "Half as many relevant inputs", "Twice as many relevant inputs"),
    "signal": ("AUC or R²", "AUC 0.05 higher, or R² 0.1 higher", "AUC 0.05 lower, or R² 0.1 lower"),
    "effects": ("Effects", "The next more even effects", "The next less even effects"),
    "correlation": ("Correlation", "Correlation 0.3 lower", "Correlation 0.3 higher"),
    "together": ("In one group", "Half as many relevant in one group", "Twice as many relevant in one group"),
    "cases": ("Cases", "The rarer class twice as common", "The rarer class half as common"),
    "flips": ("Flipped", "5% fewer of the labels flipped", "5% more of the labels flipped"),
}
"""Each assumption's label, and its two changes in words. A change stops at the end of its setting's range."""
_WAYS = {"better": -1, "worse": 1}


def _changes(design: Design, way: int) -> dict[str, float | str]:
    """The new value of each row's setting, before it is held to its range."""
    rarer = min(min(design.plan_cases, 100 - design.plan_cases) / 2.0**way, 50)
    return {
        "relevant": math.ceil(design.plan_relevant * 2.0**way),
        "auc": design.plan_auc - 0.05 * way,
        "r2": design.plan_r2 - 0.1 * way,
        "effects": EFFECTS[min(max(EFFECTS.index(design.plan_effects) + way, 0), len(EFFECTS) - 1)],
        "correlation": design.plan_correlation + 0.3 * way,
        "together": math.ceil(design.plan_together * 2.0**way),
        "cases": rarer if design.plan_cases <= 50 else 100 - rarer,
        "flips": design.plan_flips + 5 * way,
    }


def _others(design: Design) -> Iterator[tuple[str, int, str, float]]:
    """For each change that acts: its layer, its height, its value in words, and the samples then needed."""
    if not (design.plan_correlation or design.plan_pilot):
        # The groups' controls are hidden, so a correlation is tried in the usual groups.
        design = replace(design, plan_group=min(PlanSettings.plan_group, design.plan_inputs), plan_together=1)
    for way, sign in _WAYS.items():
        for name, value in _changes(design, sign).items():
            setting, row = PlanSettings.param[f"plan_{name}"], "signal" if name in ("auc", "r2") else name
            held = value if isinstance(value, str) else round(min(max(value, setting.stops[0]), setting.stops[-1]), 10)
            changed = Design.of(vars(design) | {f"plan_{name}": held})
            if not changed.objection() and changed.keywords() != design.keywords():
                other = plans.plan_of(changed.study())
                said = effects_are(held) if isinstance(held, str) else given(held) + setting.symbol.strip("()")
                yield f"{row}_{way}", -list(_ROWS).index(row), said, other.samples if other else math.inf


def drivers(design: Design) -> Frame:
    if design.objection():
        return IMPOSSIBLE
    if not (plan := plans.plan_of(design.study())):
        return replace(IMPOSSIBLE, y_range=(1, 2), note="The targets are out of reach, so there is no need to compare.")
    found, base = list(_others(design)), plan.samples
    reach = 1.15 * max([1.8, *(max(need / base, base / need) for *_, need in found if need < math.inf)])
    heights = (-6.6 if design.is_binary else -4.6), 0.6
    layers = {name: xy(need, row) for name, row, _, need in found if need < math.inf}
    for side, is_more in (("fewer", False), ("more", True)):
        own = [(row, said, need) for _, row, said, need in found if (need >= base) == is_more]
        layers[side] = pieces(xy([base, min(need, base * reach)], row) for row, _, need in own)
        labels: dict[int, list[str]] = {}
        for row, said, need in own:
            labels.setdefault(row, []).append(f"{said} → {f'{need:,}' if need < math.inf else 'too many'}")
        edge = base * reach ** (0.03 if is_more else -0.03)
        layers[f"{side}_words"] = words(*((edge, row, "; ".join(texts)) for row, texts in labels.items()))
    return Frame(layers | {"plan": xy(base, heights)}, (base / reach, base * reach), heights)


DRIVERS = Plot(
    "plan-drivers",
    "What if your guesses are off?",
    counts("samples needed"),
    Axis("", ticks=tuple((-row, label) for row, (label, *_) in enumerate(_ROWS.values()))),
    (
        Layer("fewer", "line", "second", "Fewer samples", width=15, opacity=0.3, schematic=True),
        Layer("more", "line", "L0", "More samples", width=15, opacity=0.3, schematic=True),
        Layer("plan", "line", "ink", "Your plan", width=1),
        *(
            Layer(f"{name}_{way}", "points", "ink", width=5, opacity=0, unlisted_data=True, meaning=row[index])
            for (name, row), (index, way) in product(_ROWS.items(), enumerate(_WAYS, 1))
        ),
        Layer("fewer_words", "text", "ink", align="right"),
        Layer("more_words", "text", "ink", align="left"),
    ),
    drivers,
    slow=True,
    explanation="Each bar changes one assumption and leaves the others. It is labelled with the new value, and the "
    "samples that would then be needed. The longest bars are the guesses most worth checking in a pilot study.",
)
