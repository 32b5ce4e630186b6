"""What the Plan tab's plots share."""

import math

import numpy as np
from scipy.interpolate import PchipInterpolator

from sparsity_core.analysis import plans
from sparsity_core.numerics import Array
from sparsity_lab.drawing.declaration import Axis, Frame, Layer, Span

IMPOSSIBLE = Frame({}, (10, 1000), (0.1, 100), note="These settings do not fit together.")
NEEDED = Layer("needed", "points", "ink", "Needed", width=10, marker="diamond")
AT_HAND = Layer("at_hand", "line", "ink", "At hand", width=1, meaning="Samples at hand")
ALONE = Layer("alone", "line", "none", "One at a time", width=2, dash=(6, 4), meaning="Tests of one input at a time")
_SOLVED, _DRAWN = 13, 300


def _short(count: float) -> str:
    if count >= 1e6:
        return f"{count / 1e6:g}M"
    return f"{count / 1e3:g}k" if count >= 1e4 else f"{count:,g}"


def counts(label: str, steps: tuple[int, ...] = (1, 3)) -> Axis:
    """A log axis, with a tick at these multiples of each power of ten."""
    ticks = [step * 10.0**power for power in range(-2, 9) for step in steps]
    return Axis(label, log=True, ticks=tuple((tick, _short(tick)) for tick in ticks))


def half_decades(low: float, high: float) -> Span:
    """A range that ends at powers of √10, so that it holds still while a slider moves."""
    return 10 ** (math.floor(2 * math.log10(low)) / 2), 10 ** (math.ceil(2 * math.log10(high)) / 2)


def along_samples(study: plans.Study, at_hand: int) -> tuple[Array, Array, Array]:
    """Samples across a range that holds those at hand and those needed, and the signals there: joint, and alone."""
    plan = plans.plan_of(study)
    needs = [plan.samples, plan.samples_one_at_a_time] if plan else [study.most_samples]
    marked = np.clip([at_hand, *needs], study.fewest_samples, study.most_samples)
    low, high = half_decades(marked.min() / 1.5, 1.4 * marked.max())
    ends = max(low, study.fewest_samples), min(high, study.most_samples)
    # The signal is smooth in the logarithms, except for a leap near the need if there is next to no noise.
    near_need = np.clip(needs[0] * np.geomspace(0.8, 1.25, 7), *ends)
    solved = np.unique(np.concatenate([np.geomspace(*ends, _SOLVED), near_need, marked]).round())
    signal = PchipInterpolator(np.log(solved), np.log(plans.signals_at(study, solved)))
    samples = np.unique([*np.geomspace(*ends, _DRAWN), *solved])
    return samples, np.exp(signal(np.log(samples))), np.sqrt(samples * plans.information_alone(study))[:, None]
