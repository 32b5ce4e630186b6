import os
from pathlib import Path

import pytest

BROWSER_TESTS = Path(__file__).parent / "browser"

# The tests already fill the cores, so more threads for linear algebra would only wait for one another.
for library in ("OMP", "OPENBLAS"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if BROWSER_TESTS in item.path.parents:
            item.add_marker(pytest.mark.slow)
