"""A plot as a HoloViews overlay that stands alone, with its legend, in either back end."""

import sys
import textwrap
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import holoviews as hv
import holoviews.plotting.bokeh

from sparsity_lab.drawing.declaration import Frame, Layer, Plot, xy
from sparsity_lab.drawing.elements import overlay
from sparsity_lab.drawing.marks import plain_title, with_legend_complete
from sparsity_lab.drawing.palette import shade
from sparsity_lab.drawing.pictures import Inches, checked_size
from sparsity_lab.settings.kinds import values_of
from sparsity_lab.tabs.registry import Settings

from .catalogue import WHOLE, plot_called, read_for
from .composition import compose
from .models import regression_in

_INCHES, _PIXELS_PER_INCH = (5.0, 10 / 3), 96


def _surroundings(plot: Plot, frame: Frame, size: Inches | None, theme: str) -> dict[str, dict[str, Any]]:
    """The title, the size and the legend, for each back end."""
    width, height = size or _INCHES
    if plot.equal_aspect:
        (left, right), (bottom, top) = frame.x_range, frame.y_range
        aspect = (right - left) / (top - bottom)
        width = min(width, height * aspect) if size else height * aspect
        height = width / aspect
    legend = {"loc": "upper left", "bbox_to_anchor": (1.02, 1), "frameon": False, "handlelength": 3}
    return {
        "bokeh": {
            "title": plain_title(plot),
            "frame_width": round(width * _PIXELS_PER_INCH),
            "frame_height": round(height * _PIXELS_PER_INCH),
            "legend_position": "right",
            "active_tools": ["box_zoom"],
        },
        "matplotlib": {
            "title": plain_title(plot),
            # HoloViews' own aspect is wrong if just one axis is logarithmic.
            "aspect": "auto",
            "hooks": [lambda drawn, _: drawn.handles["axis"].set_box_aspect(height / width)],
            # As a percentage of HoloViews' four inches, of which the axes take seven tenths.
            "fig_size": 100 * max(width, height) / (4 * 0.7),
            "legend_opts": legend | {"labelcolor": shade("ink", theme)},
        },
    }


def overlay_of(name: str, settings: Mapping[str, object], figsize: Inches | None, **composition: Any) -> Any:
    plot, size, fit = plot_called(name), None if figsize is None else checked_size(figsize), regression_in(settings)
    given = read_for(f"the plot {name}", (*plot.inputs, "theme"), {k: x for k, x in settings.items() if k not in fit})
    plot, frame, values = compose(plot, values_of(Settings(**WHOLE | given)), given, fit, **composition)
    if frame.caption:  # An overlay has no footnote, so this is a legend entry with nothing to draw.
        caption = Layer("caption", "points", "ink", textwrap.fill(frame.caption.replace("**", ""), 28), opacity=0)
        plot = replace(plot, layers=(*plot.layers, caption))
        frame = frame.with_layers({caption.name: xy(frame.x_range[0], frame.y_range[0])})
    if not getattr(hv.extension, "_loaded", False) and "ipykernel" in sys.modules:
        hv.extension("bokeh", inline=True, logo=False)  # Sends a notebook the scripts.
    theme = values["theme"]
    return overlay(with_legend_complete(plot, frame, values), frame, theme, _surroundings(plot, frame, size, theme))
