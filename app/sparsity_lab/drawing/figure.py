"""A plot's Bokeh figure, with no data. It is built once for the process, and each page builds a copy."""

import json
from functools import cache
from typing import Any

from bokeh import models
from bokeh.embed import json_item
from bokeh.models.renderers.glyph_renderer import GlyphRenderer

from .declaration import EMPTY, Axis, Layer, Plot
from .live import source_data
from .styles import bokeh_style

FONT = "Inter, system-ui, sans-serif"
_GLYPHS: dict[str, Any] = {"line": models.Line, "points": models.Scatter, "fill": models.Patch, "text": models.Text}


def _axis(declared: Axis) -> models.Axis:
    axis: models.Axis = (models.LogAxis if declared.log else models.LinearAxis)(
        axis_label=declared.label,
        axis_label_text_font=FONT,
        axis_label_text_font_size="14px",
        axis_label_text_font_style="normal",
        axis_label_standoff=4,
        major_label_text_font=FONT,
        major_label_text_font_size="13px",
        major_tick_in=0,
        major_tick_out=4,
        minor_tick_line_color=None,
    )
    if not declared.log:
        axis.formatter = models.BasicTickFormatter(power_limit_low=-7)  # Bokeh would write 0.001 as 1.000e−3.
    if declared.ticks:
        axis.ticker = models.FixedTicker(ticks=[position for position, _ in declared.ticks])
        axis.major_label_overrides = dict(declared.ticks)
    return axis


def _renderer(layer: Layer, plot: Plot) -> Any:
    """Bokeh paints its overlay without the rest: the markers without the curves, or the curves without the axes."""
    glyph = _GLYPHS[layer.kind]
    words = {"text": "text", "text_font": {"value": FONT}} if layer.kind == "text" else {}
    return GlyphRenderer(
        name=layer.name,
        level="overlay" if layer.moves or not any(other.moves for other in plot.layers) else "glyph",
        data_source=models.ColumnDataSource(source_data(layer, EMPTY)),
        glyph=glyph(x="x", y="y", **bokeh_style(layer), **words),
        muted_glyph=glyph(x="x", y="y", **bokeh_style(layer, muted=True)) if layer.kind == "line" else None,
        selection_glyph=None,
        nonselection_glyph=None,
    )


def _toolbar(plot: Plot, renderers: list[Any]) -> models.Toolbar:
    hovers = [
        (renderer, layer.label)
        for renderer, layer in zip(renderers, plot.layers, strict=True)
        if layer.label and layer.kind in ("line", "points")
    ]
    label = models.CustomJSHover(
        args={"labels": {renderer.name: label for renderer, label in hovers}}, code="return labels[special_vars.name]"
    )
    hover = models.HoverTool(
        renderers=[renderer for renderer, _ in hovers],
        tooltips="<b>$index{label}</b> &nbsp; @x{%.4g}, @y{%.4g}",
        formatters={"$index": label, "@x": "printf", "@y": "printf"},
        line_policy="nearest",
    )
    # The wheel alone must go on scrolling the page.
    wheel, box = models.WheelZoomTool(modifiers="ctrl"), models.BoxZoomTool()
    return models.Toolbar(tools=[wheel, box, hover], active_scroll=wheel, active_drag=box)


def figure(plot: Plot) -> models.Plot:
    renderers, x_axis, y_axis = [_renderer(layer, plot) for layer in plot.layers], _axis(plot.x), _axis(plot.y)
    furniture: dict[str, Any] = {
        "below": [x_axis],
        "left": [y_axis],
        "center": [models.Grid(axis=x_axis, dimension=0), models.Grid(axis=y_axis, dimension=1)],
        # Fixed margins keep the frame still when the tick labels change.
        "min_border_left": 62,
        "min_border_right": 14,
        "min_border_top": 8,
    }
    return models.Plot(
        name=plot.name,
        title=None,
        renderers=renderers,
        **({} if plot.bare else furniture),
        x_scale=models.LogScale() if plot.x.log else models.LinearScale(),
        y_scale=models.LogScale() if plot.y.log else models.LinearScale(),
        # The browser owns the ranges, and with them the visitor's zoom.
        x_range=models.Range1d(start=1, end=2),
        y_range=models.Range1d(start=1, end=2),
        toolbar=_toolbar(plot, renderers),
        toolbar_location=None,
        sizing_mode="stretch_both",
        width=None,
        height=None,
        min_border=4,
        outline_line_color=None,
        background_fill_color=None,
        border_fill_color=None,
    )


@cache
def blueprint(plot: Plot) -> str:
    """The figure as a Bokeh document in JSON, from which the page builds it."""
    return json.dumps(json_item(figure(plot))["doc"], separators=(",", ":"))
