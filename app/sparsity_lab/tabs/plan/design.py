"""A study as the tab's settings describe it, and the named ones to start from."""

from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import urlencode

from sparsity_core import Pilot
from sparsity_core.analysis import plans
from sparsity_lab.settings.functions import SettingGroup
from sparsity_lab.settings.kinds import settings_of

from .settings import PlanSettings

_SETTINGS = settings_of(PlanSettings)
_ORDERED = (("relevant", "inputs"), ("group", "inputs"), ("together", "relevant"), ("together", "group"))
"""Pairs of counts whose first may not exceed its second."""


def _fraction(percentage: float) -> float:
    return float(f"{percentage / 100:.15g}")


@dataclass(frozen=True)
class Design(SettingGroup):
    """All but the samples at hand."""

    plan_inputs: int
    plan_relevant: int
    plan_outcome: str
    plan_auc: float
    plan_r2: float
    plan_cases: float
    plan_flips: float
    plan_effects: str
    plan_correlation: float
    plan_group: int
    plan_pilot: Pilot | None
    plan_together: int
    plan_precision: float
    plan_recall: float
    plan_power: float | None

    @property
    def is_binary(self) -> bool:
        return self.plan_outcome == "binary"

    def objection(self) -> str:
        """Why these values cannot be planned for, if they cannot."""
        asked = self.keywords()
        for small, large in _ORDERED:
            if small in asked and large in asked and asked[small] > asked[large]:
                first, second = (f"“{_SETTINGS[f'plan_{name}'].label}” ({asked[name]:,})" for name in (small, large))
                return f"{first} cannot be more than {second}. Lower the first, or raise the second."
        return ""

    def keywords(self) -> dict[str, Any]:
        """Those of `sparsity_core.plan`. A setting that does not act is left out."""
        asked: dict[str, object] = {"inputs": self.plan_inputs, "relevant": self.plan_relevant}
        if self.is_binary:
            asked |= {"auc": self.plan_auc, "cases": _fraction(self.plan_cases)}
            asked |= {"flips": _fraction(self.plan_flips)} if self.plan_flips else {}
        else:
            asked |= {"outcome": self.plan_outcome, "r2": self.plan_r2}
        if self.plan_pilot:
            asked["pilot"] = str(self.plan_pilot)
        else:
            asked["correlation"] = self.plan_correlation
            asked |= {"group": self.plan_group} if self.plan_correlation else {}
        if self.plan_together > 1 and (self.plan_pilot or self.plan_correlation):
            asked["together"] = self.plan_together
        asked |= {"teacher": self.plan_effects} if self.plan_effects != "equal" else {}
        targets = {"precision": self.plan_precision, "recall": self.plan_recall, "power": self.plan_power}
        return asked | {name: value and _fraction(value) for name, value in targets.items()}

    @property
    def query(self) -> str:
        return urlencode({name: _SETTINGS[name].write(value) for name, value in vars(self).items()})

    def study(self) -> plans.Study:
        return plans.Study(**self.keywords()).checked()


def at_hand(study: plans.Study, samples: int) -> plans.Plan | None:
    """None for a number of samples that `sparsity_core.plan` would refuse."""
    return plans.plan_at(study, samples) if study.fewest_samples <= samples <= study.most_samples else None


_OPENING = Design.of({name: setting.default for name, setting in _SETTINGS.items()})
STARTS = {"cases": _OPENING, "trait": replace(_OPENING, plan_outcome="continuous")}


def start_of(design: Design) -> str:
    """The key of the starting point that this is, if it is one."""
    return next((key for key, start in STARTS.items() if start.keywords() == design.keywords()), "")
