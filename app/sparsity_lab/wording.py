"""Numbers and sentences as the page shows them."""

import math
import re
from collections.abc import Iterable

from markupsafe import Markup, escape

NO_VALUE = "–"
NEXT_TO_NONE = 1e-6
"""A share of the inputs so small that it means nothing to ask how many of them are right."""
SUBSCRIPT = re.compile(r"(?<=[nJαY⁰])_(eff|th|c|p)\b")
_STRONG = re.compile(r"\*\*(.+?)\*\*")
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def rich(text: str) -> Markup:
    """Plain text as HTML. All of it is escaped; then n_eff gets its subscript, and **words** their weight."""
    return Markup(_STRONG.sub(r"<b>\1</b>", SUBSCRIPT.sub(r"<sub>\1</sub>", str(escape(text)))))


def figures(value: float, digits: int = 3) -> str:
    """A result, to so many significant digits."""
    if math.isinf(value):
        return "∞"
    if value == 0:
        return "0"
    mantissa, _, exponent = f"{value:#.{digits}g}".partition("e")
    power = f"×10{str(int(exponent)).translate(_SUPERSCRIPTS)}" if exponent else ""
    return mantissa.rstrip(".").replace("-", "−") + power


def share(value: float) -> str:
    """A result from 0 to 1, or NaN for none. The digits of a far tail would mean nothing, and may underflow to 0."""
    if math.isnan(value):
        return NO_VALUE
    return "<10⁻⁶" if value < NEXT_TO_NONE else figures(value)


def given(value: float) -> str:
    """A value that the visitor chose, without padding."""
    return "∞" if math.isinf(value) else f"{value:.6g}".replace("-", "−")


def listed(items: Iterable[str]) -> str:
    """As in "a, b and c"."""
    *others, last = [*items] or [""]
    return f"{', '.join(others)} and {last}" if others else last


def teacher_words(teacher: str | tuple[float, ...]) -> str:
    if isinstance(teacher, str):
        return f"{teacher if teacher == 'ternary' else teacher.capitalize()} teacher"
    return (
        f"teacher of sizes {', '.join(map(given, teacher))}"
        if len(teacher) <= 6
        else f"teacher of {len(teacher):,} sizes"
    )


def percent(fraction: float) -> str:
    """A share, never rounded up to all or down to none."""
    if 0.9995 <= fraction < 1:
        return "over 99.9%"
    if 0 < fraction < 1e-5:
        return "under 0.001%"
    return f"{100 * fraction:,.0f}%" if fraction > 1 else f"{100 * fraction:.3g}%"
