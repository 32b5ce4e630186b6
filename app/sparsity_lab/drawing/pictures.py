"""Plots as SVG, PDF or PNG, through HoloViews' matplotlib back end."""

import io
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

import holoviews as hv
import holoviews.plotting.mpl
import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from sparsity_core import __version__
from sparsity_core.model import Range, shown
from sparsity_lab.wording import SUBSCRIPT

from .declaration import Frame, Layer, Plot
from .elements import RENDERING, element, filled
from .marks import is_cursor, standing, with_approximations_marked
from .palette import shade
from .styles import matplotlib_style

Inches = tuple[float, float]

_PANEL_INCHES = (4.9, 3.3)
_LEAST_PANEL_INCHES = (2.0, 1.4)
_GAP_INCHES = 0.06
_TITLE_LETTERS, _FOOTNOTE_LETTERS = 13, 18
"""To the inch."""
_SIDE = Range("figsize", 1, 30)
_SETTINGS: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "mathtext.default": "regular",
    "pdf.fonttype": 42,
    "svg.hashsalt": "sparsity-lab",
}


def checked_size(figsize: Any) -> Inches:
    try:
        width, height = figsize
        return _SIDE.number(width), _SIDE.number(height)
    except (TypeError, ValueError):
        allowed = f"a width and a height in inches, each from {_SIDE.low:g} to {_SIDE.high:g}"
        raise ValueError(f"figsize must be {allowed}, got {shown(figsize)}") from None


def paint(axes: Any, theme: str) -> None:
    """Gives all but the data the theme's colours."""
    for area in (axes, axes.figure):
        area.set_facecolor(shade("surface", theme))
    axes.tick_params(which="both", colors=shade("ink", theme), grid_color=shade("grid", theme))
    for part in (axes.title, axes.xaxis.label, axes.yaxis.label, *axes.spines.values()):
        part.set_color(shade("ink", theme))


def _typeset(text: str) -> str:
    return SUBSCRIPT.sub(r"$_{\1}$", text.replace("**", "").replace("$", r"\$"))


def _wrapped(text: str, letters: float) -> str:
    lines = text.replace("**", "").splitlines()
    return _typeset("\n".join(textwrap.fill(line, round(letters), break_long_words=False) for line in lines))


def _swatch(layer: Layer, muted: bool, theme: str) -> Any:
    look, label = matplotlib_style(layer, muted, theme), _typeset(layer.words)
    if layer.kind == "fill":
        return Patch(label=label, facecolor=look["facecolor"], alpha=look["alpha"])
    if layer.kind == "line" and is_cursor(layer):
        return Line2D([], [], label=label, ls="", marker="|", ms=9, color=look["color"])
    if layer.kind == "line":
        return Line2D([], [], label=label, **look)
    return Line2D(
        [],
        [],
        label=label,
        ls="",
        marker=look["marker"],
        ms=look["s"] ** 0.5,
        mec=look["edgecolors"],
        mfc=look["facecolors"],
    )


def _draw(axes: Any, plot: Plot, frame: Frame, theme: str, width: float) -> list[Layer]:
    """Returns the layers that have data."""
    if layers := filled(plot, frame):
        drawn = hv.Overlay(
            [
                element(layer, frame.layers[layer.name]).opts(
                    backend="matplotlib", **matplotlib_style(layer, layer.name in frame.muted, theme)
                )
                for layer in layers
            ]
        ).opts(backend="matplotlib", aspect="auto", show_legend=False)
        hv.renderer("matplotlib").get_plot(drawn, fig=axes.figure, axis=axes)
    axes.set(xscale="log" if plot.x.log else "linear", yscale="log" if plot.y.log else "linear")
    for axis, declared in ((axes.xaxis, plot.x), (axes.yaxis, plot.y)):
        if declared.ticks:
            axis.set_ticks(*zip(*declared.ticks, strict=True))
            axis.set_ticks([], minor=True)  # A short log axis would label these too.
    # After the ticks, which stretch an axis to take them all in.
    axes.set(xlim=frame.x_range, ylim=frame.y_range, xlabel=plot.x.label, ylabel=plot.y.label)
    # A zoom into a thin strip would leave no room for anything at equal scales.
    (left, right), (bottom, top) = frame.x_range, frame.y_range
    axes.set_aspect("equal" if plot.equal_aspect and 0.4 < (right - left) / (top - bottom) < 4 else "auto")
    axes.grid(True)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_zorder(-1)  # HoloViews counts the layers from 0, which is below the usual grid.
    axes.set_title("")
    title = _wrapped(f"{plot.title}\n{frame.caption}", _TITLE_LETTERS * (width - 0.7))
    axes.set_title(title, loc="left", fontsize=9.5, color=shade("ink", theme))
    for label in axes.texts:
        # Matplotlib cannot even clip a label that a deep zoom has left far outside.
        x, y = label.get_position()
        label.set(clip_on=True, visible=left <= x <= right and bottom <= y <= top)
    note = _wrapped(frame.note, _TITLE_LETTERS * (width - 0.7))
    axes.text(0.5, 0.5, note, transform=axes.transAxes, ha="center", va="center", size=8, color=shade("ink", theme))
    paint(axes, theme)
    return layers


def _legend(figure: Figure, swatches: list[Any], theme: str) -> Any:
    """With as many columns as fit."""
    look: Any = {"frameon": False, "handlelength": 3, "columnspacing": 1.2, "borderaxespad": 0, "fontsize": 8}
    for count in range(min(len(swatches), 6), 0, -1):
        legend = figure.legend(
            handles=swatches, loc="lower center", ncols=count, labelcolor=shade("ink", theme), **look
        )
        if count == 1 or legend.get_window_extent().width <= figure.bbox.width:
            break
        legend.remove()
    return legend


def _lay_out(figure: Figure, below: list[Any], rows: int, size: Inches | None) -> None:
    """Stacks what goes below the panels, from the bottom up. The panels get the rest of `size`, or their usual room."""
    heights = [each.get_window_extent().height / figure.dpi + _GAP_INCHES for each in below]
    taken, width = _GAP_INCHES + sum(heights), figure.get_figwidth()
    height = size[1] if size else _PANEL_INCHES[1] * rows + taken
    least_height = _LEAST_PANEL_INCHES[1] * rows + taken
    widths = [each.get_window_extent().width / figure.dpi for each in below]
    least_width = max([_LEAST_PANEL_INCHES[0] * len(figure.axes) / rows, *widths])
    if size and (height < least_height or width < least_width):
        needed = f"{max(width, least_width + 0.05):.1f}x{max(height, least_height + 0.05):.1f}"
        raise ValueError(f"figsize leaves no room for the plot, its legend and its footnote: they need {needed} inches")
    figure.set_size_inches(max(width, least_width), height)
    for index, each in enumerate(below):
        place = (0.5, (_GAP_INCHES + sum(heights[:index])) / height)
        (each.set_bbox_to_anchor if each in figure.legends else each.set_position)(place)
    figure.set_layout_engine("constrained", rect=(0, taken / height, 1, 1 - taken / height))


def picture(
    panels: Sequence[tuple[Plot, Frame]],
    values: Mapping[str, Any],
    file_format: str,
    footnote: str | None = "",
    theme: str = "light",
    size: Inches | None = None,
) -> bytes:
    """The panels two to a row, over one legend and a footnote. That gains what is approximate, and the version."""
    columns = min(len(panels), 2)
    rows = -(-len(panels) // columns)
    width = size[0] if size else _PANEL_INCHES[0] * columns + 0.3
    with RENDERING, mpl.rc_context(_SETTINGS):
        figure = Figure()
        FigureCanvasAgg(figure)
        swatches = {}
        for index, (plot, frame) in enumerate(panels, start=1):
            axes, marked = figure.add_subplot(rows, columns, index), with_approximations_marked(plot, frame, values)
            for layer in _draw(axes, marked, frame, theme, width / columns):
                if layer.label:
                    swatches[layer.words, layer.color] = _swatch(layer, layer.name in frame.muted, theme)
        figure.set_size_inches(width, _PANEL_INCHES[1] * rows)
        below = []
        if footnote is not None:
            standings = dict.fromkeys(standing(plot, frame, values) for plot, frame in panels)
            closing = " ".join(
                filter(None, [*standings, f"Sparsity\N{NO-BREAK SPACE}Lab\N{NO-BREAK SPACE}{__version__}"])
            )
            lines = _wrapped(f"{footnote}\n{closing}".strip(), _FOOTNOTE_LETTERS * width)
            below.append(figure.text(0.5, 0, lines, ha="center", va="bottom", size=7, color=shade("soft", theme)))
        if swatches:
            below.append(_legend(figure, list(swatches.values()), theme))
        _lay_out(figure, below, rows, size)
        output = io.BytesIO()
        figure.savefig(output, format=file_format, dpi=300)
    return output.getvalue()
