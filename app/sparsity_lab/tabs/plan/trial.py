"""One press of “Check by simulation”."""

from collections.abc import Callable
from functools import partial
from typing import Any

from markupsafe import Markup

from sparsity_core import Plan, plan
from sparsity_core.experiments import Check, StudyResult, study_calls
from sparsity_lab.tabs.shared.batch import CANCELLED, FAILED, RUNNING, Batch
from sparsity_lab.tabs.shared.progress import progress_bar

from .phrases import verdict

STUDIES = 50
_WAITING = "Simulating the study at its real size…"


def _simulated(keywords: dict[str, Any], index: int) -> tuple[Plan, StudyResult] | str:
    """One study, or why there is none. The worker makes the plan too, and caches it: that would hold up the server."""
    try:
        found = plan(**keywords)
        study = study_calls(found, STUDIES, 0)[index]
    except ValueError as error:
        return str(error)
    return found, study()


class Trial:
    """It starts when made. `keywords` are those of `plan`."""

    def __init__(self, keywords: dict[str, Any], changed: Callable[[], None]) -> None:
        self.keywords = keywords
        studies = (partial(_simulated, keywords, index) for index in range(STUDIES))
        self._batch = Batch(studies, changed)

    def cancel(self) -> None:
        self._batch.cancel()

    @property
    def is_running(self) -> bool:
        return self._batch.status == RUNNING

    @property
    def progress(self) -> Markup:
        return progress_bar(len(self._batch.results), STUDIES, "Studies simulated") if self.is_running else Markup()

    @property
    def report(self) -> str:
        status, results = self._batch.status, self._batch.results.copy()
        studies = [result for result in results if not isinstance(result, str)]
        if results and not studies:
            return f"This cannot be checked: {results[0]}."
        start = {
            RUNNING: "So far, " if studies else _WAITING,
            CANCELLED: "Cancelled. ",
            FAILED: f"The check stopped: {self._batch.failure}. ",
        }.get(status, "")
        return start + (verdict(Check.of(studies[0][0], (study for _, study in studies))) if studies else "")
