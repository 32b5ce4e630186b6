"""Sparsity Lab's plots and tabs, for a notebook or one's own Panel app. The numbers are in `sparsity_core`.

HoloViews and Panel are imported on first use, so that the commands start quickly.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .notebook.viewer import Viewer

__all__ = ["plot", "view"]


def plot(name: str, **settings: Any) -> Any:
    """One of the app's plots as a HoloViews overlay, for Bokeh or matplotlib: `plot("error", norm="L1")`.

    The settings are the keys of the app's links, with Python values or a link's text.
    An unknown name, or a bad setting, raises a ValueError that lists the good ones.
    """
    from .notebook.plots import overlay_of

    return overlay_of(name, settings)


def view(name: str | None = None, *, height: int = 720, **settings: Any) -> "Viewer":
    """The app, or one of its tabs, for a notebook or one's own Panel app.

    Args:
        name: "explore", "plan", "theory", "experiment", "lasso" or "paper". Without it, the whole app.
        height: In pixels. The width is that of whatever holds it.
        settings: The keys of the app's links, with Python values, a link's text, or widgets to follow.

    Returns:
        A Panel `Viewer` whose parameters are the settings.

    Example:
        >>> import sparsity_lab as lab
        >>> viewer = lab.view("explore", norm="L1", sparsity="10%")
        >>> viewer.alpha = 1.2
        >>> viewer.sparsity, viewer.alpha
        (0.1, 1.2)
    """
    from .notebook.viewer import viewer_of

    return viewer_of(name, settings, height)
