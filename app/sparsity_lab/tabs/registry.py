"""The tabs, in the order of the menu, and all their settings together."""

from collections.abc import Mapping

from sparsity_lab.drawing.declaration import Plot
from sparsity_lab.settings.kinds import Choice, settings_of
from sparsity_lab.settings.model import has_effect

from .experiment.settings import ExperimentSettings
from .experiment.tab import Experiment
from .explore.tab import Explore
from .lasso.settings import LassoSettings
from .lasso.tab import Lasso
from .paper.tab import Paper
from .plan.settings import PlanSettings
from .plan.tab import Plan
from .shared.tab import Tab
from .theory.settings import TheorySettings
from .theory.tab import Theory
from .tour import StepNumber

TABS: dict[str, type[Tab]] = {tab.name: tab for tab in (Explore, Plan, Theory, Experiment, Lasso, Paper)}


class Settings(PlanSettings, LassoSettings, ExperimentSettings, TheorySettings):
    """One visitor's. Every setting has the same name and spelling in a link as in a control."""

    tab = Choice("explore", "Tab", {name: name.capitalize() for name in TABS}, "The tab in view.")
    tour = StepNumber("Tour step", "The step of the guided tour, or 0 for none.")
    answer = Choice("hidden", "Answer", {"hidden": "Hidden", "shown": "Shown"}, "Whether the step's answer is shown.")
    enlarge = Choice(
        "",
        "Enlarged plot",
        {"": "None"} | {plot.name: plot.name for tab in TABS.values() for plot in tab.plots},
        "The plot that fills its tab.",
    )
    theme = Choice("auto", "Theme", {"auto": "Auto", "light": "Light", "dark": "Dark"}, "Light or dark colours.")


SETTINGS = settings_of(Settings)


def recorded(plot: Plot, texts: Mapping[str, str]) -> dict[str, str]:
    """Of the settings as text, those that made the plot, for a link or a file to carry."""
    idle = {name for tab in TABS.values() if plot in tab.plots for name in tab.idle(texts)}
    read = {name: texts[name] for name in plot.settings if texts.get(name) and name not in idle}
    return {name: text for name, text in read.items() if has_effect(name, read)}
