"""Paper."""

from .base import Tab


class Paper(Tab):
    name = "paper"
    plots = ()
