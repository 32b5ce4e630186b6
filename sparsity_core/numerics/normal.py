"""The standard normal distribution."""

import math

import numpy as np
from scipy.special import erfcx, ndtr

from .arrays import Array

PEAK = 1 / math.sqrt(2 * math.pi)


def density(x: Array) -> Array:
    """φ(x)."""
    return np.asarray(PEAK * np.exp(-0.5 * x * x))


def tail(x: Array) -> Array:
    """The paper's H(x), the probability of exceeding x."""
    return np.asarray(ndtr(-x))


def tails(x: Array) -> tuple[Array, Array]:
    """H(x) and Φ(x), each with its relative accuracy, for the price of one."""
    less = ndtr(-abs(x))
    more, right = 1 - less, x > 0
    return np.where(right, less, more), np.where(right, more, less)


def hazard(x: Array) -> Array:
    """φ(x)/H(x), the inverse of Mills' ratio. It tends to x on the right, and to 0 on the left."""
    return np.asarray(math.sqrt(2 / math.pi) / erfcx(x / math.sqrt(2)))
