"""Many frames and texts in few bytes. recordings.js reads them back."""

import base64
import gzip
import json
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .declaration import Columns, Layer
from .encoding import Column, byte_planes, without_mirror_image
from .live import source_data


def compressed(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, compresslevel=6, mtime=0)).decode()


class Pack:
    """Keeps each distinct thing once, and gives the number by which to ask for it.

    Columns lose the last `dropped_bits` of single precision's 23, by rounding.
    """

    def __init__(self, dropped_bits: int) -> None:
        self._dropped_bits = dropped_bits
        self._items: dict[str, int] = {}
        self._columns: dict[bytes, int] = {}
        self._shapes: list[tuple[int, int]] = []
        self._numbers: list[NDArray[np.uint32]] = [np.empty(0, np.uint32)]

    def item(self, value: object) -> int:
        text = json.dumps(value, allow_nan=False, separators=(",", ":"), ensure_ascii=False)
        return self._items.setdefault(text, len(self._items))

    def layer(self, layer: Layer, columns: Columns) -> int:
        data = source_data(layer, columns)
        return self.item([self._column(data.pop("x")), self._column(data.pop("y")), *data.values()])

    def _column(self, column: Column) -> int:
        key = column.tobytes()
        if key not in self._columns:
            self._columns[key] = len(self._columns)
            kept, sign = without_mirror_image(column)
            self._shapes.append((column.size, sign))
            self._numbers.append(kept.view(np.uint32))
        return self._columns[key]

    def packed(self, **index: Any) -> dict[str, Any]:
        rounded = (np.concatenate(self._numbers) + (1 << self._dropped_bits) // 2) >> self._dropped_bits
        index |= {"shapes": self._shapes, "items": [json.loads(item) for item in self._items]}
        return {
            "droppedBits": self._dropped_bits,
            "numbers": compressed(byte_planes(rounded.astype(np.int32))),
            "index": compressed(json.dumps(index, separators=(",", ":"), ensure_ascii=False).encode()),
        }
