"""A plot's data as a HoloViews overlay. Notebooks and picture files both draw through it."""

import math
import textwrap
from collections.abc import Mapping
from functools import partial
from typing import Any

import holoviews as hv
import holoviews.plotting.mpl

from .declaration import Columns, Frame, Layer, Plot, words
from .marks import filled
from .palette import shade
from .styles import STYLES

_NOTE = Layer("note", "text", "ink")


def _element(layer: Layer, columns: Columns, axes: list[Any]) -> Any:
    label = layer.label and layer.words
    if layer.kind == "fill":
        return hv.Polygons([{"x": columns["x"], "y": columns["y"]}], axes, label=label)
    if layer.kind == "text":
        return hv.Labels(dict(columns), axes, "text", label=label)
    return (hv.Curve if layer.kind == "line" else hv.Scatter)((columns["x"], columns["y"]), *axes, label=label)


def _paint(theme: str, drawn: Any, _: object) -> None:
    """Gives all but the data the theme's colours."""
    ink, surface, grid = (shade(role, theme) for role in ("ink", "surface", "grid"))
    if drawn.backend == "matplotlib":
        axes = drawn.handles["axis"]
        for area in (axes, axes.figure):
            area.set_facecolor(surface)
        axes.grid(True)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_zorder(-1)  # HoloViews counts the layers from 0, which is below the usual grid.
        axes.tick_params(which="both", colors=ink, grid_color=grid)
        for part in (axes.title, axes.xaxis.label, axes.yaxis.label, *axes.spines.values()):
            part.set_color(ink)
        return
    figure = drawn.state
    figure.update(background_fill_color=surface, border_fill_color=surface, outline_line_color=shade("rule", theme))
    figure.title.text_color, figure.grid.grid_line_color = ink, grid
    for part in ("axis_label_text", "major_label_text", "axis_line", "major_tick_line", "minor_tick_line"):
        setattr(figure.axis, f"{part}_color", ink)
    figure.legend.update(label_text_color=ink, background_fill_color=surface, border_line_color=None)


def overlay(plot: Plot, frame: Frame, theme: str, backends: Mapping[str, Mapping[str, Any]]) -> Any:
    """An element for each layer that has data. It is styled for `backends`, each with any options of its own."""
    axes = [hv.Dimension("x", label=plot.x.label), hv.Dimension("y", label=plot.y.label or "y")]
    shared: dict[str, Any] = {"show_grid": True, "alpha": 0, "color": shade("ink", theme)}
    middle = []
    for name, axis, (start, end) in (("x", plot.x, frame.x_range), ("y", plot.y, frame.y_range)):
        shared |= {f"{name}label": axis.label, f"log{name}": axis.log, f"{name}lim": (start, end)}
        if ticks := [tick for tick in axis.ticks if start <= tick[0] <= end]:
            shared[f"{name}ticks"] = ticks
        middle.append(math.sqrt(start * end) if axis.log else (start + end) / 2)
    layers = {layer: frame.layers[layer.name] for layer in filled(plot, frame)}
    if frame.note:
        layers[_NOTE] = words((middle[0], middle[1], textwrap.fill(frame.note.replace("**", ""), 45)))
    elements = {layer: _element(layer, columns, axes) for layer, columns in layers.items()}
    # `*` keeps the options of elements, but not those of their overlay. So two unseen corners carry the plot's.
    corners = hv.Scatter((list(frame.x_range), list(frame.y_range)), *axes)
    # Without `axiswise`, a layout would give all plots against α one range.
    for backend, own in backends.items():
        hooks = [partial(_paint, theme), *own.get("hooks", ())]
        corners.opts(backend=backend, axiswise=True, **{**shared, **own, "hooks": hooks})
        for layer, element in elements.items():
            look = STYLES[backend](layer, layer.name in frame.muted, theme)
            element.opts(backend=backend, axiswise=True, show_legend=bool(layer.label), **look)
    return hv.Overlay([*elements.values(), corners]).opts(backend=next(iter(backends)), axiswise=True)
