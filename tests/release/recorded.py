"""What the releases gave, by commit. The files in `data` are a promise to their users: add to them, never edit."""

import json
from functools import cache
from pathlib import Path

import pytest

DATA = Path(__file__).parent / "data"
FIRST, SECOND = "424d62d", "8220cde"


@cache
def recorded(release, name):
    return json.loads((DATA / release / f"{name}.json").read_text(encoding="utf-8"))


def cases(first, second):
    """Each case with the release that answered it."""
    return [(FIRST, case) for case in first] + [(SECOND, case) for case in second]


def tolerance(case):
    """That of the reference tables, except for a logistic fit, which the docs promise to 0.1%."""
    is_fit = "logistic" in case.lower() and ("experiments.run" in case or case.startswith("simulate"))
    return 1e-3 if is_fit else 1e-6


def close_to(expected, rel=1e-6):
    """`expected`, with a tolerance on every number in it."""
    if isinstance(expected, dict):
        return {key: close_to(part, rel) for key, part in expected.items()}
    if isinstance(expected, list):
        return [close_to(part, rel) for part in expected]
    return pytest.approx(expected, rel=rel, abs=1e-9) if isinstance(expected, float) else expected
