"""Plan: how many samples does my study need?"""

from collections.abc import Mapping

from sparsity_lab.tabs.shared.tab import Tab, Texts, View

from . import phrases, sentences
from .design import STARTS, Design, start_of
from .drivers import DRIVERS
from .lists import PICKS, PRECISION
from .need import CHANCE, GROWTH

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
    context = {"few": phrases.FEW_RELEVANT, "starts": STARTS}
    views = {"": View((CHANCE, DRIVERS, GROWTH, PRECISION, PICKS), (Texts(sentences.answer),), sentences.snippet)}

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
        return sentences.folded(self._design)

    def flags(self) -> dict[str, str]:
        design = self._design
        return {
            "plan_start": start_of(design),
            "auc_given": "yes" if design.plan_auc else "",
        }
