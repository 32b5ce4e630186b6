"""How many samples a study needs, if it tests every input with `discover`."""

from .chance import chance_of, picks_of
from .fits import information_alone, signals_at
from .result import Plan, plan, plan_at, plan_of
from .study import INPUTS, MOST_SAMPLES_PER_INPUT, OUTCOMES, Study, auc_with_borderline

__all__ = [
    "INPUTS",
    "MOST_SAMPLES_PER_INPUT",
    "OUTCOMES",
    "Plan",
    "Study",
    "auc_with_borderline",
    "chance_of",
    "information_alone",
    "picks_of",
    "plan",
    "plan_at",
    "plan_of",
    "signals_at",
]
