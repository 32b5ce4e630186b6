"""Settings as text. Each value is read on its own, so that a bad one does not take the others with it."""

from collections.abc import Collection, Mapping
from functools import cache
from urllib.parse import parse_qsl, urlencode

from param import Parameterized

from sparsity_core.model import shown

from .kinds import settings_of
from .migrations import PLAN_MARK
from .numbers import read_number

_LEADING = ("tab", "alpha", "sparsity", "noise", "norm", "teacher")
FOREIGN_PREFIXES = ("bokeh-", "utm_", "fbclid", "gclid")
"""Keys that the server or a mail program adds to a link."""
_MOST_NOTICES = 6


def parse(query: str) -> dict[str, str]:
    return dict(parse_qsl(query.removeprefix("?"), keep_blank_values=True))


def normalised(texts: Mapping[str, str]) -> dict[str, str]:
    """With the keys in lower case, and with `norm` spelled out if, as in the core, it is an exponent."""
    texts = {key.lower(): text for key, text in texts.items()}
    try:
        p = read_number("norm", texts.get("norm", ""))
    except ValueError:
        return texts
    if not 0 <= p <= 1:
        return texts
    return texts | ({"norm": f"L{p:.0f}"} if p.is_integer() else {"norm": "Lp", "p": texts["norm"]})


def apply(settings: Parameterized, texts: Mapping[str, str], by_hand: bool = False) -> list[str]:
    """Set every value that can be read, and return a notice for each that cannot.

    A value set `by_hand` is refused under its control's name, and selects the method that it belongs to.
    """
    known, notices, values = settings_of(type(settings)), [], {}
    for name, text in normalised(texts).items():
        if setting := known.get(name):
            try:
                values[name] = setting.read(text, f"“{setting.title}”" if by_hand else name)
            except ValueError as error:
                notices.append(f"Not applied: {error}.")
            else:
                values |= {"norm": method} if by_hand and (method := getattr(setting, "selects", "")) else {}
        elif not name.startswith(FOREIGN_PREFIXES):
            notices.append(f"Not applied: there is no setting called {shown(name)}.")
    settings.param.update(values)
    if len(notices) > _MOST_NOTICES:
        notices[_MOST_NOTICES:] = [f"{len(notices) - _MOST_NOTICES} more values were not applied."]
    return notices


def reset(settings: Parameterized, keep: Collection[str]) -> None:
    known = settings_of(type(settings))
    settings.param.update({name: setting.default for name, setting in known.items() if name not in keep})


def texts_of(settings: Parameterized) -> dict[str, str]:
    return {name: setting.write(getattr(settings, name)) for name, setting in settings_of(type(settings)).items()}


@cache
def _default_texts(owner: type[Parameterized]) -> dict[str, str]:
    return texts_of(owner())


def query_of(settings: Parameterized, always: Collection[str] = (), texts: Mapping[str, str] | None = None) -> str:
    """What differs from the defaults, and the settings in `always`, so that a link outlives a change of those."""
    texts, defaults = texts or texts_of(settings), _default_texts(type(settings))
    wanted = {"tab", *always, *(name for name, text in texts.items() if text != defaults[name])}
    wanted |= {PLAN_MARK for name in wanted if name.startswith("plan_")}
    return urlencode({name: texts[name] for name in (*_LEADING, *texts) if name in wanted and name in texts}, safe=",")
