"""Plots as SVG, PDF or PNG: their overlays side by side, over one legend and a footnote."""

import io
import textwrap
import threading
from collections.abc import Mapping, Sequence
from typing import Any

import holoviews as hv
import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sparsity_core import __version__
from sparsity_core.model import Range, shown
from sparsity_lab.wording import SUBSCRIPT

from .declaration import Frame, Layer, Plot
from .elements import overlay
from .marks import filled, is_cursor, standing, with_legend_complete
from .palette import shade

Inches = tuple[float, float]

_RENDERING = threading.Lock()
"""HoloViews and matplotlib keep their options in globals."""
_PANEL_INCHES = (4.9, 3.3)
_LEAST_PANEL_INCHES = (2.0, 1.4)
_GAP_INCHES = 0.06
_TITLE_LETTERS, _FOOTNOTE_LETTERS = 13, 18
"""To the inch."""
_SIDE = Range("figsize", 1, 30)
_SETTINGS: Any = {"font.size": 9, "mathtext.default": "regular", "pdf.fonttype": 42, "svg.hashsalt": "sparsity-lab"}


def checked_size(figsize: Any) -> Inches:
    try:
        width, height = figsize
        return _SIDE.number(width), _SIDE.number(height)
    except (TypeError, ValueError):
        allowed = f"a width and a height in inches, each from {_SIDE.low:g} to {_SIDE.high:g}"
        raise ValueError(f"figsize must be {allowed}, got {shown(figsize)}") from None


def _typeset(text: str) -> str:
    return SUBSCRIPT.sub(r"$_{\1}$", text.replace("**", "").replace("$", r"\$"))


def _wrapped(text: str, letters: float) -> str:
    lines = (textwrap.fill(line, round(letters), break_long_words=False) for line in text.splitlines())
    return _typeset("\n".join(lines))


def _draw(axes: Any, plot: Plot, frame: Frame, theme: str, width: float) -> dict[Layer, Any]:
    """Returns what stands for each layer in the legend."""
    # A zoom into a thin strip would leave no room for anything at equal scales.
    (left, right), (bottom, top) = frame.x_range, frame.y_range
    aspect = "equal" if plot.equal_aspect and 0.4 < (right - left) / (top - bottom) < 4 else "auto"
    whole = overlay(plot, frame, theme, {"matplotlib": {"aspect": aspect}})
    whole.opts(backend="matplotlib", show_legend=False, show_title=False)
    drawn = hv.renderer("matplotlib").get_plot(whole, fig=axes.figure, axis=axes)
    title = _wrapped(f"{plot.title}\n{frame.caption}".strip(), _TITLE_LETTERS * (width - 0.7))
    axes.set_title(title, loc="left", fontsize=9.5, color=shade("ink", theme))
    for axis, declared in ((axes.xaxis, plot.x), (axes.yaxis, plot.y)):
        if declared.ticks:
            axis.set_ticks([], minor=True)  # A short log axis would label these too.
    for label in axes.texts:
        # Matplotlib cannot even clip a label that a deep zoom has left far outside.
        x, y = label.get_position()
        label.set(text=_typeset(label.get_text()), clip_on=True, visible=left <= x <= right and bottom <= y <= top)
    upright = Line2D([], [], ls="", marker="|", ms=9, color=shade("ink", theme))
    return {
        layer: upright if layer.kind == "line" and is_cursor(layer) else part.handles["artist"]
        for layer, part in zip(filled(plot, frame), drawn.subplots.values(), strict=False)
        if layer.label
    }


def _legend(figure: Figure, swatches: Mapping[tuple[str, str], Any], theme: str) -> Any:
    """With as many columns as fit. `swatches` are by their words and colour."""
    look: Any = {"frameon": False, "handlelength": 3, "columnspacing": 1.2, "borderaxespad": 0, "fontsize": 8}
    entries = list(swatches.values()), [_typeset(words) for words, _ in swatches]
    for count in range(min(len(swatches), 6), 0, -1):
        legend = figure.legend(*entries, loc="lower center", ncols=count, labelcolor=shade("ink", theme), **look)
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
    """The panels two to a row. The footnote gains what is approximate, and the version."""
    columns = min(len(panels), 2)
    rows = -(-len(panels) // columns)
    width = size[0] if size else _PANEL_INCHES[0] * columns + 0.3
    with _RENDERING, mpl.rc_context(_SETTINGS):
        figure = FigureCanvasAgg(Figure()).figure
        swatches, below = dict[tuple[str, str], Any](), []
        for index, (plot, frame) in enumerate(panels, start=1):
            marked = with_legend_complete(plot, frame, values, footnote is not None)
            drawn = _draw(figure.add_subplot(rows, columns, index), marked, frame, theme, width / columns)
            swatches |= {(layer.words, layer.color): swatch for layer, swatch in drawn.items()}
        figure.set_size_inches(width, _PANEL_INCHES[1] * rows)
        if footnote is not None:
            version = f"Sparsity Lab {__version__}".replace(" ", "\N{NO-BREAK SPACE}")
            closing = f"{standing(panels, values)} {version}".strip()
            lines = _wrapped(f"{footnote}\n{closing}".strip(), _FOOTNOTE_LETTERS * width)
            below.append(figure.text(0.5, 0, lines, ha="center", va="bottom", size=7, color=shade("soft", theme)))
        if swatches:
            below.append(_legend(figure, swatches, theme))
        _lay_out(figure, below, rows, size)
        output = io.BytesIO()
        figure.savefig(output, format=file_format, dpi=300)
    return output.getvalue()
