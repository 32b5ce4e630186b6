"""Lasso."""

from .base import Tab


class Lasso(Tab):
    name = "lasso"
    plots = ()
