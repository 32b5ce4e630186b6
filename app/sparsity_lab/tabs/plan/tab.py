"""Plan: how many samples does my study need?"""

from collections.abc import Callable, Mapping

from sparsity_lab.tabs.shared.tab import Tab, Texts, View

from . import phrases, sentences
from .design import STARTS, Design, start_of
from .drivers import DRIVERS
from .lists import PICKS, PRECISION
from .need import CHANCE, GROWTH
from .settings import PlanSettings
from .trial import STUDIES, Trial

_UNSTATED = {
    "plan_outcome": "binary",
    "plan_auc": "implied",
    "plan_cases": "50",
    "plan_correlation": "0",
    "plan_power": "typical",
}
"""Format 1 of links and downloads has these values without saying so."""


class Plan(Tab):
    name = "plan"
    worth_preparing = True
    context = {"few": phrases.FEW_RELEVANT, "starts": STARTS, "studies": STUDIES}
    views = {"": View((CHANCE, DRIVERS, GROWTH, PRECISION, PICKS), (Texts(sentences.answer),), sentences.snippet)}

    def __init__(self, settings: PlanSettings, refresh: Callable[[], None]) -> None:
        super().__init__(settings, refresh)
        self._trial: Trial | None = None

    @classmethod
    def idle(cls, texts: Mapping[str, str]) -> set[str]:
        idle = {name for name in _UNSTATED if texts[name] == _UNSTATED[name]}
        if "plan_outcome" not in idle:
            idle |= {"plan_auc", "plan_cases", "plan_flips", "plan_borderline"}
        else:
            idle |= {"plan_r2"} if "plan_auc" in idle else {"plan_r2", "plan_borderline"}
        return idle | ({"plan_group"} if "plan_correlation" in idle else set())

    @property
    def _design(self) -> Design:
        return Design.of(self.settings.param.values())

    def texts(self) -> dict[str, str]:
        design, trial = self._design, self._trial
        texts = sentences.folded(design) | {"check": "", "progress": ""}
        if trial and trial.keywords == design.keywords():
            return texts | {"check": trial.report, "progress": trial.progress}
        if trial and trial.is_running:
            return texts | {"check": "A check of other settings is still running.", "progress": trial.progress}
        return texts

    def flags(self) -> dict[str, str]:
        design = self._design
        return {
            "plan_start": start_of(design),
            "auc_given": "yes" if design.plan_auc else "",
            "checking": "yes" if self._trial and self._trial.is_running else "",
        }

    def act(self, action: str) -> None:
        match action:
            case "check":
                self.close()
                self._trial = Trial(self._design.keywords(), self._redraw_if_in_view)
            case "cancel":
                self.close()
            case _:
                super().act(action)

    def _redraw_if_in_view(self) -> None:
        if self.settings.tab == self.name:
            self.refresh()

    def close(self) -> None:
        if self._trial:
            self._trial.cancel()
