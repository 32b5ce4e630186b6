"""Time and memory of one instance, beside a plain `linprog` on the full convex program.

Run as `python -m tests.benchmarks.experiments`. Everything runs on one thread, on the same instances.
"""

import time
import tracemalloc
from statistics import median

import numpy as np
from scipy.optimize import linprog

from sparsity_core.experiments import TRAINERS, run_task, schedule
from sparsity_core.experiments.threads import single_blas_thread

ALPHA = 1.5
PROBLEM = {"seed": 0, "sparsity": 0.05, "noise": 0.0, "teacher": "ternary", "patterns": "gaussian"}
INSTANCES_AT_SIZE = {200: 9, 800: 3, 2000: 1}
FULL_PROGRAM_SECONDS = 40


def full_program(rows, **options):
    """Minimise |J|₁ with J = J⁺ − J⁻, every margin ≥ 0 and a mean margin of 1."""
    split = np.hstack([rows, -rows])
    return linprog(
        np.ones(split.shape[1]),
        A_ub=-split,
        b_ub=np.zeros(len(rows)),
        A_eq=split.mean(axis=0)[None],
        b_eq=[1.0],
        options=options,
    )


def time_task(task):
    start = time.perf_counter()
    assert run_task(task).status == "solved"
    return time.perf_counter() - start


def time_full_program(instance):
    """The seconds taken, and whether it finished within its time limit."""
    start = time.perf_counter()
    _, X, y, _ = instance.draw(instance.streams()[0])
    result = full_program(X * y[:, None], time_limit=FULL_PROGRAM_SECONDS)
    assert result.status in (0, 1), result.message
    return time.perf_counter() - start, result.success


def memory_ratio(task):
    """The peak of Python's and NumPy's allocations over the bytes of the pattern matrix."""
    tracemalloc.start()
    run_task(task)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / (8 * task.instance.size * task.instance.examples)


def column(size, count):
    cells, seconds = {}, {}
    for method in (name for name in TRAINERS if name not in ("mcp", "scad")):  # See bent.py for those.
        tasks = schedule(method, [ALPHA], size=size, instances=count, **PROBLEM).tasks
        seconds[method] = median(map(time_task, tasks))
        cells[method] = f"{1000 * seconds[method]:,.0f} ({memory_ratio(tasks[0]):.1f})"
    times, finished = zip(*(time_full_program(task.instance) for task in tasks), strict=True)
    bound = "" if all(finished) else "> "
    cells["full linprog"] = f"{bound}{1000 * median(times):,.0f}"
    cells["full / convex"] = f"{bound}{median(times) / seconds['convex']:.1f}×"
    return cells


def main():
    with single_blas_thread():
        columns = {f"N = {size:,}": column(size, count) for size, count in INSTANCES_AT_SIZE.items()}
    print(f"α = {ALPHA}, sparsity 0.05, no noise. Median ms over {list(INSTANCES_AT_SIZE.values())} instances.")
    print("In brackets: peak memory over that of the pattern matrix, leaving out what HiGHS holds itself.")
    print(" " * 14 + "".join(f"{title:>16}" for title in columns))
    for name in next(iter(columns.values())):
        print(f"{name:<14}" + "".join(f"{cells[name]:>16}" for cells in columns.values()))


if __name__ == "__main__":
    main()
