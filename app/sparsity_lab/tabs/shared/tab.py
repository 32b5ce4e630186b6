"""What the session asks of a tab. Its layout and prose are in the tab.html of its folder."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from sparsity_lab.drawing.declaration import Plot


class Flag(str):
    """A value for `data-when` to test, among a tab's texts. One named after an automatic setting fills its box."""


@dataclass(frozen=True, eq=False)
class Texts:
    """`write` is a function of settings. It gives each `data-text` element `Markup`, or text for `wording.rich`."""

    write: Callable[..., Mapping[str, str]]
    headline: str = "sentence"
    """The main text. It says so while there are none yet, or if they cannot be computed."""
    slow: bool = False
    """It can take long at ordinary settings, and so runs in a process that can be stopped."""


@dataclass(frozen=True, eq=False)
class View:
    """What is on the screen together. Its functions run in the background."""

    plots: tuple[Plot, ...]
    texts: tuple[Texts, ...] = ()
    snippet: Callable[..., str] = lambda: ""
    """A function of settings, for a Python program that prints the numbers in view."""


class Tab:
    """One visitor's tab, made when first opened. Its methods run on the event loop, so they must be quick.

    Only a tab with something of its own to remember needs any. It calls `refresh`, from any thread, when that changes.
    """

    name: ClassVar[str]
    views: ClassVar[Mapping[str, View]]
    selector: ClassVar[str] = ""
    """The setting that picks among several views. A single view has the key ""."""
    context: ClassVar[Mapping[str, Any]] = {}
    """Constants for the tab's template."""
    launch: ClassVar[str] = ""
    """The action of a button that starts seeded work, whose result an exported file shows."""
    plots: ClassVar[tuple[Plot, ...]]

    def __init_subclass__(cls) -> None:
        cls.plots = tuple(dict.fromkeys(plot for view in cls.views.values() for plot in view.plots))

    def __init__(self, settings: Any, refresh: Callable[[], None]) -> None:
        self.settings, self._refresh = settings, refresh

    def refresh(self) -> None:
        if self.settings.tab == self.name:
            self._refresh()

    @classmethod
    def view_at(cls, settings: Any) -> View:
        return cls.views[getattr(settings, cls.selector) if cls.selector else ""]

    @classmethod
    def idle(cls, texts: Mapping[str, str]) -> Collection[str]:
        """The settings that have no effect on this tab, given all as text. Links and downloads leave them out."""
        return ()

    @property
    def view(self) -> View:
        return self.view_at(self.settings)

    def inputs(self) -> dict[str, Any]:
        """What the view's functions may ask for besides settings. It is called before each redraw."""
        return {}

    def texts(self) -> dict[str, str]:
        """Texts that take no computing."""
        return {}

    def flags(self) -> dict[str, str]:
        """What `data-when` may test besides settings."""
        return {}

    def act(self, action: str) -> None:
        """Respond to a button with this `data-action`. A ValueError reaches the visitor as a notice."""
        raise ValueError(f"the {self.name} tab has no action called {action!r}")

    def work(self) -> Any:
        """What `launch` has finished, in a form that pickles. If that is needed and missing, it raises a ValueError."""

    def finish(self, work: Any) -> None:
        """For a recording: take another tab's `work`, or if that is None, do it for these settings and wait."""

    def close(self) -> None:
        """Stop any work of its own, because the page has gone."""
