"""What users stored with an earlier release, as this one would write it: links, lessons, pins and tables of runs.

The rest of the app knows only today's keys and columns. `tests/release` holds what each release wrote.
"""

from collections.abc import Callable

from sparsity_core.analysis import plans
from sparsity_core.model import Range

from .numbers import read_number

Texts = dict[str, str]

PLAN_MARK = "plan_together"
"""Today's links state this key along with any other of Plan's, and no older link does."""
_PLAN_UNSTATED = {
    "plan_samples": "200",
    "plan_cases": "50",
    "plan_flips": "5",
    "plan_correlation": "0",
    "plan_power": "typical",
    PLAN_MARK: "1",
}
_LEAST_AUC = 0.501


def _plan_before_tests(texts: Texts) -> Texts:
    """Up to 0.2, Plan's defaults were a best case, and its AUC followed from borderline errors unless it was given."""
    if PLAN_MARK in texts or not any(key.startswith("plan_") for key in texts):
        return texts
    texts = _PLAN_UNSTATED | texts
    typed = texts.pop("plan_borderline", "0")
    if texts.get("plan_auc", "implied").strip().lower() != "implied":
        return texts
    try:
        wrong, cases = (read_number("", text.strip().removesuffix("%")) / 100 for text in (typed, texts["plan_cases"]))
        auc = plans.auc_with_borderline(Range("", 0, 0.45).number(wrong), Range("", 0.01, 0.99).number(cases))
    except ValueError:  # The visitor is told that it was not applied.
        return texts | {"plan_auc": "1", "plan_borderline": typed}
    return texts | {"plan_auc": f"{max(auc, _LEAST_AUC):.6g}"}


_LINK_CHANGES: tuple[Callable[[Texts], Texts], ...] = (_plan_before_tests,)
"""Oldest first. A link does not say which release wrote it, so each must leave today's links as they are."""

UNSTATED_IN_RUNS = {
    "outcome": "binary",
    "flips": 0.0,
    "cases": 0.5,
    "correlation": 0.0,
    "group": 1,
    "l1_ratio": 1.0,
    "penalty": float("nan"),
    "reach": float("nan"),
}
"""What a table of runs was made with, if it is older than the column."""


def of_link(texts: Texts) -> Texts:
    """The settings of a whole link, with the keys in lower case."""
    for change in _LINK_CHANGES:
        texts = change(texts)
    return texts


def of_step(texts: Texts) -> Texts:
    """A link to the bare Plan tab opens today's example, but a lesson's words are about what its author saw."""
    return of_link({"plan_inputs": "20000"} | texts if texts.get("tab", "").lower() == "plan" else texts)


def of_pin(parts: list[str]) -> list[str]:
    """A pin of eight parts was made with the best λ, in the paper's theory."""
    return [*parts, "best", "0"] if len(parts) == 8 else parts
