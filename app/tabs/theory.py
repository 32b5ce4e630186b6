"""Theory."""

from .base import Tab


class Theory(Tab):
    name = "theory"
    plots = ()
