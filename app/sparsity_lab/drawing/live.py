"""What one visitor's copy of a plot shows, so that only the layers that change are sent to it."""

from typing import Any

import numpy as np

from sparsity_lab.wording import rich

from .declaration import EMPTY, Columns, Frame, Layer, Plot
from .encoding import encoded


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


class LivePlot:
    def __init__(self, plot: Plot) -> None:
        self.plot = plot
        self._shown: dict[str, tuple[Columns, int]] = {}
        """Each layer's columns, which the caches mostly share, and a hash of what was sent for them."""

    def show(self, frame: Frame) -> dict[str, Any]:
        layers = {}
        for layer in self.plot.layers:
            columns = frame.layers.get(layer.name, EMPTY)
            old_columns, old_hash = self._shown.get(layer.name, (None, None))
            if columns is not old_columns:
                data = source_data(layer, columns)
                new_hash = hash((data["x"].tobytes(), data["y"].tobytes(), *data.get("text", ())))
                self._shown[layer.name] = columns, new_hash
                if new_hash != old_hash:
                    layers[layer.name] = data | {axis: encoded(data[axis]) for axis in "xy"}
        return {**surroundings(frame), "layers": layers}
