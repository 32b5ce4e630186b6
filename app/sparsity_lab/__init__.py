"""Sparsity Lab's plots and tabs, for a notebook or one's own Panel app. The numbers are in `sparsity_core`.

HoloViews and Panel are imported on first use, so that the commands start quickly.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .notebook.viewer import Viewer

__all__ = ["plot", "view"]


def plot(
    name: str,
    *,
    curves: str | Iterable[Any] | None = None,
    cursor: bool = True,
    figsize: tuple[float, float] | None = None,
    runs: object = None,
    **settings: Any,
) -> Any:
    """One of the app's plots, to show, overlay or save.

    Args:
        name: The plot, such as "error". An unknown name raises a ValueError that lists the good ones.
        curves: The legend's entries to keep, such as ["L1", "convex"]. None keeps them all.
        cursor: Whether to mark the current α, threshold or penalty.
        figsize: The width and height of the axes, in inches.
        runs: A result of `sc.experiments.run`, a table of them, or a list of either, to show as means with error
            bars, each beside the theory of its own model.
        settings: The keys of the app's links, with Python values or a link's text. `theme` may be "dark".
            `norm` may also be "lasso", "mcp", "scad" or a `sc.Penalty`, with their options as in `sc.solve`.

    Returns:
        A HoloViews overlay, for Bokeh or matplotlib. Its legend says which curves are approximate.

    Example:
        >>> import sparsity_lab as lab
        >>> overlay = lab.plot("error", curves=["L1", "convex"], cursor=False, sparsity=0.1)
        >>> [each.label for each in overlay if each.label]
        ['L1 (approx.)', 'Convex L1']
    """
    from .notebook.plots import overlay_of

    return overlay_of(name, settings, figsize, curves=curves, cursor=cursor, runs=runs)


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
