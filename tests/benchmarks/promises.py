"""The chance of success that plans promise, beside the share of simulated studies that succeed.

Run as `python -m tests.benchmarks.promises`. It prints each row as it is ready. Numbers of rows may follow.
"""

import sys
import time

from scipy.stats import binomtest

import sparsity_core as sc

STUDIES = 200
SMALL, TRAIT, APART = {"inputs": 1000, "relevant": 10}, {"outcome": "continuous", "r2": 0.5}, {"correlation": 0}
PLANS = [
    {**SMALL, **TRAIT, **APART},
    {**SMALL, **TRAIT, **APART, "r2": 0.9, "precision": 0.95, "power": 0.9},
    {"inputs": 300, "relevant": 10, **TRAIT, **APART, "teacher": "gaussian", "recall": 0.5},
    {"inputs": 300, "relevant": 5, **APART, "auc": 0.95, "cases": 0.1, "flips": 0.05},
    {"inputs": 200, "relevant": 2, "auc": 1, "cases": 0.01, **APART},
    {**SMALL, **TRAIT, "correlation": 0.5, "group": 10},
    {"inputs": 500, "relevant": 12, **TRAIT, "correlation": 0.5, "group": 10, "together": 3},
    {"inputs": 300, "relevant": 5, "auc": 0.9, "cases": 0.3, "correlation": 0.5, "group": 10},
    {"inputs": 500, "relevant": 10, **TRAIT, "pilot": "80x500:30x5-60x10-100x5"},
    {"inputs": 500, "relevant": 10, **TRAIT, "pilot": "80x500:30x5-60x10-100x5", "together": 2},
]


def row(arguments):
    plan, start = sc.plan(**arguments), time.process_time()
    check = sc.experiments.check(plan, STUDIES)
    seconds, (low, high) = (time.process_time() - start) / STUDIES, check.interval
    study = ", ".join(f"{name} {value}" for name, value in arguments.items())
    p = binomtest(check.successes, STUDIES, plan.chance).pvalue
    met = f"{check.met:.3f} ({low:.2f} to {high:.2f})"
    return f"| {study} | {plan.samples:,} | {plan.chance:.3f} | {met} | {check.fdr:.3f} | {p:.2g} | {seconds:.2f} |"


def main():
    print("| Study | Samples | Promised | Met (95% interval) | FDR | p | CPU s a study |")
    for arguments in [PLANS[int(index)] for index in sys.argv[1:]] or PLANS:
        print(row(arguments), flush=True)


if __name__ == "__main__":
    main()
