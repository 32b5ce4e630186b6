"""A plot as a HoloViews overlay that stands alone, with its title and legend, in either back end."""

import math
import sys
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh
import holoviews.plotting.mpl
from matplotlib.collections import PatchCollection
from matplotlib.legend import Legend
from matplotlib.legend_handler import HandlerPolyCollection

from sparsity_lab.drawing.declaration import Axis, Frame, Layer, Plot, Span, words
from sparsity_lab.drawing.elements import element, filled
from sparsity_lab.drawing.marks import standing
from sparsity_lab.drawing.palette import shade
from sparsity_lab.drawing.pictures import Inches, checked_size, paint
from sparsity_lab.drawing.styles import STYLES
from sparsity_lab.settings.kinds import values_of
from sparsity_lab.tabs.registry import Settings

from .catalogue import WHOLE, plot_called, read_for
from .composition import compose

_INCHES, _PIXELS_PER_INCH = (5.0, 10 / 3), 96
_CARRIER = "SparsityLab"
_FOLLOWED = ("xlim", "ylim", "title", "xlabel", "ylabel")
_NOTE = Layer("note", "text", "ink")

# Older versions of matplotlib fail on a legend entry for HoloViews' polygons.
Legend.get_default_handler_map().setdefault(PatchCollection, HandlerPolyCollection())


def _load_extension() -> None:
    """Makes Bokeh the back end and, in a notebook, sends its scripts, unless the user has chosen already."""
    if not getattr(hv.extension, "_loaded", False) and "ipykernel" in sys.modules:
        hv.extension("bokeh", inline=True, logo=False)


def _follow_bokeh(drawn: Any, overlay: Any) -> None:
    """`.opts(xlim=…)` reaches only the current back end, which is Bokeh, yet a PDF is drawn by matplotlib."""
    if drawn.backend == "matplotlib" and any(getattr(each, "group", "") == _CARRIER for each in overlay):
        bokeh, own = (hv.Store.lookup_options(backend, overlay, "plot").kwargs for backend in STYLES)
        axes, missed = drawn.handles["axis"], {name: bokeh[name] for name in _FOLLOWED if name in bokeh.keys() - own}
        for name in missed.keys() & {"xlim", "ylim"}:  # HoloViews leaves an end open with NaN or None.
            missed[name] = [None if end is None or math.isnan(end) else end for end in missed[name]]
        axes.set(**missed)


# Only an overlay's own hook sees its options, and `*` makes a new overlay. So all get it, and it acts on ours alone.
_hooks = hv.Store.lookup_options("matplotlib", hv.Overlay(), "plot").kwargs.get("hooks", [])
hv.opts.defaults(hv.Options("Overlay", hooks=[*_hooks, _follow_bokeh]), backend="matplotlib")


def _finish_matplotlib(size: Inches, theme: str, drawn: Any, _: object) -> None:
    axes = drawn.handles["axis"]
    axes.set_box_aspect(size[1] / size[0])  # HoloViews' own aspect is wrong if just one axis is logarithmic.
    paint(axes, theme)


def _finish_bokeh(theme: str, drawn: Any, _: object) -> None:
    figure, (ink, surface) = drawn.state, (shade(role, theme) for role in ("ink", "surface"))
    figure.update(background_fill_color=surface, border_fill_color=surface, outline_line_color=shade("rule", theme))
    figure.title.text_color, figure.grid.grid_line_color = ink, shade("grid", theme)
    for part in ("axis_label_text", "major_label_text", "axis_line", "major_tick_line", "minor_tick_line"):
        setattr(figure.axis, f"{part}_color", ink)
    for legend in figure.legend:
        legend.update(label_text_color=ink, background_fill_color=surface, border_line_color=None)


def _surroundings(plot: Plot, frame: Frame, title: str, size: Inches | None, theme: str) -> dict[str, dict[str, Any]]:
    """The options of the whole plot, for each back end."""
    shared = {
        "title": title,
        "xlabel": plot.x.label,
        "ylabel": plot.y.label,
        "logx": plot.x.log,
        "logy": plot.y.log,
        "xlim": frame.x_range,
        "ylim": frame.y_range,
        "show_grid": True,
    }
    for name, axis, (start, end) in (("xticks", plot.x, frame.x_range), ("yticks", plot.y, frame.y_range)):
        if ticks := [tick for tick in axis.ticks if start <= tick[0] <= end]:
            shared[name] = ticks
    (left, right), (bottom, top) = frame.x_range, frame.y_range
    width, height = size or _INCHES
    if plot.equal_aspect:
        aspect = (right - left) / (top - bottom)
        width = min(width, height * aspect) if size else height * aspect
        height = width / aspect
    legend = {"loc": "upper left", "bbox_to_anchor": (1.02, 1), "frameon": False, "handlelength": 3}
    return {
        "bokeh": shared
        | {
            "frame_width": round(width * _PIXELS_PER_INCH),
            "frame_height": round(height * _PIXELS_PER_INCH),
            "hooks": [partial(_finish_bokeh, theme)],
            "legend_position": "right",
            "active_tools": ["box_zoom"],
        },
        "matplotlib": shared
        | {
            "aspect": "auto",
            "hooks": [partial(_finish_matplotlib, (width, height), theme)],
            # As a percentage of HoloViews' four inches, of which the axes take seven tenths.
            "fig_size": 100 * max(width, height) / (4 * 0.7),
            "legend_opts": legend | {"labelcolor": shade("ink", theme)},
        },
    }


def _middle(axis: Axis, span: Span) -> float:
    return math.sqrt(math.prod(span)) if axis.log else sum(span) / 2


def overlay_of(
    name: str,
    settings: Mapping[str, object],
    curves: str | Iterable[str] | None,
    cursor: bool,
    figsize: Inches | None,
    runs: object,
) -> Any:
    plot, size = plot_called(name), None if figsize is None else checked_size(figsize)
    given = read_for(f"the plot {name}", (*plot.inputs, "theme"), settings)
    plot, frame, values = compose(plot, values_of(Settings(**WHOLE | given)), given, curves, cursor, runs)
    title = "\n".join(filter(None, [plot.title, frame.caption, standing(plot, frame, values)])).replace("**", "")
    theme = values["theme"]
    _load_extension()
    # `*` keeps the options of elements, but not those of their overlay. So two unseen corners carry the plot's.
    axes = hv.Dimension("x", label=plot.x.label), hv.Dimension("y", label=plot.y.label or "y")
    carrier = hv.Scatter((list(frame.x_range), list(frame.y_range)), *axes, group=_CARRIER)
    for backend, options in _surroundings(plot, frame, title, size, theme).items():
        carrier.opts(backend=backend, alpha=0, axiswise=True, color=shade("ink", theme), **options)
    if frame.note:
        plot = replace(plot, layers=(*plot.layers, _NOTE))
        place = _middle(plot.x, frame.x_range), _middle(plot.y, frame.y_range)
        frame = frame.with_layers({_NOTE.name: words((*place, textwrap.fill(frame.note.replace("**", ""), 50)))})
    elements = []
    for layer in filled(plot, frame):
        drawn = element(layer, frame.layers[layer.name], axes, layer.label and layer.words)
        for backend, style in STYLES.items():
            look = style(layer, layer.name in frame.muted, theme)
            drawn.opts(backend=backend, show_legend=bool(layer.label), axiswise=True, **look)
        elements.append(drawn)
    # Or a layout would give all plots against α one range.
    return hv.Overlay([*elements, carrier]).opts(backend="bokeh", axiswise=True)
