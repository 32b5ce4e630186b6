"""The chance of success that plans promise, beside the share of simulated studies that succeed.

Run as `python -m tests.benchmarks.promises`. It prints each row as it is ready.
"""

import time

from scipy.stats import binomtest

import sparsity_core as sc

STUDIES = 200
SMALL, TRAIT = {"inputs": 2000, "relevant": 20}, {"outcome": "continuous", "r2": 0.5}
PLANS = [
    {**SMALL, **TRAIT},
    {**SMALL, **TRAIT, "power": 0.8},
    {**SMALL, "flips": 0.05},
    {**SMALL, "auc": 0.9, "cases": 0.2, "power": 0.8},
    {**SMALL, "auc": 0.8, "cases": 0.05, "precision": 0.8, "recall": 0.5, "power": 0.9},
    {**SMALL, **TRAIT, "teacher": "gaussian", "recall": 0.5, "power": 0.8},
    {"inputs": 500, "relevant": 5, "auc": 0.85, "power": 0.8},
    {"inputs": 1000, "relevant": 100, "outcome": "continuous", "r2": 0.8, "power": 0.8},
    {"inputs": 5000, "relevant": 10, "outcome": "continuous", "r2": 0.2, "recall": 0.9, "power": 0.95},
    {**SMALL, **TRAIT, "correlation": 0.5, "group": 10, "power": 0.8},
    {**SMALL, **TRAIT, "correlation": 0.8, "group": 50, "l1_ratio": 0.5, "power": 0.8},
    {**SMALL, "auc": 0.85, "cases": 0.3, "correlation": 0.6, "group": 200, "power": 0.8},
    {"inputs": 20000, "relevant": 50, "flips": 0.05},
    {"inputs": 20000, "relevant": 50, "auc": 0.85, "cases": 0.2, "correlation": 0.5, "group": 20},
]


def row(arguments):
    plan, start = sc.plan(**arguments), time.process_time()
    check = sc.experiments.check(plan, STUDIES)
    seconds, (low, high) = (time.process_time() - start) / STUDIES, check.interval
    study = ", ".join(f"{name} {value}" for name, value in arguments.items())
    p = binomtest(check.successes, STUDIES, plan.chance).pvalue
    met = f"{check.met:.3f} ({low:.2f} to {high:.2f})"
    return f"| {study} | {plan.samples:,} | {plan.chance:.3f} | {met} | {p:.2g} | {seconds:.2f} |"


def main():
    print("| Study | Samples | Promised | Met (95% interval) | p | CPU s a study |")
    for arguments in PLANS:
        print(row(arguments), flush=True)


if __name__ == "__main__":
    main()
