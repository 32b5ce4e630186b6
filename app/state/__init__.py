"""One visitor's whole state. Every setting has the same name and spelling in a link as in a control."""

from typing import Any

from ..resources import table
from .experiment import ExperimentSettings
from .lasso import LassoSettings
from .model import ModelSettings
from .settings import Choice, Count, Setting
from .theory import TheorySettings

TAB_LABELS = {name: name.capitalize() for name in ("explore", "theory", "experiment", "lasso", "paper")}


class State(ModelSettings, TheorySettings, ExperimentSettings, LassoSettings):
    tab = Choice("explore", "Tab", TAB_LABELS, "The tab in view.")
    tour = Count(0, "Tour step", "", (0, len(table("tour")["step"])), "The step of the guided tour, or 0 for none.")
    answer = Choice("hidden", "Answer", {"hidden": "Hidden", "shown": "Shown"}, "Whether the step's answer is shown.")
    theme = Choice("auto", "Theme", {"auto": "Auto", "light": "Light", "dark": "Dark"}, "Light or dark colours.")


SETTINGS: dict[str, Setting[Any]] = {
    name: setting for name, setting in State.param.objects().items() if isinstance(setting, Setting)
}
