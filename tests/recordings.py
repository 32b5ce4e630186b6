"""Reads a pack of recordings, as recordings.js does."""

import base64
import gzip
import json
import re

import numpy as np


def _inflated(text):
    return gzip.decompress(base64.b64decode(text))


def _columns(pack, shapes):
    planes = np.frombuffer(_inflated(pack["numbers"]), np.uint8).reshape(4, -1)
    codes = planes.T.copy().view("<u4").ravel()
    steps = (codes >> 1) ^ -(codes & 1)
    numbers = (steps.cumsum(dtype=np.uint32).cumsum(dtype=np.uint32) << pack["droppedBits"]).view(np.float32)
    stored = np.split(numbers, np.cumsum([(length + 1) // 2 if sign else length for length, sign in shapes]))
    return [
        np.concatenate([sign * kept[::-1][: length - kept.size], kept])
        for kept, (length, sign) in zip(stored, shapes, strict=False)
    ]


class Recorded:
    def __init__(self, index, items, columns):
        vars(self).update(index)
        self._items, self._columns = items, columns

    def at(self, settings):
        """The flags, the texts, and each plot's surroundings with the layers that are not empty."""
        flags, texts, plots = {}, {}, {plot: {"layers": {}} for plot in self.layers}
        for table in self.tables:
            row = 0
            for name in table["follows"]:
                row = row * len(self.stops[name]) + self.stops[name].index(settings[name])
            entry = self._items[table["entries"][row]]
            flags |= entry.get("values", {})
            texts |= {name: self._items[item] for name, item in entry.get("texts", {}).items()}
            for name, item in entry.get("layers", {}).items():
                plots[table["plot"]]["layers"][name] = [self._columns[column] for column in self._items[item][:2]]
            if "surroundings" in entry:
                plots[table["plot"]] |= self._items[entry["surroundings"]]
        return flags, texts, plots


def unpacked(pack):
    index = json.loads(_inflated(pack["index"]))
    columns = _columns(pack, index["shapes"])
    return [Recorded(recording, index["items"], columns) for recording in index["recordings"]]


def in_file(html):
    return unpacked(json.loads(re.search(r'<script id="pack"[^>]*>(.*?)</script>', html)[1]))
