"""The ways in which a well-formed request can fail."""

import math
from typing import Any


class CapacityError(ValueError):
    """No student fits all the examples: α lies beyond the capacity, which `capacity` holds."""

    def __init__(self, alpha: float, capacity: float) -> None:
        super().__init__(
            f"alpha={alpha:.10g} is beyond the capacity {capacity:.10g}: no zero-error student exists. "
            "Lower alpha or noise, or allow errors: use norm='logistic', or norm='none' with a finite beta."
        )
        self.alpha = alpha
        self.capacity = capacity

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.alpha, self.capacity)


class UnsolvedError(ValueError):
    """The equations have no answer that can be trusted at `alpha`, and the message says why.

    With `rsb=1` they have one up to `limit`, and again from `resumes` on. A bent penalty has one from `penalty` up.
    """

    alpha: float
    limit, resumes, penalty = math.nan, math.inf, math.nan

    def __init__(self, message: str, alpha: float = math.nan, **bounds: float) -> None:
        super().__init__(message)
        vars(self).update(bounds, alpha=alpha)


class UnreachableError(ValueError):
    """No number of samples that a plan considers reaches its targets."""


class ConvergenceError(RuntimeError):
    """A solver missed its tolerance. Its last iterate is never returned."""
