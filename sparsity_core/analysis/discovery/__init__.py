"""A test for each input of a real study, what a pilot says of its inputs, and the files that hold such data."""

from .data import as_table, numbers
from .files import read_table
from .pilot import Pilot
from .testing import discover, scores

__all__ = ["Pilot", "as_table", "discover", "numbers", "read_table", "scores"]
