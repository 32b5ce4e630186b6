"""Plan: how many samples does my study need?"""

from collections.abc import Callable, Mapping

from sparsity_core import Pilot
from sparsity_lab.tabs.shared.batch import RUNNING, progress_bar
from sparsity_lab.tabs.shared.tab import Tab, Texts, View

from . import sentences
from .design import STARTS, Design, start_of
from .drivers import DRIVERS
from .plots import CHANCE, GROWTH, PICKS, PRECISION
from .settings import PlanSettings
from .trial import STUDIES, Trial
from .upload import MOST_BYTES, Upload


class Plan(Tab):
    name = "plan"
    context = {"starts": STARTS, "studies": STUDIES, "most_bytes": MOST_BYTES}
    views = {
        "": View((CHANCE, DRIVERS, PICKS, PRECISION, GROWTH), (Texts(sentences.answer, slow=True),), sentences.snippet)
    }

    def __init__(self, settings: PlanSettings, refresh: Callable[[], None]) -> None:
        super().__init__(settings, refresh)
        self._trial: Trial | None = None
        self._upload = Upload(self._use_pilot)

    @classmethod
    def idle(cls, texts: Mapping[str, str]) -> set[str]:
        idle = {"plan_r2"} if texts["plan_outcome"] == "binary" else {"plan_auc", "plan_cases", "plan_flips"}
        if texts["plan_pilot"]:
            return idle | {"plan_correlation", "plan_group"}
        return idle | ({"plan_group", "plan_together"} if texts["plan_correlation"] == "0" else set())

    @property
    def _design(self) -> Design:
        return Design.of(self.settings.param.values())

    def texts(self) -> dict[str, str]:
        design, trial = self._design, self._trial
        texts = sentences.folded(design) | {"check": "", "progress": "", "upload": self._upload.report}
        if trial and trial.status == RUNNING:
            texts["check"] = "A check of other settings is still running."
            texts["progress"] = progress_bar(len(trial.results), STUDIES, "Studies simulated")
        return texts | ({"check": trial.report} if trial and trial.keywords == design.keywords() else {})

    def flags(self) -> dict[str, str]:
        design = self._design
        return {
            "plan_start": start_of(design),
            "dependence": "pilot" if design.plan_pilot else "groups" if design.plan_correlation else "none",
            "checking": "yes" if self._trial and self._trial.status == RUNNING else "",
        }

    def act(self, action: str) -> None:
        match action.split(" "):
            case ["check"]:
                self._cancel_check()
                self._trial = Trial(self._design.keywords(), self.refresh)
            case ["cancel"]:
                self._cancel_check()
            case ["upload", start, size, piece]:
                self._upload.receive(int(start), int(size), piece, self.settings.plan_inputs)
            case _:
                super().act(action)

    def _use_pilot(self, pilot: Pilot | None) -> None:
        self.settings.plan_pilot = pilot or self.settings.plan_pilot
        self.refresh()

    def _cancel_check(self) -> None:
        if self._trial:
            self._trial.cancel()

    def close(self) -> None:
        self._cancel_check()
        self._upload.cancel()
