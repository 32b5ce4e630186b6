"""A plot as a file to keep: its data as CSV, or its picture. Both carry the settings that made them."""

import base64
import csv
import io
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .declaration import Axis, Frame, Plot, Span

CSV_FORMAT = 1
_FARTHEST, _NARROWEST = 1e30, 1e-9
"""The largest end of a zoomed axis, and its least length as a share of its ends."""

Zoom = tuple[Span, Span]


def table(plot: Plot, frame: Frame, settings: Mapping[str, str]) -> str:
    """One row a point. `piece` counts the breaks in a series, such as a jump or a gap."""
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(["series", "piece", "x", "y", "x_label", "y_label", *settings, "format", "series_label"])
    constants = [plot.x.label, plot.y.label, *settings.values(), CSV_FORMAT]
    for layer in plot.layers:
        if layer.is_data and layer.name in frame.layers:
            columns, piece = frame.layers[layer.name], 0
            for x, y in zip(columns["x"].tolist(), columns["y"].tolist(), strict=True):
                if math.isnan(x):
                    piece += 1
                elif not math.isnan(y) and y > frame.floor:
                    writer.writerow([layer.name, piece, x, y, *constants, layer.words or layer.name])
    return output.getvalue()


def checked_zoom(plot: Plot, ranges: Any) -> Zoom | None:
    """From the page's [[left, right], [bottom, top]], which it sends only if the visitor has zoomed."""
    match ranges:
        case None:
            return None
        case [[left, right], [bottom, top]] if _is_span(plot.x, left, right) and _is_span(plot.y, bottom, top):
            return (left, right), (bottom, top)
    raise ValueError("The picture cannot be drawn at this zoom. Press “Reset zoom”, and ask again")


def _is_span(axis: Axis, start: object, end: object) -> bool:
    if not (isinstance(start, int | float) and isinstance(end, int | float)):
        return False
    least = 1 / _FARTHEST if axis.log else -_FARTHEST
    return least <= start < end <= _FARTHEST and end - start > _NARROWEST * max(abs(start), abs(end), 1 / _FARTHEST)


def download(
    plot: Plot,
    values: Mapping[str, Any],
    settings: Mapping[str, str],
    file_format: str,
    *,
    footnote: str = "",
    zoom: Zoom | None = None,
) -> dict[str, str]:
    """The file, as the page expects it. A table records `settings`; a picture has the `footnote`, and the `zoom`."""
    frame = plot.frame(values)
    if file_format == "csv":
        # The mark tells spreadsheets that the Greek letters are UTF-8.
        content = table(plot, frame, settings).encode("utf-8-sig")
    else:
        from .pictures import picture

        seen = replace(frame, x_range=zoom[0], y_range=zoom[1]) if zoom else frame
        content = picture([(plot, seen)], values, file_format, footnote)
    return {"name": f"sparsity-lab-{plot.name}.{file_format}", "content": base64.b64encode(content).decode()}
