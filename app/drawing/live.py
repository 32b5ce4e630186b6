"""One visitor's copy of a plot, kept current by assigning the data of only those layers that changed."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..wording import rich
from .declaration import EMPTY, Columns, Frame, Layer, Plot
from .figure import new_figure


def source_data(layer: Layer, columns: Columns) -> dict[str, Any]:
    """The columns as the layer's glyph reads them. Single precision is finer than any screen, and half the size."""
    x, y = columns["x"].astype(np.float32), columns["y"].astype(np.float32)
    return {"x": x, "y": y, **({"text": columns["text"].tolist()} if layer.kind == "text" else {})}


def surroundings(frame: Frame) -> dict[str, Any]:
    """What the page needs of a frame besides its data."""
    return {
        "x": [float(end) for end in frame.x_range],
        "y": [float(end) for end in frame.y_range],
        "muted": sorted(frame.muted),
        "caption": str(rich(frame.caption)),
        "note": str(rich(frame.note)),
        "idleHandles": sorted(frame.idle_handles),
    }


def _same(old: Columns | None, new: Columns) -> bool:
    if old is None or old.keys() != new.keys():
        return False
    return old is new or all(old[name].tobytes() == new[name].tobytes() for name in new)


class LivePlot:
    def __init__(self, plot: Plot) -> None:
        self.plot = plot
        self.figure = new_figure(plot)
        self._sources = [renderer.data_source for renderer in self.figure.renderers]
        self._arguments: dict[str, Any] | None = None
        self._shown: dict[str, Columns] = {}
        self.surroundings: dict[str, Any] = {}

    def update(self, values: Mapping[str, Any]) -> None:
        arguments = self.plot.arguments(values)
        if arguments != self._arguments:
            self.show(self.plot.draw(**arguments))
            self._arguments = arguments

    def show(self, frame: Frame) -> None:
        for layer, source in zip(self.plot.layers, self._sources, strict=True):
            columns = frame.layers.get(layer.name, EMPTY)
            if not _same(self._shown.get(layer.name), columns):
                source.data = source_data(layer, columns)
                self._shown[layer.name] = columns
        self.surroundings = surroundings(frame)
        self._arguments = None

    def forget(self) -> None:
        """Send everything again with the next update."""
        self._arguments, self._shown = None, {}
