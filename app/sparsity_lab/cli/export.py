"""`sparsity-lab export`: a lesson, a view or a plot as one HTML file that needs no server and no network."""

import argparse
import sys

from sparsity_core.model import ALPHAS, NOISE, SHAPES, SPARSITY
from sparsity_lab.settings.numbers import read_teacher

from .files import write_whole
from .options import (
    Commands,
    add_alphas_option,
    add_output_option,
    add_tour_option,
    argument_type,
    number,
    numbers,
    positive_shares,
)

_GRID = ("sparsity", "noise", "teacher", "alphas", "threshold")


def _read_teachers(name: str, text: str) -> list[str | tuple[float, ...]]:
    """Any number of names, or one list of sizes."""
    parts = text.split(",") if text.strip()[:1].isalpha() else [text]
    if len(parts) > 1 and any(letter.isdigit() for letter in text):
        raise ValueError(f"{name} must be either names or one list of sizes, not both")
    return [read_teacher(name, part) for part in parts]


def register(commands: Commands) -> None:
    parser = commands.add_parser("export", help="write a lesson, a view or a plot as one HTML file that works offline")
    parser.add_argument("link", nargs="?", metavar="LINK", help='the view, such as "?tab=lasso" (default Explore)')
    add_output_option(parser, required="such as lecture.html, or - for standard output")
    parser.add_argument("--vary", metavar="A,B", help="the link's live controls, each NAME or NAME=FIRST:LAST:COUNT")
    parser.add_argument("--plot", metavar="NAME", help="only this plot, its sentence and the live controls")
    add_tour_option(parser)
    parser.add_argument("--sparsity", type=positive_shares, help="with no link, its n⁰_eff (default 0.02,0.05,0.1)")
    parser.add_argument("--noise", type=numbers, help="its label noises γ, up to inf (default 0,0.02,0.1)")
    parser.add_argument(
        "--teacher",
        type=argument_type(_read_teachers, "teacher"),
        help=f"any of {','.join(SHAPES)}, or one list of sizes such as 1,1,1,4 (default ternary)",
    )
    add_alphas_option(parser, default=[], described="in steps of 0.01 around each jump, and wider elsewhere")
    parser.add_argument("--threshold", type=number, help="the fixed J_th (default as in the app)")
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    from sparsity_lab.offline.export import Export, of_link
    from sparsity_lab.offline.grid import of_grid
    from sparsity_lab.tabs.lesson import read_lesson
    from sparsity_lab.tabs.tour import STEPS

    if arguments.plot and arguments.tour:
        raise ValueError("a file with --plot has that plot alone, so leave out --tour")
    steps = read_lesson(arguments.tour) if arguments.tour else ()
    if (arguments.link, arguments.vary, arguments.plot) == (None, None, None):
        grid = of_grid(
            map(SPARSITY.number, arguments.sparsity or (0.02, 0.05, 0.1)),
            map(NOISE.number, arguments.noise or (0, 0.02, 0.1)),
            arguments.teacher or ["ternary"],
            map(ALPHAS.number, arguments.alphas),
            arguments.threshold,
        )
        export = Export(grid, steps or STEPS)
    elif flag := next((flag for flag in _GRID if getattr(arguments, flag) not in (None, [])), None):
        raise ValueError(f"--{flag} does not go with a link, --vary or --plot: put the value in the link or in --vary")
    else:
        export = Export(of_link(arguments.link or "", arguments.vary or "", arguments.plot or ""), steps)
    total = export.states + 1  # The shares that it is told of can add up to a little more, by rounding.
    # The first states load the solvers, so an estimate from those alone would be of hours.
    with tqdm(total=total, leave=False, delay=2, mininterval=0.5, bar_format="{l_bar}{bar}| {remaining} left") as bar:
        content = export.html(bar.update)
    write_whole(arguments.output, content)
    destination = arguments.output or "to standard output"
    print(f"wrote {destination} ({export.states:,} states, {len(content) / 1e6:.1f} MB)", file=sys.stderr)
    return 0
