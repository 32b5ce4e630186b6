"""`sparsity-lab curve`: a learning curve as CSV."""

import argparse
import sys

from sparsity_core import UnsolvedError, learning_curve, solve
from sparsity_core.theory import Model

from .files import write_whole
from .layouts import as_csv
from .options import MODEL_OPTIONS, Commands, add_alphas_option, add_options, add_output_option, given


def register(commands: Commands) -> None:
    parser = commands.add_parser("curve", help="write a learning curve as CSV")
    add_alphas_option(parser, "0.01:2.5:250")
    add_options(parser, *MODEL_OPTIONS)
    add_output_option(parser)
    parser.set_defaults(run=run)


def run(arguments: argparse.Namespace) -> int:
    model = given(arguments)
    table = learning_curve(arguments.alphas, **model).to_frame()
    empty = table["overlap"].isna()
    beyond = empty & (table["alpha"] >= Model.checked(**model).greatest_alpha)
    table = table.assign(stable=table["stable"].mask(empty), beyond_capacity=beyond)
    write_whole(arguments.output, as_csv(table).encode())
    if (unsolved := table["alpha"][empty & ~beyond]).size:
        try:
            solve(unsolved.min(), **model)
        except UnsolvedError as error:
            print(f"warning: {unsolved.size} of {len(table)} rows are empty. Of the first: {error}", file=sys.stderr)
    return 0
