"""What drives the need: the plan again, with one assumption at a time somewhat better or worse."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from sparsity_core.analysis import plans
from sparsity_lab.drawing.declaration import Axis, Frame, Layer, Plot, pieces, words, xy
from sparsity_lab.wording import given

from .axes import IMPOSSIBLE, counts
from .design import Design
from .phrases import effects_are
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


def _moved(name: str, value: float) -> float:
    stops = PlanSettings.param[name].stops
    return float(round(min(max(value, stops[0]), stops[-1]), 10))


def _changes(design: Design, way: int) -> Iterator[tuple[str, str, Design]]:
    """For each assumption: its row, its new value in words, and the design with that value."""
    relevant = min(math.ceil(design.plan_relevant * 2.0**way), design.plan_inputs)
    yield "relevant", f"{relevant:,}", replace(design, plan_relevant=relevant)
    effects = EFFECTS[min(max(EFFECTS.index(design.plan_effects) + way, 0), len(EFFECTS) - 1)]
    yield "effects", effects_are(effects), replace(design, plan_effects=effects)
    correlation = _moved("plan_correlation", design.plan_correlation + 0.3 * way)
    yield "correlation", given(correlation), replace(design, plan_correlation=correlation)
    together = int(_moved("plan_together", math.ceil(design.plan_together * 2.0**way)))
    yield "together", f"{together:,}", replace(design, plan_together=together)
    if not design.is_binary:
        r2 = _moved("plan_r2", design.plan_r2 - 0.1 * way)
        yield "signal", given(r2), replace(design, plan_r2=r2)
        return
    auc = _moved("plan_auc", design.plan_auc - 0.05 * way)
    yield "signal", given(auc), replace(design, plan_auc=auc)
    rarer = _moved("plan_cases", min(min(design.plan_cases, 100 - design.plan_cases) / 2.0**way, 50))
    cases = rarer if design.plan_cases <= 50 else 100 - rarer
    yield "cases", f"{given(cases)}%", replace(design, plan_cases=cases)
    flips = _moved("plan_flips", design.plan_flips + 5 * way)
    yield "flips", f"{given(flips)}%", replace(design, plan_flips=flips)


def drivers(design: Design) -> Frame:
    if design.objection():
        return IMPOSSIBLE
    if not (plan := plans.plan_of(design.study())):
        return replace(IMPOSSIBLE, y_range=(1, 2), note="The targets are out of reach, so there is no need to compare.")
    found = []
    for way, sign in _WAYS.items():
        for name, said, changed in _changes(design, sign):
            if not changed.objection() and changed.keywords() != design.keywords():
                other = plans.plan_of(changed.study())
                found.append((f"{name}_{way}", -list(_ROWS).index(name), said, other.samples if other else math.inf))
    base = plan.samples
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
