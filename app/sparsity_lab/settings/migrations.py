"""What users stored with an earlier release, as this one would write it: links, lessons, pins and tables of runs.

The rest of the app knows only today's keys and columns. `tests/release` holds what each release wrote.
"""

from collections.abc import Callable

Texts = dict[str, str]

_LINK_CHANGES: tuple[Callable[[Texts], Texts], ...] = ()
"""Oldest first. A link does not say which release wrote it, so each must leave today's links as they are."""

UNSTATED_IN_RUNS = {
    "outcome": "binary",
    "flips": 0.0,
    "cases": 0.5,
    "correlation": 0.0,
    "group": 1,
    "l1_ratio": 1.0,
    "penalty": float("nan"),
}
"""What a table of runs was made with, if it is older than the column."""


def of_link(texts: Texts) -> Texts:
    """The settings of a whole link, or of a lesson's step, with the keys in lower case."""
    for change in _LINK_CHANGES:
        texts = change(texts)
    return texts


def of_pin(parts: list[str]) -> list[str]:
    """A pin of eight parts was made with the best λ, in the paper's theory."""
    return [*parts, "best", "0"] if len(parts) == 8 else parts
