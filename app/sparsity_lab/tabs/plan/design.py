"""A study as the tab's settings describe it, and the named ones to start from."""

from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import urlencode

from sparsity_core.analysis import plans
from sparsity_lab.settings.functions import SettingGroup
from sparsity_lab.settings.kinds import settings_of
from sparsity_lab.wording import given

from .settings import EFFECTS, PlanSettings

_SETTINGS = settings_of(PlanSettings)


def _exceeds(name: str, count: int, times: str, inputs: int) -> str:
    return (
        f"“{_SETTINGS[name].label}” ({count:,}) cannot be more than {times}“{_SETTINGS['plan_inputs'].label}” "
        f"({inputs:,}). Lower the first, or raise the second."
    )


def _fraction(percentage: float) -> float:
    return float(f"{percentage / 100:.15g}")


@dataclass(frozen=True)
class Design(SettingGroup):
    """All but the samples at hand."""

    plan_inputs: int
    plan_relevant: int
    plan_flips: float
    plan_borderline: float
    plan_effects: str
    plan_precision: float
    plan_recall: float
    plan_outcome: str
    plan_auc: float | None
    plan_r2: float
    plan_cases: float
    plan_correlation: float
    plan_group: int
    plan_power: float | None

    @property
    def is_binary(self) -> bool:
        return self.plan_outcome == "binary"

    def objection(self, samples: int = 0) -> str:
        """Why these values cannot be planned for, if they cannot."""
        if self.plan_relevant > self.plan_inputs:
            return _exceeds("plan_relevant", self.plan_relevant, "", self.plan_inputs)
        if self.plan_correlation and self.plan_group > self.plan_inputs:
            return _exceeds("plan_group", self.plan_group, "", self.plan_inputs)
        if samples > plans.MOST_SAMPLES_PER_INPUT * self.plan_inputs:
            return _exceeds("plan_samples", samples, f"{plans.MOST_SAMPLES_PER_INPUT} times ", self.plan_inputs)
        by_chance = 2 * self.plan_cases * (100 - self.plan_cases) / 100
        if self.is_binary and not self.plan_auc and self.plan_borderline > by_chance - 1e-9:
            return (
                f"With {given(self.plan_cases)}% cases, “Borderline errors” must be below {given(by_chance)}%: "
                "even labels that ignore the inputs are wrong no more often. Lower them, or give the AUC."
            )
        return ""

    def keywords(self) -> dict[str, Any]:
        """Those of `sparsity_core.plan`. A setting that does not act, and a new one at its default, is left out."""
        asked: dict[str, object] = {
            "inputs": self.plan_inputs,
            "relevant": self.plan_relevant,
            "precision": _fraction(self.plan_precision),
            "recall": _fraction(self.plan_recall),
        }
        if self.is_binary:
            asked["flips"] = _fraction(self.plan_flips)
            asked |= {"auc": self.plan_auc} if self.plan_auc else {"borderline": _fraction(self.plan_borderline)}
            asked |= {"cases": _fraction(self.plan_cases)} if self.plan_cases != 50 else {}
        else:
            asked |= {"outcome": self.plan_outcome, "r2": self.plan_r2}
        asked["teacher"] = EFFECTS[self.plan_effects]
        asked |= {"correlation": self.plan_correlation, "group": self.plan_group} if self.plan_correlation else {}
        return asked | ({"power": _fraction(self.plan_power)} if self.plan_power else {})

    def study(self) -> plans.Study:
        return plans.Study.checked(**self.keywords())


class Start(NamedTuple):
    label: str
    about: str
    changes: dict[str, object]
    """From the defaults."""

    @property
    def design(self) -> Design:
        return Design.of({name: setting.default for name, setting in _SETTINGS.items()} | self.changes)

    @property
    def query(self) -> str:
        return urlencode({name: _SETTINGS[name].write(value) for name, value in vars(self.design).items()})


_REALISTIC: dict[str, object] = {"plan_flips": 0, "plan_correlation": 0.5, "plan_power": 80}
STARTS = {
    "cases": Start(
        "Case–control",
        "An example, not measured data: an expression study with one case in five and correlated genes",
        _REALISTIC | {"plan_auc": 0.85, "plan_cases": 20},
    ),
    "trait": Start(
        "Continuous trait",
        "An example, not measured data: a trait of which correlated genes explain half",
        _REALISTIC | {"plan_outcome": "continuous"},
    ),
}


def start_of(design: Design) -> str:
    """The key of the starting point that this is, if it is one."""
    return next((key for key, start in STARTS.items() if start.design.keywords() == design.keywords()), "")
