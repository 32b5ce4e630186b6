"""The settings of the Plan tab: counts and percentages."""

from typing import Any

import param

from sparsity_core import Pilot
from sparsity_core.model import shown
from sparsity_lab.settings.kinds import Choice, Count, Dial, Setting, decades, stops
from sparsity_lab.settings.model import ModelSettings
from sparsity_lab.settings.numbers import read_number, write_number
from sparsity_lab.wording import given

EFFECTS = ("equal", "gaussian", "laplace")
"""From the most even to the least."""
_TARGETS = stops(5, (80, 5), (99, 1), (99.5, 0.5), (99.9, 0.4))


class _Percent(float):
    """A number known to be a percentage. It keeps its sign as text, so a notebook can hand it back."""

    def __str__(self) -> str:
        return f"{write_number(self)}%"


class Percentage(Dial):
    """Typed as 5 or 5%. A bare 0.05 is refused, since it may be meant as a fraction."""

    __slots__ = ()

    def _read(self, name: str, text: str) -> float | None:
        plain = text.strip()
        if self.automatic and plain.lower() == self.automatic:
            return None
        number = read_number(name, plain.removesuffix("%"))
        if 0 < number < 1 and not plain.endswith("%"):
            raise ValueError(f"{name} is ambiguous as {shown(text)}: write {given(100 * number)}% or {given(number)}%")
        if not self.stops[0] <= number <= self.stops[-1]:
            raise ValueError(f"{name} must be from {self.stops[0]:g}% to {self.stops[-1]:g}%, got {shown(text)}")
        return _Percent(number + 0.0)

    def write(self, value: float | None) -> str:
        return super().write(value) + ("%" if value and value < 1 else "")


class PilotSummary(Setting, param.ClassSelector[Any]):
    """What a plan needs of a pilot study, which holds none of its measurements or names."""

    __slots__ = ()

    def _read(self, name: str, text: str) -> Pilot | None:
        return Pilot.parse(text) if text else None

    def write(self, value: Pilot | None) -> str:
        return str(value or "")


class PlanSettings(ModelSettings):
    plan_inputs = Count(
        20_000,
        "Inputs",
        "",
        decades(1, 6),
        "How many things you measure on each sample, such as genes. Type 20,000 or 20k.",
    )
    plan_relevant = Count(
        50,
        "Relevant inputs",
        "",
        (*range(1, 10), *decades(1, 5)),
        "Your guess at how many of the inputs affect the outcome.",
    )
    plan_samples = Count(
        4000, "Samples at hand", "", decades(1, 6), "How many samples you have, cases and controls together."
    )
    plan_flips = Percentage(
        0,
        "Flipped labels",
        "(%)",
        stops(0, (45, 1)),
        "The share of labels that are reversed whatever the inputs, as when two samples are mixed up.",
    )
    plan_effects = Choice(
        "equal",
        "Effect sizes",
        {name: name.capitalize() for name in EFFECTS},
        "How much each relevant input matters. Gaussian effects follow a bell curve about zero, so a few are "
        "easy to find and the weak ones very hard. Laplace effects are more uneven still.",
    )
    plan_precision = Percentage(
        90,
        "Precision wanted",
        "(%)",
        _TARGETS,
        "The share of your picks that should be real, on average. 90% is a false discovery rate of 10%.",
    )
    plan_recall = Percentage(
        80, "Recall wanted", "(%)", _TARGETS, "The share of the relevant inputs that should be among your picks."
    )
    plan_outcome = Choice(
        "binary",
        "Outcome",
        {"binary": "Case or control", "continuous": "A number"},
        "What the inputs should explain: a yes-or-no label, or a measurement such as blood pressure.",
    )
    plan_auc = Dial(
        0.85,
        "AUC if all were known",
        "",
        stops(0.501, (0.51, 0.009), (1, 0.01)),
        "How well the relevant inputs, with their true weights, would tell cases from controls, before any labels are "
        "flipped. 1 is perfectly, and 0.5 no better than a coin. Published models of your outcome give a lower bound.",
    )
    plan_r2 = Dial(
        0.5,
        "R² if all were known",
        "",
        stops(0.02, (1, 0.01)),
        "The share of the outcome's variance that the relevant inputs, with their true weights, would explain.",
        share=True,
    )
    plan_cases = Percentage(
        20, "Cases", "(%)", stops(1, (99, 1)), "The share of the samples that are cases, before any labels are flipped."
    )
    plan_correlation = Dial(
        0.5,
        "Correlation",
        "",
        stops(0, (0.95, 0.05)),
        "Between any two inputs of one group, such as the genes of a pathway. At 0 the inputs are independent.",
    )
    plan_group = Count(
        20, "Inputs in a group", "", (*range(2, 10), *decades(1, 3)), "How many inputs rise and fall together."
    )
    plan_pilot = PilotSummary(
        class_=Pilot,
        label="Pilot study",
        doc="A CSV or TSV of the same inputs, with their names on top and a row for each sample. It needs no outcome. "
        "The server reads how the inputs are correlated, and keeps only that summary.",
    )
    plan_together = Count(
        1,
        "Relevant in one group",
        "",
        (*range(1, 10), *decades(1, 3)),
        "How many relevant inputs rise together and push the outcome the same way, as the genes of one pathway may. "
        "At 1 they are scattered at random.",
    )
    plan_power = Percentage(
        80,
        "Power",
        "(%)",
        stops(50, (99, 1)),
        "The chance wanted that your study reaches the recall. Grant applications usually ask for 80%. "
        "“Typical” plans for the average study, which misses it about half the time.",
        automatic="typical",
    )
