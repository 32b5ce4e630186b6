"""What a plot is: layers that never change, and a function from settings to their data."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from sparsity_core.numerics import Array
from sparsity_lab.settings.functions import call_with, names_read

Columns = Mapping[str, Array]
Span = tuple[float, float]


@dataclass(frozen=True)
class Layer:
    """`color` is a role in the palette. A layer with a `label` appears in the legend whenever it has data."""

    name: str
    kind: Literal["line", "points", "fill", "text"]
    color: str
    label: str = ""
    width: float = 2
    """A line's width, or a marker's size, in pixels."""
    dash: tuple[int, ...] = ()
    opacity: float = 1
    marker: Literal["circle", "square", "diamond", "triangle"] = "circle"
    hollow: bool = False
    align: Literal["left", "center", "right"] = "center"
    unlisted_data: bool = False
    """It has no place in the legend, but does in the CSV."""
    schematic: bool = False
    """Its positions are arranged for the eye, so it has no place in the CSV."""
    meaning: str = ""
    """What a file calls it in words, if it has no label that can stand alone."""
    minor: bool = False
    """A line that is named in the legend, even on a plot with direct labels."""
    moves: bool = False
    """It follows a slider over curves that stand still, so the page paints it without them."""

    @property
    def words(self) -> str:
        return self.meaning or self.label

    @property
    def is_data(self) -> bool:
        return (bool(self.label) or self.unlisted_data) and not self.schematic


@dataclass(frozen=True)
class Axis:
    label: str
    log: bool = False
    ticks: tuple[tuple[float, str], ...] = ()
    """Fixed positions with their labels, in place of automatic ones."""


@dataclass(frozen=True)
class Handle:
    """Something to drag, at the values of the settings `x` and `y`.

    With no `y` it is a vertical line, and with y="0" it slides along the horizontal axis.
    """

    label: str
    x: str
    y: str = ""
    symbol: str = ""
    mirrored: bool = False
    """It sits at −x."""


@dataclass(frozen=True, eq=False)
class Frame:
    """A plot's content for one setting. A layer that is left out of `layers` is empty."""

    layers: Mapping[str, Columns]
    x_range: Span
    y_range: Span
    muted: frozenset[str] = frozenset()
    """Lines that step back, so that the others stand out."""
    caption: str = ""
    note: str = ""
    """Shown over the plot, to explain why it is empty."""
    idle_handles: frozenset[str] = frozenset()
    """The `x` of each handle that would have no effect."""
    floor: float = -math.inf
    """What stands in for zero on a log axis. Points at this height are not data."""

    def with_layers(self, *more: Mapping[str, Columns]) -> "Frame":
        added = {name: columns for layers in more for name, columns in layers.items()}
        return replace(self, layers={**self.layers, **added}) if added else self


@dataclass(frozen=True, eq=False)
class Plot:
    """The arguments of `draw` are named after settings, and it runs again, in the background, when one changes."""

    name: str
    title: str
    x: Axis
    y: Axis
    layers: tuple[Layer, ...]
    draw: Callable[..., Frame] = field(repr=False)
    handles: tuple[Handle, ...] = ()
    click: tuple[str, str] | None = None
    """The settings that a click sets to its x and y."""
    equal_aspect: bool = False
    made_with: tuple[str, ...] = ()
    """Settings that reach `draw` indirectly, through one of the tab's own inputs."""
    slow: bool = False
    """It takes whole curves or more, and lets quicker results go first."""
    backdrop: Callable[..., Mapping[str, Columns]] | None = field(default=None, repr=False)
    """A function of fewer settings, for slow layers that stand still while a quick `draw` moves a marker."""
    extra: Callable[..., Mapping[str, Columns]] | None = field(default=None, repr=False)
    """A function of settings too, for layers that the plot can do without until they are ready."""
    direct_labels: bool = False
    """On the screen, its lines are named where they lie. Pictures and print have a legend."""
    bare: bool = False
    """On the page it has no axes and no grid, which leaves all the room to a drawing."""
    explanation: str = ""
    """Offered beside the title."""

    @property
    def functions(self) -> list[Callable[..., Any]]:
        return [function for function in (self.draw, self.backdrop, self.extra) if function]

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for function in self.functions for name in names_read(function)))

    @property
    def settings(self) -> tuple[str, ...]:
        """The names that a link or an exported file records, where they are settings."""
        return tuple(dict.fromkeys(self.inputs + self.made_with))

    def frame(self, values: Mapping[str, Any]) -> Frame:
        """With all its layers."""
        more = (call_with(function, values) for function in self.functions[1:])
        return call_with(self.draw, values).with_layers(*more)


def xy(x: ArrayLike, y: ArrayLike) -> Columns:
    """The points of a line, of markers or of polygons. A NaN separates one piece from the next."""
    xs, ys = np.array(x, float, ndmin=1), np.array(y, float, ndmin=1)
    if xs.shape != ys.shape:
        xs, ys = (column.copy() for column in np.broadcast_arrays(xs, ys))
    return {"x": xs, "y": ys}


def pieces(parts: Iterable[Columns]) -> Columns:
    """Several lines or polygons in one layer."""
    parts = [part for part in parts if part["x"].size]
    joined = {axis: [values for part in parts for values in ([math.nan], part[axis])][1:] for axis in "xy"}
    return xy(np.concatenate([[], *joined["x"]]), np.concatenate([[], *joined["y"]]))


def through(points: Array) -> Columns:
    """From an array with one point to a row."""
    return xy(points[:, 0], points[:, 1])


def box(left: float, right: float, bottom: float, top: float) -> Columns:
    return xy([left, right, right, left], [bottom, bottom, top, top])


def words(*labels: tuple[float, float, str]) -> Columns:
    """The data of a text layer, from (x, y, text)."""
    return {
        **xy([x for x, _, _ in labels], [y for _, y, _ in labels]),
        "text": np.array([text for _, _, text in labels], dtype=str),
    }


EMPTY = words()
