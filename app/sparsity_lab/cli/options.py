"""Command-line options that several commands share."""

import argparse
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np

from sparsity_core.model import ALPHAS, OPTIONS, SHAPES, Range, shown
from sparsity_core.theory import METHODS
from sparsity_lab.settings.numbers import read_count, read_number, read_numbers, read_share, read_teacher

from .files import read_destination

Commands: TypeAlias = "argparse._SubParsersAction[Any]"
T = TypeVar("T")

JOBS = Range("jobs", 1, 256)
_COUNT = Range("the count", 1, 100_000)
MODEL_OPTIONS = ("sparsity", "noise", "norm", "teacher", *OPTIONS)


def argument_type(read: Callable[[str, str], T], name: str = "the value") -> Callable[[str], T]:
    """argparse would replace the message of a ValueError with one that names no cause."""

    def convert(text: str) -> T:
        try:
            return read(name, text)
        except ValueError as error:
            raise argparse.ArgumentTypeError(str(error)) from None

    return convert


def _read_share(name: str, text: str) -> float:
    value = read_share(name, text)
    if 1 < value < 100 and "%" not in text:
        raise ValueError(f"{name} must be a fraction or a percentage, got {shown(text)}: write {text.strip()}%")
    return value


def _read_positives(name: str, text: str, read: Callable[[str, str], float] = read_number) -> list[float]:
    if re.search(r"(?<![\d.])0,\d", text) and 0 in read_numbers(name, text, read_share):
        raise ValueError(f"{shown(text)} is a list with a 0 in it, since commas separate values: use decimal points")
    return read_numbers(name, text, read)


number = argument_type(read_number)
numbers = argument_type(read_numbers, "each value")
share = argument_type(_read_share)
positive_shares = argument_type(partial(_read_positives, read=_read_share), "each value")
count = argument_type(read_count)


def _read_alphas(name: str, text: str) -> list[float]:
    if ":" not in text:
        return _read_positives(name, text)
    if text.count(":") != 2:
        raise ValueError(f"{shown(text)} is not start:stop:count")
    *ends, size = text.split(":")
    start, stop = (ALPHAS.number(read_number(name, end)) for end in ends)
    grid = np.linspace(start, stop, _COUNT.integer(read_count(_COUNT.name, size)))
    return [float(f"{alpha:.12g}") for alpha in grid]


def _read_word_or_number(name: str, text: str) -> str | float:
    """The core knows which words it takes."""
    return text.strip() if text.strip()[:1].isalpha() else read_number(name, text)


def add_output_option(parser: argparse.ArgumentParser, required: str = "") -> None:
    """Gives a `Path`, or None for standard output. `required` describes a file that has to be named."""
    parser.add_argument(
        "-o",
        "--output",
        type=argument_type(read_destination, "the file"),
        required=bool(required),
        metavar="FILE",
        help=required or "where to write (default -, which is standard output)",
    )


def add_alphas_option(
    parser: argparse.ArgumentParser, default: str | list[float], described: str = "%(default)s"
) -> None:
    parser.add_argument(
        "--alphas",
        type=argument_type(_read_alphas, "each value"),
        default=default,
        help=f"examples per input: a list such as 0.4,0.8 or a range start:stop:count (default {described})",
    )


_word_or_number, _teacher = argument_type(_read_word_or_number), argument_type(read_teacher, "teacher")
_DEFAULTS = {"sparsity": 0.05, "noise": 0.0, "teacher": "ternary", "norm": "L1"}
_OPTIONS: dict[str, tuple[Callable[[str], object], str]] = {
    "sparsity": (share, "the teacher's fraction of non-zero couplings (default 0.05)"),
    "noise": (number, "label noise γ, up to inf (default 0)"),
    "teacher": (_teacher, f"the sizes of those: {', '.join(SHAPES)}, or a list such as 1,1,1,4 (default ternary)"),
    "norm": (_word_or_number, f"{', '.join(METHODS)} or p in [0, 1] (default L1)"),
    "field": (number, "the weight h of the L1 penalty (default inf; 0 for none)"),
    "beta": (number, "the inverse temperature (default inf)"),
    "penalty": (
        _word_or_number,
        "the λ of logistic, lasso, mcp or scad, or best for the one of least error (default best)",
    ),
    "flips": (share, "the share of labels reversed at random, such as 0.05 or 5%% (default 0)"),
    "rsb": (count, "1 for a step of replica symmetry breaking in L1 or L0 (default 0)"),
    "l1_ratio": (share, "the share of L1 in the penalty, down to 0 for ridge (default 1)"),
    "cases": (share, "the share of labels that are cases, such as 0.2 or 20%% (default 0.5)"),
    "correlation": (share, "between the inputs of one group, up to 0.95 (default 0)"),
    "group": (count, "the inputs in each correlated group, up to 1000 (default 1)"),
    "reach": (number, "where mcp or scad stops shrinking a weight, in units of λ/α (default 3, or 3.7)"),
}


def add_options(parser: argparse.ArgumentParser, *names: str) -> None:
    """Flags for these keyword arguments of the core. An option that is not given is None."""
    for name in names:
        read, description = _OPTIONS[name]
        parser.add_argument(f"--{name.replace('_', '-')}", type=read, default=_DEFAULTS.get(name), help=description)


def given(arguments: argparse.Namespace, names: tuple[str, ...] = MODEL_OPTIONS) -> dict[str, Any]:
    """Keyword arguments for the core, which has the defaults of those that were left out."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def add_tour_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--tour", type=Path, metavar="FILE", help="a lesson in place of the tour: your own TOML file, or why-zeros"
    )
