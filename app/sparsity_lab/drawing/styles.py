"""How a layer looks, in the terms of each back end."""

from typing import Any

from .declaration import Layer
from .palette import shade

MUTED_WIDTH, MUTED_OPACITY = 0.55, 0.8
"""The share of its width and of its opacity that a muted line keeps."""
TEXT_SIZE = 13
_POINTS_PER_PIXEL = 0.6
_MATPLOTLIB_MARKERS = {"circle": "o", "square": "s", "diamond": "d", "triangle": "^"}


def _look(layer: Layer, muted: bool, theme: str) -> tuple[str, str, float, float]:
    """The colours of the outline and of the face, the width and the opacity."""
    width, opacity = layer.width * (MUTED_WIDTH if muted else 1), layer.opacity * (MUTED_OPACITY if muted else 1)
    return shade(layer.color, theme), shade("surface" if layer.hollow else layer.color, theme), width, opacity


def bokeh_style(layer: Layer, muted: bool = False, theme: str = "light") -> dict[str, Any]:
    color, face, width, opacity = _look(layer, muted, theme)
    outline = {"line_color": color, "line_alpha": opacity}
    by_kind: dict[str, dict[str, Any]] = {
        "line": {**outline, "line_width": width, "line_dash": list(layer.dash)},
        "points": {
            **outline,
            "line_width": 2 if layer.hollow else 0.5,
            "fill_color": face,
            "fill_alpha": opacity,
            "size": width,
            "marker": layer.marker,
        },
        "fill": {"fill_color": color, "fill_alpha": opacity, "line_color": None},
        "text": {
            "text_color": color,
            "text_align": layer.align,
            "text_baseline": "middle",
            "text_font_size": f"{TEXT_SIZE}px",
        },
    }
    return by_kind[layer.kind]


def matplotlib_style(layer: Layer, muted: bool = False, theme: str = "light") -> dict[str, Any]:
    color, face, width, opacity = _look(layer, muted, theme)
    points = width * _POINTS_PER_PIXEL
    # Matplotlib measures dashes in line widths.
    dashes = (0, tuple(length / width for length in layer.dash)) if layer.dash else "solid"
    by_kind: dict[str, dict[str, Any]] = {
        "line": {"color": color, "linewidth": points, "linestyle": dashes, "alpha": opacity},
        "points": {
            "edgecolors": color,
            "facecolors": face,
            "s": points**2,
            "marker": _MATPLOTLIB_MARKERS[layer.marker],
            "alpha": opacity,
        },
        # Both, since HoloViews may fill in either with a default of its own.
        "fill": {"color": color, "facecolor": color, "alpha": opacity, "linewidth": 0},
        "text": {"color": color, "horizontalalignment": layer.align, "size": TEXT_SIZE * _POINTS_PER_PIXEL},
    }
    return by_kind[layer.kind]


STYLES = {"bokeh": bokeh_style, "matplotlib": matplotlib_style}
