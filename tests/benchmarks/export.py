"""The sizes of exported files, and the time to make them: `python -m tests.benchmarks.export`."""

import tempfile
import time
from pathlib import Path

from sparsity_lab.cli import main

EXPORTS = (
    "",
    "?norm=L1 --plot error --vary alpha",
    "?teacher=laplace&norm=convex --plot density --vary alpha",
    "?tab=lasso&part=geometry --plot lasso-constraint --vary radius,power",
)

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "file.html"
        for words in EXPORTS:
            start = time.perf_counter()
            assert main(["export", "-o", str(file), *words.split()]) == 0
            print(f"export {words}: {file.stat().st_size / 1e6:.2f} MB in {time.perf_counter() - start:.0f} s")
