"""The settings that only the Theory tab has."""

from sparsity_lab.settings.kinds import Choice, Dial, stops
from sparsity_lab.settings.model import ModelSettings

TOPICS = {"curves": "Learning curves", "coupling": "One weight", "fold": "The fold", "maps": "Phase maps"}


class TheorySettings(ModelSettings):
    topic = Choice("curves", "Topic", TOPICS, "The part of the theory in view.")
    local_field = Dial(
        1.8,
        "Pull on the weight",
        "u",
        stops(-3, (3, 0.05)),
        "How hard the examples pull one weight away from zero.",
    )
