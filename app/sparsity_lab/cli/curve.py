"""`sparsity-lab curve`: a learning curve as CSV."""

import argparse
import csv
import io
import math
import sys

import numpy as np

from sparsity_core import capacity, learning_curve
from sparsity_lab.settings.numbers import write_teacher

from .files import write_whole
from .layouts import Layout
from .options import Commands, add_alphas_option, add_model_options, add_output_option, given


def register(commands: Commands) -> None:
    parser = commands.add_parser("curve", help="write a learning curve as CSV")
    add_alphas_option(parser, "0.01:2.5:250")
    add_model_options(parser)
    add_output_option(parser)
    parser.set_defaults(run=run)


def _table(columns: dict[str, object]) -> str:
    """Each row carries the parameters, so that any CSV reader takes the file and files can be joined."""
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(columns)
    for row in np.broadcast(*(np.asarray(column, dtype=object) for column in columns.values())):
        writer.writerow(None if isinstance(cell, float) and math.isnan(cell) else cell for cell in row)
    return output.getvalue()


def run(arguments: argparse.Namespace) -> int:
    curve = learning_curve(arguments.alphas, **given(arguments))
    empty = np.isnan(curve.overlap)
    layout = Layout.of(curve, arguments)
    unsolved = empty & bool(curve.rsb) & (curve.alpha < capacity(curve.sparsity, curve.noise))
    columns = layout.columns(curve) | {"teacher": write_teacher(curve.teacher)} | dict(curve.order_parameters)
    columns |= {
        "stable": np.where(empty, math.nan, curve.stable.astype(object)),
        "beyond_capacity": empty & ~unsolved,
        "format": layout.number,
    }
    write_whole(arguments.output, _table(columns).encode())
    if unsolved.any():
        print(
            f"warning: {unsolved.sum()} of {unsolved.size} rows, the first at alpha = {curve.alpha[unsolved].min():g}, "
            "are empty because rounding keeps --rsb 1 from being solved there",
            file=sys.stderr,
        )
    return 0
