"""One press of “Check by simulation”."""

from collections.abc import Callable
from functools import partial
from typing import Any

from sparsity_core import Plan, plan
from sparsity_core.experiments import Check, StudyResult, study_calls
from sparsity_lab.tabs.shared.batch import CANCELLED, FAILED, RUNNING, Batch

from .phrases import verdict

STUDIES = 50
_WAITING = "Simulating the study at its real size…"


def _simulated(keywords: dict[str, Any], index: int) -> tuple[Plan, StudyResult]:
    """The worker makes the plan too, and caches it: that would hold up the server."""
    found = plan(**keywords)
    return found, study_calls(found, STUDIES, 0)[index]()


class Trial(Batch[tuple[Plan, StudyResult]]):
    """`keywords` are those of `plan`."""

    def __init__(self, keywords: dict[str, Any], changed: Callable[[], None]) -> None:
        self.keywords = keywords
        super().__init__((partial(_simulated, keywords, index) for index in range(STUDIES)), changed)

    @property
    def report(self) -> str:
        status, studies = self.status, self.results.copy()
        start = {
            RUNNING: "So far, " if studies else _WAITING,
            CANCELLED: "Cancelled. ",
            FAILED: f"The check stopped: {self.failure}. ",
        }.get(status, "")
        return start + (verdict(Check.of(studies[0][0], (study for _, study in studies))) if studies else "")
