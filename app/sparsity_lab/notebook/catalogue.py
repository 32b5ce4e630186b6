"""The plots that depend only on settings, and those settings as a program gives them."""

import difflib
import math
import warnings
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from sparsity_core.model import shown
from sparsity_lab.drawing.declaration import Plot
from sparsity_lab.settings import link
from sparsity_lab.settings.kinds import Choices, Setting
from sparsity_lab.settings.model import Pin, TeacherChoice
from sparsity_lab.tabs.registry import SETTINGS, TABS

PLOTS = {plot.name: plot for tab in TABS.values() for plot in tab.plots if set(plot.inputs) <= set(SETTINGS)}
WHOLE = {"compare": 1}
"""A plot that is asked for by name has all its curves. Only the page keeps some behind a switch."""


def plot_called(name: object) -> Plot:
    if not isinstance(name, str) or name.lower() not in PLOTS:
        raise ValueError(f"there is no plot called {shown(name)}: the plots are {', '.join(PLOTS)}")
    return PLOTS[name.lower()]


def _written(value: object) -> str:
    """Without the residue of binary arithmetic: a widget's 1.2000000000000002 is 1.2, and its 3e-17 is 0."""
    if isinstance(value, float) and math.isclose(short := round(value, 8) + 0.0, value, rel_tol=1e-13, abs_tol=1e-13):
        value = type(value)(short)  # A percentage keeps its sign.
    return str(value)


def _as_text(setting: Setting, value: object) -> str:
    """As a link would spell it. Only a setting that takes a list gets one, or [1, 5] would be read as 1,5 = 1.5."""
    if isinstance(value, Pin) and setting.name == "pin":
        return setting.write(value)
    if value is None and setting.default is None:
        return setting.write(None)
    if isinstance(setting, TeacherChoice | Choices) and isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(_written, value))
    return _written(value)


def read(given: Mapping[str, object]) -> dict[str, Any]:
    """The values of settings that are given as Python values or as a link's text."""
    texts = link.normalised({name: _as_text(SETTINGS[name], value) for name, value in given.items()})
    values = {name: SETTINGS[name].read(text) for name, text in texts.items()}
    if "p" in given and values["p"] != SETTINGS["p"].read(_written(given["p"])):
        raise ValueError(f"norm={given['norm']} and p={given['p']} are two exponents: give one of them")
    return values


def read_for(subject: str, used: Collection[str], given: Mapping[str, object]) -> dict[str, Any]:
    """As `read`, for something that depends on the settings in `used`. Another that exists gets a warning."""
    own = f"{subject} takes {', '.join(used) or 'no settings'}"
    for name in given:
        if name not in SETTINGS:
            guesses = "".join(f" (did you mean {guess}?)" for guess in difflib.get_close_matches(name, used, 1))
            raise ValueError(f"there is no setting called {shown(name)}{guesses}: {own}")
    values = read(given)
    if idle := [name for name in given if name not in used]:
        warnings.warn(f"ignoring {', '.join(idle)}: {own}", stacklevel=4)
    return values
