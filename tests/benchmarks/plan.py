"""Cold plans, and the whole Plan tab, beside the fsolve baseline of the solver benchmark.

Run with `python -m tests.benchmarks.plan`.
"""

import numpy as np

from sparsity_core import Pilot, plan
from sparsity_lab.settings.functions import call_with
from sparsity_lab.settings.kinds import values_of
from sparsity_lab.tabs.plan.design import Design
from sparsity_lab.tabs.plan.tab import Plan
from sparsity_lab.tabs.registry import Settings
from tests.benchmarks.solver import baseline, milliseconds, unseen

ROUNDS = 3
PILOT = Pilot(80, 20_000, tuple(np.linspace(0.2, 0.96, 20).round(2).tolist()))
STUDIES = {
    "AUC 0.85, 20% cases, 0.5 in groups of 20": {},
    "The same, independent": {"correlation": 0},
    "The same, AUC 0.99 and 5% flipped": {"auc": 0.99, "flips": 5},
    "The same, Laplace effects, 30% recall": {"effects": "laplace", "recall": 30},
    "A pilot, Laplace effects, 30% recall": {"pilot": PILOT, "effects": "laplace", "recall": 30},
    "R² 0.5, 0.8 in groups of 200": {"outcome": "continuous", "correlation": 0.8, "group": 200},
}


def cold(changes):
    """A strength that was never seen makes every cache miss."""
    values = values_of(Settings()) | {f"plan_{name}": value for name, value in changes.items()}
    return values | {name: unseen(values[name]) for name in ("plan_auc", "plan_r2")}


def planned(values):
    return plan(**Design.of(values).keywords())


def whole_tab(values):
    view = Plan.views[""]
    return [call_with(texts.write, values) for texts in view.texts], [plot.frame(values) for plot in view.plots]


def main():
    print("| Study | Samples | A plan, ms | In baselines | The tab, in baselines |\n" + "| --- " * 5 + "|")
    for name, changes in STUDIES.items():
        times = [
            [milliseconds(baseline), milliseconds(planned, cold(changes)), milliseconds(whole_tab, cold(changes))]
            for _ in range(ROUNDS)
        ]
        slow, one, tab = np.median(times, axis=0)
        samples = planned(cold(changes)).samples
        print(f"| {name} | {samples:,} | {one:,.0f} | {one / slow:.2f} | {tab / slow:.1f} |", flush=True)


if __name__ == "__main__":
    main()
