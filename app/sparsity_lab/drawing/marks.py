"""What a plot must say for itself away from the page: which curves are approximate, and where its cursor is."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sparsity_lab.settings.methods import METHODS
from sparsity_lab.wording import figures, given

from .declaration import Frame, Layer, Plot
from .elements import filled

_INEXACT = [key for key, method in METHODS.items() if not method.convex]
_ALL_OF = {"figure-7": "L1", "figure-9": "L0"}
"""Figures of one method, whose curves are named after something else."""


def is_cursor(layer: Layer) -> bool:
    """Whether it marks where a slider stands. Two such marks are painted with their curves."""
    return layer.moves or layer.name in ("threshold", "current")


def method_of(layer: Layer) -> str:
    """The method that a layer such as "L1" or "L0 corrected" belongs to, if any."""
    key = layer.name.split()[0]
    return key if key in METHODS and layer.label and layer.kind != "points" else ""


def _inexact(plot: Plot, frame: Frame, values: Mapping[str, Any]) -> dict[Layer, str]:
    """The layers that come from an approximate theory, each with its method."""
    if "sparsity" not in plot.settings and not plot.name.startswith("figure-"):
        return {}  # The geometry, and the energy of one coupling, involve no theory of learning.
    layers = [layer for layer in filled(plot, frame) if layer.label]
    sole = values["norm"] if plot.name == "order-parameters" else _ALL_OF.get(plot.name, "")
    methods = {layer: values["pin"].norm if layer.name == "pinned" else sole or method_of(layer) for layer in layers}
    return {layer: key for layer, key in methods.items() if key in _INEXACT}


def standing(plot: Plot, frame: Frame, values: Mapping[str, Any]) -> str:
    """Which methods on the plot are approximate, and in which theory. Empty if all are exact."""
    inexact = _inexact(plot, frame, values)
    if not (keys := [key for key in _INEXACT if key in inexact.values()]):
        return ""
    *others, last = (METHODS[key].label for key in keys)
    names = f"{', '.join(others)} and {last}" if others else last
    switched = "rsb" in plot.inputs and values["rsb"] and any(METHODS[key].correctable for key in keys)
    if switched or any(layer.name.endswith("corrected") for layer in inexact):
        return f"{names}: approximate. The corrected theory is not peer reviewed."
    return f"{names}: approximate, in the paper's theory."


def with_approximations_marked(plot: Plot, frame: Frame, values: Mapping[str, Any]) -> Plot:
    """In the legend."""
    lines = [layer for layer in _inexact(plot, frame, values) if layer.kind == "line"]
    layers = (replace(layer, meaning=f"{layer.words} (approx.)") if layer in lines else layer for layer in plot.layers)
    return replace(plot, layers=tuple(layers))


def with_cursor_named(plot: Plot, frame: Frame, values: Mapping[str, Any]) -> Plot:
    """On the page, a handle says what the line under it is. Here the legend has to."""
    cursor = [layer for layer in filled(plot, frame) if is_cursor(layer) and not layer.label]
    lines, handles = [layer for layer in cursor if layer.kind == "line"], [h for h in plot.handles if not h.y]
    if lines and handles:
        named, value = lines[0], values[handles[0].x]
        place = figures(frame.layers[named.name]["x"][0]) if value is None else given(value)
        label = f"{handles[0].symbol} = {place}"
    elif described := [layer for layer in cursor if layer.meaning]:
        named, label = described[0], described[0].meaning
    else:
        return plot
    return replace(plot, layers=tuple(replace(each, label=label) if each == named else each for each in plot.layers))
