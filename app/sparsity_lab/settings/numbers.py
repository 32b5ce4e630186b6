"""The one grammar for numbers as people type them, in a control, a link or a command.

Each reader takes the `name` by which its ValueError should call the value.
"""

import math
import re
from collections.abc import Callable
from contextlib import suppress

from sparsity_core.model import SHAPES, Teacher, shown

_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?P<mark>[,._'’\s])\d{3}((?P=mark)\d{3})*")
_SHORT_COUNT, _MULTIPLES = re.compile(r"([\d.,]+)\s?([kKmM])"), {"k": 1e3, "m": 1e6}
_SPACE_BETWEEN_NUMBERS = re.compile(r"(?<=[^\s,])\s+(?=[^\s,])")


def _thousands(name: str, text: str, also_decimal: str) -> str | None:
    """The digits of 20,000 or 20 000. One mark that could as well be a decimal mark is refused."""
    if not (found := _THOUSANDS.fullmatch(text)):
        return None
    mark = found["mark"]
    if mark in also_decimal and text.count(mark) == 1:
        readings = f"{text.replace(mark, '')} or {write_number(float(text.replace(mark, '.')))}"
        raise ValueError(f"{name} is ambiguous as {shown(text)}: write {readings}")
    return text.replace(mark, "")


def read_number(name: str, text: str) -> float:
    """As Python spells it, or with a decimal comma."""
    plain = text.strip().lower().replace("−", "-").replace("∞", "inf")
    if plain.count(".") != 1:
        plain = _thousands(name, plain, also_decimal=",") or plain.replace(",", ".")
    with suppress(ValueError):
        if not math.isnan(number := float(plain)):
            return number
    raise ValueError(f"{name} must be a number, got {shown(text)}")


def read_count(name: str, text: str) -> int:
    """A whole number, such as 20000, 20,000, 2e4 or 20k."""
    if short := _SHORT_COUNT.fullmatch(text.strip()):
        # Rounded, since 1.1 × 1000 is not quite 1100.
        number = round(read_number(name, short[1]) * _MULTIPLES[short[2].lower()], 6)
    else:
        number = read_number(name, _thousands(name, text.strip(), also_decimal=".") or text)
    if not number.is_integer():
        raise ValueError(f"{name} must be a whole number, got {shown(text)}")
    return int(number)


def read_share(name: str, text: str) -> float:
    """A fraction, or a percentage with its sign."""
    plain = text.strip()
    if not plain.endswith("%"):
        return read_number(name, text)
    return float(f"{read_number(name, plain[:-1]) / 100:.15g}")  # 0.7 / 100 is not quite 0.007.


def read_numbers(name: str, text: str, read: Callable[[str, str], float] = read_number) -> list[float]:
    """Separated by commas. If semicolons or spaces alone separate them, a comma is a decimal mark."""
    plain = text.strip().strip("[]()").strip().rstrip(",;")
    parts = plain.split(";") if ";" in plain else _SPACE_BETWEEN_NUMBERS.split(plain)
    return [read(name, part) for part in (parts if len(parts) > 1 else plain.split(","))]


def read_teacher(name: str, text: str) -> str | tuple[float, ...]:
    """A teacher's name, or the sizes of its couplings."""
    if (word := text.strip().lower()) in SHAPES:
        return word
    if not re.match(r"[\s\[(]*[-+−.]?\d", text):
        raise ValueError(f"{name} must be {', '.join(SHAPES)} or a list of sizes such as 1,1,4, got {shown(text)}")
    sizes = tuple(read_numbers(f"each size of {name}", text))
    Teacher.checked(1, 0, sizes)
    return sizes


def write_number(value: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(value)).removesuffix(".0")


def write_teacher(teacher: str | tuple[float, ...]) -> str:
    return teacher if isinstance(teacher, str) else ",".join(map(write_number, teacher))
