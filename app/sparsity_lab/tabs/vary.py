"""Which controls stay live in an exported file, and at which stops: `alpha,norm` or `alpha=0.4:1.2:20,norm=L1:L0`."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from sparsity_core.model import choice, shown
from sparsity_lab.drawing.declaration import Plot
from sparsity_lab.settings.kinds import Choice, Count, Dial
from sparsity_lab.settings.model import has_effect

from .registry import SETTINGS

Stops = dict[str, list[str]]
Texts = Mapping[str, str]

MOST_DEAR_STATES = 9
"""Of those that are chosen for the user, if each takes whole new curves."""


def controls(plots: Iterable[Plot], settings: Texts, varied: Iterable[str] = ()) -> list[str]:
    """The sliders and buttons that can act on these plots. A method's own acts if the method is among the `varied`."""
    read = {name: settings[name] for plot in plots for name in plot.settings if name in SETTINGS}
    held = {name: text for name, text in read.items() if name not in varied}
    acting = (name for name in read if name in ("rsb", "compare") or has_effect(name, held | {name: read[name]}))
    return [name for name in acting if isinstance(SETTINGS[name], Choice | Dial | Count)]


def _stops(name: str, limits: list[str], states: Sequence[Texts]) -> list[str]:
    """The control's own, within the limits, and always with the values that the states have."""
    setting = SETTINGS[name]
    own = [setting.read(state[name]) for state in states]
    if isinstance(setting, Choice):
        options: list[Any] = [setting.read(text) for text in limits] or [*setting.options]
        return [setting.write(value) for value in dict.fromkeys(options + own)]
    assert isinstance(setting, Dial | Count)
    ends = [setting.read(text) for text in limits[:2]] or [setting.stops[0], setting.stops[-1]]
    count = limits[2] if len(limits) == 3 else ""
    if len(limits) not in (0, 2, 3) or None in ends or ends[0] >= ends[1]:
        raise ValueError(f"write {name}=first:last or {name}=first:last:count, with the smaller value first")
    if len(limits) == 3 and not (count.isdecimal() and int(count) > 1):
        raise ValueError(f"the count of {name} must be a whole number from 2 up, got {shown(count)}")
    values = sorted({*ends, *(stop for stop in setting.stops if ends[0] < stop < ends[1])})
    if len(setting.stops) == 2:  # A seed has a box and no slider.
        values = list(range(ends[0], min(ends[1], ends[0] + 19) + 1))
    if count and int(count) < len(values):
        values = [values[round(at)] for at in np.linspace(0, len(values) - 1, int(count))]
    numbers = sorted({*values, *own} - {None})
    return [setting.write(value) for value in [*numbers, *([None] if getattr(setting, "automatic", "") else [])]]


def _cheap(plots: Sequence[Plot]) -> set[str]:
    """The settings that move a handle or a marker along curves that stand still."""
    return {name for plot in plots for name in (*(handle.x for handle in plot.handles), *(plot.click or ())[:1])}


def read_vary(text: str, plots: Sequence[Plot], states: Sequence[Texts]) -> Stops:
    """The stops of the controls that `text` names. Each must act on one of the `plots` in one of the `states`."""
    parts = [part.replace(" ", "").partition("=") for part in text.split(",") if part.strip()]
    names = [name.lower() for name, _, _ in parts]
    acting = {name: name for state in states for name in controls(plots, state, names)}
    if parts and not acting:
        raise ValueError("no control acts on this view")
    stops = {
        choice("a control that acts here", name, acting): _stops(name, limits.split(":") if limits else [], states)
        for name, (_, _, limits) in zip(names, parts, strict=True)
    }
    return dict(sorted(stops.items(), key=lambda pair: pair[0] in _cheap(plots)))


def thinned(stops: Stops, plots: Sequence[Plot], states: Sequence[Texts], most: int) -> Stops:
    """With every other stop left out, again and again, until there are at most so many combinations.

    The values that the `states` have stay.
    """
    is_corrected = any(state["rsb"] == "1" for state in states)
    slow = (plot for plot in plots if plot.slow or (is_corrected and "rsb" in plot.settings))
    if any(stops.keys() & {*plot.settings} - _cheap(plots) for plot in slow):
        most = min(most, MOST_DEAR_STATES)
    stops, needed = dict(stops), {name: {state[name] for state in states} for name in stops}
    while math.prod(map(len, stops.values())) > most:
        name = max(stops, key=lambda name: len(stops[name]) - len(needed[name]))
        spare = [stop for stop in stops[name] if stop not in needed[name]]
        dropped = {*stops[name][1:-1:2]} - needed[name] or spare[:1]
        stops[name] = [stop for stop in stops[name] if stop not in dropped]
        if not spare:
            del stops[name]
    return stops
