"""The settings of the Plan tab: counts and percentages."""

from sparsity_core.model import shown
from sparsity_lab.settings.kinds import Choice, Count, Dial, decades, stops
from sparsity_lab.settings.model import ModelSettings
from sparsity_lab.settings.numbers import read_number, write_number
from sparsity_lab.wording import given

EFFECTS = {"equal": "ternary", "gaussian": "gaussian", "laplace": "laplace"}
"""The teacher behind each kind of effect."""
_WRONG_LABELS = stops(0, (45, 1))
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
        200, "Samples at hand", "", decades(1, 6), "How many samples you have, cases and controls together."
    )
    plan_flips = Percentage(
        5,
        "Flipped labels",
        "(%)",
        _WRONG_LABELS,
        "The share of labels that are reversed whatever the inputs, as when two samples are mixed up.",
    )
    plan_borderline = Percentage(
        0,
        "Borderline errors",
        "(%)",
        _WRONG_LABELS,
        "The share of all labels that are wrong because the sample lies near the border between the classes. "
        "These do far less harm than flipped ones. It is another way to give the AUC.",
    )
    plan_effects = Choice(
        "equal",
        "Effect sizes",
        {name: name.capitalize() for name in EFFECTS},
        "How much each relevant input matters. Gaussian effects follow a bell curve about zero, so a few are "
        "easy to find and the weak ones very hard. Laplace effects are more uneven still.",
    )
    plan_precision = Percentage(90, "Precision wanted", "(%)", _TARGETS, "The share of your picks that should be real.")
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
        None,
        "AUC if all were known",
        "",
        stops(0.55, (1, 0.01)),
        "How well the relevant inputs, with their true weights, would tell cases from controls, before any labels are "
        "flipped. 1 is perfectly, and 0.5 no better than a coin. Published models of your outcome give a lower bound.",
        automatic="implied",
    )
    plan_r2 = Dial(
        0.5,
        "R² if all were known",
        "",
        stops(0.02, (1, 0.01)),
        "The share of the outcome's variance that the relevant inputs, with their true weights, would explain.",
        share=True,
    )
    plan_cases = Percentage(50, "Cases", "(%)", stops(1, (99, 1)), "The share of the samples that are cases.")
    plan_correlation = Dial(
        0,
        "Correlation",
        "",
        stops(0, (0.95, 0.05)),
        "Between any two inputs of one group, such as the genes of a pathway. At 0 the inputs are independent.",
    )
    plan_group = Count(
        20, "Inputs in a group", "", (*range(2, 10), *decades(1, 3)), "How many inputs rise and fall together."
    )
    plan_power = Percentage(
        None,
        "Power",
        "(%)",
        stops(50, (99, 1)),
        "The chance wanted that your study meets both targets. Grant applications usually ask for 80%. "
        "“Typical” plans for the average study, which misses them about four times in ten.",
        automatic="typical",
    )
