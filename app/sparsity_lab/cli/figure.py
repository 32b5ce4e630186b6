"""`sparsity-lab figure`: a figure of the paper, or any plot of the app, drawn from the app's own declaration."""

import argparse
import re
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from sparsity_core.model import Range, choice, shown
from sparsity_lab.settings.numbers import read_count, read_number

from .files import write_whole
from .options import Commands, add_output_option, argument_type

_NUMBER = Range("the figure number", 1, 9)
_FORMATS = {f".{name}": name for name in ("svg", "pdf", "png")}
_SETTING = re.compile(r"(\w+)=([^&]*)")
_UNITS = {"in": 1, "cm": 2.54, "mm": 25.4}
_SIZE = re.compile(r"([\d.,]+) *[x×] *([\d.,]+) *(in|cm|mm)?")


def _read_size(name: str, text: str) -> tuple[float, ...]:
    if not (parts := _SIZE.fullmatch(text.strip().lower())):
        raise ValueError(f"{name} must be a width and a height, such as 3.4x2.6 in inches or 9x7cm, got {shown(text)}")
    return tuple(read_number(name, side) / _UNITS[parts[3] or "in"] for side in (parts[1], parts[2]))


def register(commands: Commands) -> None:
    parser = commands.add_parser("figure", help="draw a figure of the paper, or a plot of the app")
    parser.add_argument(
        "what",
        metavar="WHAT",
        help="a figure's number from 1 to 9, a plot's name such as error, or a link to the app, for all its plots",
    )
    parser.add_argument(
        "settings", nargs="*", metavar="KEY=VALUE", help="a setting as in a link, such as norm=L1, or a whole link"
    )
    parser.add_argument("--curves", metavar="NAMES", help="keep only these entries of the legend, such as L1,convex")
    parser.add_argument("--no-cursor", action="store_true", help="leave out the mark at the current α or threshold")
    parser.add_argument("--no-footnote", action="store_true", help="leave out the settings and the version")
    parser.add_argument(
        "--figsize",
        type=argument_type(_read_size, "the size"),
        metavar="WxH",
        help="of the whole picture, such as 3.4x2.6 in inches, or 9x7cm",
    )
    parser.add_argument("--theme", type=str.lower, choices=("light", "dark"), help="the colours (default light)")
    parser.add_argument(
        "--runs",
        type=Path,
        action="extend",
        nargs="+",
        metavar="FILE",
        help="CSV files from simulate, to show as means with error bars",
    )
    add_output_option(parser, required="an .svg, .pdf or .png file")
    parser.set_defaults(run=run)


def _is_link(word: str) -> bool:
    return any(mark in word for mark in "?=/")


def _picture(arguments: argparse.Namespace, file_format: str) -> bytes:
    """A figure of the paper, the plot of that name, or the plots that a link puts in view."""
    from sparsity_lab.drawing.marks import plain_title
    from sparsity_lab.drawing.pictures import checked_size, picture
    from sparsity_lab.notebook.catalogue import PLOTS, WHOLE, plot_called
    from sparsity_lab.notebook.composition import compose
    from sparsity_lab.notebook.models import regression_in
    from sparsity_lab.notebook.runs import read_runs
    from sparsity_lab.settings import kinds, link
    from sparsity_lab.tabs.footnote import footnote
    from sparsity_lab.tabs.paper.figures import FIGURES
    from sparsity_lab.tabs.registry import SETTINGS, TABS, Settings, recorded
    from sparsity_lab.tabs.tour import with_step_settings

    what, texts, named = arguments.what.strip(), dict[str, str](), []
    size = checked_size(arguments.figsize) if arguments.figsize else None
    for word in [what] * _is_link(what) + arguments.settings:  # The last value of a setting wins.
        if setting := _SETTING.fullmatch(word):
            named.append(setting[1].lower())
            texts |= link.normalised({setting[1]: setting[2]})
        elif _is_link(word):
            linked = link.normalised(link.parse(urlsplit(word).query if "?" in word or "=" not in word else word))
            # A link from a dark page still gives a picture for paper.
            texts |= {key: text for key, text in linked.items() if key != "theme"}
        else:
            raise ValueError(f"{shown(word)} is neither KEY=VALUE nor a link")
    settings, fit = Settings() if _is_link(what) else Settings(**WHOLE), regression_in(texts)
    texts = with_step_settings({key: text for key, text in texts.items() if key not in fit})
    if notices := link.apply(settings, texts):
        raise ValueError(" ".join(notice.removeprefix("Not applied: ") for notice in notices))
    if _is_link(what):
        tab = TABS[settings.tab]
        if not (plots := [plot for plot in tab.view_at(settings).plots if plot.name in PLOTS]):
            raise ValueError(f"the plots of the {tab.name} tab show a run, which a link does not hold")
    else:
        is_name = what[:1].isalpha()
        plots = [plot_called(what)] if is_name else list(FIGURES[_NUMBER.integer(read_count(_NUMBER.name, what))])
        inputs = dict.fromkeys(key for plot in plots for key in plot.inputs)
        if idle := [key for key in named if key not in (*inputs, *fit, "theme")]:
            takes = ", ".join(inputs) or "no settings"
            raise ValueError(f"figure {what} does not depend on {', '.join(idle)}: it takes {takes}")

    runs = [read_runs(path) for path in arguments.runs] if arguments.runs else None
    if len(plots) > 1 and _is_link(what) and (runs or arguments.curves):
        names = ", ".join(plot.name for plot in plots)
        raise ValueError(f"--curves and --runs need one plot: put its name before the link, from {names}")
    values, panels = kinds.values_of(settings), []
    for plot in plots:
        composed, frame, values = compose(plot, values, texts, fit, arguments.curves, not arguments.no_cursor, runs)
        panels.append((composed, frame))
    texts = {name: setting.write(values[name]) for name, setting in SETTINGS.items()}
    used = {key for plot, _ in panels for key in plot.settings} - WHOLE.keys()
    note = footnote({key: text for plot in plots for key, text in recorded(plot, texts).items() if key in used})
    if len(panels) == 1:
        note = f"{frame.caption[:1].upper()}{frame.caption[1:]}\n{note}"
        panels = [(replace(composed, title=plain_title(composed)), replace(frame, caption=""))]
    theme = arguments.theme or settings.theme
    return picture(panels, values, file_format, None if arguments.no_footnote else note, theme, size)


def run(arguments: argparse.Namespace) -> int:
    file_format = choice("the file's ending", arguments.output.suffix if arguments.output else "", _FORMATS)
    content = _picture(arguments, file_format)
    write_whole(arguments.output, content)
    return 0
