"""TOML as lecturers type it: with TeX in double quotes, or with a word processor's quotes and spaces."""

import re
import tomllib
import unicodedata
from typing import Any

_HEADER, _KEY = re.compile(r"\s*\[\[\s*step\s*\]\]"), re.compile(r"\s*([\w-]+)\s*[=:]")
_CURLY_QUOTES = tuple("“”„‘’‚«»")
_TEX = (
    "nu|ne|neq|neg|nabla|not|notin|ni|nleq|ngeq|nsim|norm|newline|noindent|nonumber|"
    "tau|theta|times|tilde|to|top|tan|tanh|tfrac|tr|triangle|therefore|text[a-z]*"
)
"""The commands that begin like a new line or a tab."""
_BACKSLASH = re.compile(
    rf"""\\(?P<escape> [\\"\s] | u[\da-fA-F]{{4}} | U[\da-fA-F]{{8}} | (?!(?:{_TEX})(?![a-zA-Z]|\.[a-z]\.))[nt] )?""",
    re.VERBOSE,
)
_KEPT = "\ufdd0"
"""Stands in for a backslash while TOML is parsed. Unicode sets it aside for such use."""


def _cause(error: tomllib.TOMLDecodeError, lines: list[str]) -> tuple[int, str]:
    """The line of a syntax error, and what is wrong there."""
    place = re.search(r"at line (\d+), column (\d+)", str(error))
    number = int(place[1]) if place else len(lines)
    found = lines[number - 1][int(place[2]) - 1 :][:1] if place else ""
    if not found.isascii() and unicodedata.category(found) in ("Zs", "Cf"):
        name = unicodedata.name(found).lower()
        return number, f"line {number} has a {name}, as word processors type: delete it, or type a plain space"
    # A text that a curly quote should have closed runs on to the end of its line, or of the file.
    for suspect in [number] if place else range(number, 0, -1):
        if (found or lines[suspect - 1].rstrip()).endswith(_CURLY_QUOTES):
            return suspect, f'line {suspect} has a curly quote, as word processors type: put texts in straight quotes "'
    return number, f"not valid TOML: {error}"


def _place(lines: list[str]) -> str:
    """The last step and key that begin in these lines."""
    step, key = 0, ""
    for line in lines:
        if _HEADER.match(line):
            step, key = step + 1, ""
        elif found := _KEY.match(line):
            key = f", {found[1]}"
    return f"step {step}{key}" if step else "before the first [[step]]"


def _restored(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _restored(part) for key, part in value.items()}
    if isinstance(value, list):
        return [_restored(part) for part in value]
    return value.replace(_KEPT, "\\") if isinstance(value, str) else value


def read_toml(text: str) -> dict[str, Any]:
    r"""Keeps the backslash of \tau or \neq, which TOML would read as a tab or a new line."""
    try:
        return dict(_restored(tomllib.loads(_BACKSLASH.sub(lambda found: found[0] if found[1] else _KEPT, text))))
    except tomllib.TOMLDecodeError as error:
        lines = text.split("\n")
        number, cause = _cause(error, lines)
        raise ValueError(f"{_place(lines[:number])}: {cause}") from None
