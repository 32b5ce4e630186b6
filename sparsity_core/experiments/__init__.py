"""Finite perceptrons, trained on seeded random problems, to set beside the theory."""

from .runs import Runs, run

__all__ = ["Runs", "run"]
