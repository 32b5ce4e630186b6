"""How many samples a study needs, if it ranks its inputs by a penalised regression at the best penalty."""

from .fits import Fit, Picks, fit_at, fits_along_penalties, fits_at
from .pilot import Groups, pilot_groups
from .result import Plan, plan, plan_of, plan_with
from .search import chance_of, needed_without_penalty, sufficient_fit
from .study import INPUTS, MOST_SAMPLES_PER_INPUT, OUTCOMES, Study

__all__ = [
    "INPUTS",
    "MOST_SAMPLES_PER_INPUT",
    "OUTCOMES",
    "Fit",
    "Groups",
    "Picks",
    "Plan",
    "Study",
    "chance_of",
    "fit_at",
    "fits_along_penalties",
    "fits_at",
    "needed_without_penalty",
    "pilot_groups",
    "plan",
    "plan_of",
    "plan_with",
    "sufficient_fit",
]
