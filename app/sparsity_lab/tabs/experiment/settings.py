"""The settings of the Experiment tab."""

import param

from sparsity_core.experiments import SEED, Limits
from sparsity_lab.settings.kinds import Choice, Choices, Count, Dial, stops
from sparsity_lab.settings.methods import SIMULATED
from sparsity_lab.settings.model import ModelSettings

LIMITS = Limits(size=800, examples=2000, instances=50)
"""Lower than the library's, because a class shares the workers."""

CORRELATED = "correlated"
GROUP_SETTINGS = ("correlation", "group")
"""They are shown, and act, only with correlated patterns."""
_LABELS = {key: student.label for key, student in SIMULATED.items()}


class ExperimentSettings(ModelSettings):
    methods = Choices(
        ("none", "convex", "amp"),
        "Methods",
        _LABELS,
        "The models to train, all on the same instances. AMP is approximate message passing, which knows "
        "how the true weights are distributed. The Lasso and MCP see the noisy sum, and not just its sign.",
    )
    size = Count(
        200,
        "Inputs",
        "N",
        stops(20, (200, 20), (LIMITS.size, 50)),
        "The size of the perceptron. Larger ones come closer to the theory, and take much longer, "
        f"above all with noise. Here N may be up to {LIMITS.size}, and α·N up to {LIMITS.examples:,}. "
        "For more, use the command sparsity-lab simulate.",
    )
    instances = Count(
        20,
        "Instances",
        "",
        stops(1, (LIMITS.instances, 1)),
        "How many random problems each point is the mean of.",
    )
    seed = Count(0, "Seed", "", (SEED.low, SEED.high), "The same seed draws the same true weights and examples.")
    patterns = Choice(
        "gaussian",
        "Patterns",
        {"gaussian": "Gaussian", "binary": "±1", CORRELATED: "Correlated"},
        "The inputs of the examples. Gaussian and ±1 ones have the same theory, but ±1 inputs can tie at finite N. "
        "Correlated ones are Gaussian, and come in groups.",
    )
    correlation = Dial(
        0.6,
        "Correlation",
        "ρ",
        stops(0, (0.95, 0.05)),
        "Between any two inputs of one group. Inputs of different groups are independent.",
    )
    group = Count(10, "Group size", "", stops(2, (50, 1)), "How many neighbouring inputs are correlated.")
    inspect_method = Choice("convex", "Up close", _LABELS, "The method whose model is shown up close.")
    inspect_instance = Count(
        0,
        "Instance",
        "",
        stops(0, (LIMITS.instances - 1, 1)),
        "The instance shown up close, counted from 0, at the simulated α nearest to the slider's.",
    )

    @param.depends("methods", "inspect_method", watch=True)
    def _inspect_a_chosen_method(self) -> None:
        if self.methods and self.inspect_method not in self.methods:
            self.inspect_method = self.methods[0]
