"""What the Plan tab's plots share."""

import math
from collections.abc import Callable

import numpy as np

from sparsity_core.analysis import plans
from sparsity_core.numerics import Array
from sparsity_lab.background import checkpoint
from sparsity_lab.drawing.declaration import Axis, Frame, Layer, Span

IMPOSSIBLE = Frame({}, (10, 1000), (0.1, 100), note="These settings do not fit together.")
NEEDED = Layer("needed", "points", "ink", "Needed", width=10, marker="diamond")
AT_HAND = Layer("at_hand", "line", "ink", "At hand", width=1, meaning="Samples at hand")
_REFINEMENTS = 8
_FEWEST_SHOWN = 3
"""Just below the least that any plan needs."""


def _short(count: float) -> str:
    if count >= 1e6:
        return f"{count / 1e6:g}M"
    return f"{count / 1e3:g}k" if count >= 1e4 else f"{count:,g}"


def counts(label: str, steps: tuple[int, ...] = (1,)) -> Axis:
    """A log axis, with a tick at these multiples of each power of ten."""
    ticks = [step * 10.0**power for power in range(-2, 9) for step in steps]
    return Axis(label, log=True, ticks=tuple((tick, _short(tick)) for tick in ticks))


def whole_decades(low: float, high: float) -> Span:
    """A range that ends at powers of ten, so that it holds still while a slider moves."""
    return 10.0 ** math.floor(math.log10(low)), 10.0 ** math.ceil(math.log10(high))


def samples_in_view(at_hand: int, *studies: plans.Study) -> Span:
    """A range with the samples at hand and each study's need."""
    needs = [fit.samples if (fit := plans.sufficient_fit(study)) else study.most_samples for study in studies]
    low, high = whole_decades(min(at_hand, *needs) / 1.5, 1.4 * max(at_hand, *needs))
    return max(low, _FEWEST_SHOWN), min(high, studies[0].most_samples)


def traced(study: plans.Study, span: Span, share: Callable[[plans.Fit], float]) -> tuple[Array, Array, list[plans.Fit]]:
    """Samples across the span, denser where the `share` changes quickly, with that share and the fit at each."""
    # A fit with correlated inputs takes far longer.
    start, step = (7, 0.07) if study.correlation else (33, 0.025)
    plan = plans.plan_of(study)
    wanted = np.unique([*np.geomspace(*span, start), *([plan.samples] if plan and plan.samples < span[1] else [])])
    found: dict[float, tuple[float, plans.Fit]] = {}
    for _ in range(_REFINEMENTS):
        checkpoint()
        found |= {at: (share(fit), fit) for at, fit in zip(wanted, plans.fits_at(study, wanted), strict=True)}
        samples = np.array(sorted(found))
        shares = np.array([found[at][0] for at in samples])
        # The arcsine stretches the ends, where a share bends as it levels off.
        steep = abs(np.diff(np.arcsin(np.sqrt(shares.clip(0, 1))))) > step * math.pi / 2
        wanted = np.sqrt(samples[:-1] * samples[1:])[steep]
        if not wanted.size:
            break
    return samples, shares, [found[at][1] for at in samples]
