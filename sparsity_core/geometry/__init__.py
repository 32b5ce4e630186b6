"""A quadratic loss in two dimensions, minimised over the ball ‖w‖_p ≤ radius."""

from .minimum import ConstrainedMinimum, constrained_minimum

__all__ = ["ConstrainedMinimum", "constrained_minimum"]
