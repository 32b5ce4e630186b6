"""Experiment."""

from .base import Tab


class Experiment(Tab):
    name = "experiment"
    plots = ()
