"""What the releases gave, by commit. The files in `data` are a promise to their users: add to them, never edit."""

import json
from functools import cache
from pathlib import Path

import pytest

DATA = Path(__file__).parent / "data"
FIRST, SECOND = "424d62d", "8220cde"
CORRECTED_PICKS = {"sc.plan(inputs=1_000_000, relevant=1)": 1.0, "sc.plan(inputs=2, relevant=2)": 2.0}
"""The release picked fewer inputs than it had to find."""


@cache
def recorded(release, name):
    answers = json.loads((DATA / release / f"{name}.json").read_text(encoding="utf-8"))
    for call in CORRECTED_PICKS.keys() & answers.keys():
        answers[call]["returns"]["picks"] = CORRECTED_PICKS[call]
    return answers


def cases(first, second):
    """Each case with the release that answered it."""
    return [(FIRST, case) for case in first] + [(SECOND, case) for case in second]


def tolerance(case):
    """That of the reference tables, unless the release was less exact.

    Its docs promise a logistic fit to 0.1%. It interpolated a plan's α, so that 16/0.9 picks came out as 17.777808.
    """
    if case.startswith(("sc.plan(", "plan ")):
        return 5e-6
    is_fit = "logistic" in case.lower() and ("experiments.run" in case or case.startswith("simulate"))
    return 1e-3 if is_fit else 1e-6


def close_to(expected, rel=1e-6):
    """`expected`, with a tolerance on every number in it."""
    if isinstance(expected, dict):
        return {key: close_to(part, rel) for key, part in expected.items()}
    if isinstance(expected, list):
        return [close_to(part, rel) for part in expected]
    return pytest.approx(expected, rel=rel, abs=1e-9) if isinstance(expected, float) else expected
