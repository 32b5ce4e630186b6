"""The program for "Copy as Python"."""

from collections.abc import Mapping
from itertools import groupby

from sparsity_lab.tabs.shared.snippets import HEADER, call

from .run import Series
from .setup import Setup

_REPORT = """

def report(method, alphas, instances):
    runs = {run}
    for alpha, status, errors, n_eff in zip(runs.alpha, runs.status, runs.generalization_error, runs.n_eff):
        solved = status == "solved"
        if solved.any():
            print(method, alpha, solved.sum(), errors[solved].mean(), n_eff[solved].mean())


print("method alpha solved generalization_error n_eff")
"""


def program(setup: Setup, methods: tuple[str, ...], series: Mapping[str, Series]) -> str:
    """It prints the points in view, or if there are none, those that Run would give."""
    setup.check(methods)
    counts = {key: {alpha: len(row) for alpha, row in rows.records.items()} for key, rows in series.items()}
    counts = counts or {key: dict.fromkeys(setup.alphas(methods), setup.instances) for key in methods}
    shared = {name: value for name, value in setup.keywords.items() if name != "instances"}
    run = call("sc.experiments.run", "method", "alphas", "instances=instances", **shared)
    lines = [HEADER.rstrip() + "\n" + _REPORT.format(run=run)]
    for method, row in counts.items():
        for count, points in groupby(row.items(), key=lambda point: point[1]):
            if count:
                lines.append(f'report("{method}", {[alpha for alpha, _ in points]}, instances={count})\n')
    return "".join(lines)
