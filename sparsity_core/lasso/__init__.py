"""The Lasso in regression: a noisy cubic, fitted with twenty features of which three matter."""

from .example import CubicExample, cubic_example

__all__ = ["CubicExample", "cubic_example"]
