"""Two maps that share a card: where recovery is exact, and which penalty predicts best."""

from dataclasses import replace

import numpy as np

from sparsity_core.lasso import MANY_SAMPLES, R2, margins, rivals, samples_for_recovery, winners_map
from sparsity_lab.drawing.declaration import Axis, Columns, Frame, Layer, Plot, words, xy
from sparsity_lab.tabs.shared.bands import between
from sparsity_lab.tabs.shared.layers import CURRENT, log_axis

from .plots import LINES
from .problem import Regression, reach_of

_RIVALS = [line for line in LINES if line.name != "Elastic net"]
_BANDS = {
    Layer(
        f"{rival.name} {size}",
        "fill",
        rival.color,
        f"{rival.name} by {size}" if low < 0.1 else size,
        opacity=opacity,
        meaning=f"{rival.name} by {size}",
    ): (place, low, high)
    for place, rival in enumerate(_RIVALS)
    for size, low, high, opacity in (("1–10%", 0.01, 0.1, 0.2), ("10–50%", 0.1, 0.5, 0.5), ("over 50%", 0.5, 1, 0.9))
}
"""Each band, with its method's place in `margins` and its range of them."""


def draw_recovery(many_samples: int, many_features: int, many_relevant: int) -> Frame:
    relevant, y_range = min(many_relevant, many_features), (5, 3 * max(MANY_SAMPLES.high, many_features))
    needed = int(np.ceil(samples_for_recovery(many_features, np.array([relevant])).round(6)).item())
    counts = np.geomspace(1, many_features, 80)
    line = samples_for_recovery(many_features, counts)
    layers = {
        "exact": xy([*counts, many_features, 1], [*line, y_range[1], y_range[1]]),
        "impossible": xy([1, many_features, many_features], [1, many_features, 1]),
        "Donoho–Tanner": xy(counts, line),
        "gap": xy(relevant, [needed, many_samples]),
        "current": xy(relevant, many_samples),
        "exact label": words((1, y_range[1] / 2.2, "  Exact recovery")),
        "impossible label": words((many_features, 9, "Fewer samples than relevant  ")),
    }
    return Frame(layers, (1, many_features), y_range, caption=f"from **{needed:,}** samples")


def draw_winner(regression: Regression, many_map: str) -> Frame:
    """It names `many_map` so that a download records it: without it, those settings would open on the other map."""
    problem = replace(regression, many_correlation=0).problem
    found = margins(np.array([rival.best.error for rival in rivals(problem)]))
    caption = f"here **{_RIVALS[found.argmax()].name}, by {found.max():.0%}**" if found.max() >= 0.01 else "here a tie"
    layers = {"current": xy(problem.samples, problem.r2)}
    return Frame(layers, (MANY_SAMPLES.low, MANY_SAMPLES.high), (R2.low, R2.high), caption=caption)


def winning_bands(many_features: int, many_relevant: int, many_mix: float) -> dict[str, Columns]:
    samples, r2, found = winners_map(many_features, min(many_relevant, many_features), reach_of(many_mix))
    return {band.name: between(samples, r2, found[place], low, high) for band, (place, low, high) in _BANDS.items()}


RECOVERY = Plot(
    "lasso-many-recovery",
    "Without noise, is it exact?",
    log_axis("relevant features"),
    log_axis("samples"),
    (
        Layer("exact", "fill", "L1", opacity=0.13),
        Layer("impossible", "fill", "irrelevant", opacity=0.22),
        Layer("exact label", "text", "L1", align="left"),
        Layer("impossible label", "text", "soft", align="right"),
        Layer("Donoho–Tanner", "line", "L1", "Donoho–Tanner line", width=3.5),
        Layer("gap", "line", "ink", width=1.5, dash=(1, 3), moves=True),
        replace(CURRENT, label="These settings", meaning=""),
    ),
    draw_recovery,
    explanation="For independent features, no noise and the pure Lasso, as λ goes to 0. Above the line it finds every "
    "weight exactly: any false weights shrink to nothing along with λ. "
    "In the grey corner even least squares on the relevant features alone would fail.",
)
WINNERS = Plot(
    "lasso-many-winners",
    "Which predicts best?",
    log_axis("samples"),
    Axis("explained R²"),
    (*_BANDS, CURRENT),
    draw_winner,
    slow=True,
    backdrop=winning_bands,
    explanation="Ridge, the Lasso and MCP, each at its best λ, on independent features. The shade says how far the "
    "winner's error lies below the runner-up's; where there is none, they tie within 1%. "
    "MCP has the chosen shape, or else its usual reach of 3.",
)
