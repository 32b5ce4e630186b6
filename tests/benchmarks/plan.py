"""Cold plans beside the fsolve baseline of the solver benchmark.

Run with `python -m tests.benchmarks.plan`.
"""

import numpy as np

import sparsity_core as sc
from tests.benchmarks.solver import baseline, milliseconds, unseen

ROUNDS = 5
GENES = {"inputs": 20_000, "relevant": 50}
CASES, TRAIT, GROUPS = (
    {"auc": 0.85, "cases": 0.2},
    {"outcome": "continuous", "r2": 0.5},
    {"correlation": 0.5, "group": 20},
)
STUDIES = {
    "5% flipped": {"flips": 0.05},
    "5% flipped, Gaussian effects": {"flips": 0.05, "teacher": "gaussian"},
    "AUC 0.85, 20% cases, power 80%": CASES | {"power": 0.8},
    "R² 0.5": TRAIT,
    "AUC 0.85, 20% cases, 0.5 in groups of 20": CASES | GROUPS,
    "The same with a power of 80%": CASES | GROUPS | {"power": 0.8},
    "R² 0.5, 0.5 in groups of 20": TRAIT | GROUPS,
    "R² 0.5, 0.8 in groups of 50": TRAIT | {"correlation": 0.8, "group": 50},
}


def cold_plan(study):
    """A noise that was never seen makes every cache miss."""
    noise = next(name for name in ("flips", "auc", "r2") if name in study)
    return sc.plan(**GENES | study | {noise: unseen(study[noise])})


def main():
    print("| Study | Samples | ms | Of the baseline |\n| --- | --- | --- | --- |")
    for name, study in STUDIES.items():
        times = [[milliseconds(cold_plan, study), milliseconds(baseline)] for _ in range(ROUNDS)]
        plan, slow = np.median(times, axis=0)
        print(f"| {name} | {cold_plan(study).samples:,} | {plan:,.0f} | {plan / slow:.2f} |", flush=True)


if __name__ == "__main__":
    main()
