"""What a plot must say for itself away from the page: which curves are approximate, and where its cursor is."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from sparsity_lab.settings.methods import METHODS
from sparsity_lab.wording import figures, given, listed

from .declaration import EMPTY, Frame, Layer, Plot

_INEXACT = [key for key, method in METHODS.items() if not method.convex]
_ALL_OF = {"figure-7": "L1", "figure-9": "L0"}
"""Figures of one method, whose curves are named after something else."""


def filled(plot: Plot, frame: Frame) -> list[Layer]:
    """The layers that have data, in order."""
    return [layer for layer in plot.layers if frame.layers.get(layer.name, EMPTY)["x"].size]


def plain_title(plot: Plot) -> str:
    """The page's questions are for a class, and not for a paper."""
    return "" if plot.title.endswith("?") else plot.title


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


def _is_corrected(plot: Plot, layer: Layer, key: str, values: Mapping[str, Any]) -> bool:
    if layer.name.endswith(("corrected", "symmetric")):
        return layer.name.endswith("corrected")
    rsb = values["pin"].rsb if layer.name == "pinned" else "rsb" in plot.inputs and values["rsb"]
    return bool(rsb) and METHODS[key].correctable


def standing(panels: Sequence[tuple[Plot, Frame]], values: Mapping[str, Any]) -> str:
    """Which methods on the plots are approximate, and in which theory. Empty if all are exact."""
    found = [(plot, *each) for plot, frame in panels for each in _inexact(plot, frame, values).items()]
    if not found:
        return ""
    names = listed(dict.fromkeys(METHODS[key].label for _, _, key in found))
    if any(_is_corrected(*each, values) for each in found):
        return f"{names}: approximate. The corrected theory is not peer reviewed."
    return f"{names}: approximate, in the paper's theory."


def with_legend_complete(plot: Plot, frame: Frame, values: Mapping[str, Any], footnote: bool = False) -> Plot:
    """It has the caveats that no `footnote` gives, and names the cursor, as a handle does on the page."""
    changed = {}
    for layer, key in _inexact(plot, frame, values).items():
        unreviewed = ", not peer reviewed" if _is_corrected(plot, layer, key, values) and not footnote else ""
        if layer.kind == "line":
            changed[layer] = replace(layer, meaning=f"{layer.words} (approx.{unreviewed})")
    cursor = [layer for layer in filled(plot, frame) if is_cursor(layer) and not layer.label]
    line = next((layer for layer in cursor if layer.kind == "line"), None)
    if line and (handle := next((handle for handle in plot.handles if not handle.y), None)):
        place = figures(frame.layers[line.name]["x"][0]) if values[handle.x] is None else given(values[handle.x])
        changed[line] = replace(line, label=f"{handle.symbol} = {place}")
    elif mark := next((layer for layer in cursor if layer.meaning), None):
        changed[mark] = replace(mark, label=mark.meaning)
    return replace(plot, layers=tuple(changed.get(layer, layer) for layer in plot.layers))
