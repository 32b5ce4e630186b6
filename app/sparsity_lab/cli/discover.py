"""`sparsity-lab discover`: test each input of a study that lies in CSV or TSV files."""

import argparse
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from sparsity_core.analysis import discovery
from sparsity_core.model import shown

from .files import write_whole
from .options import Commands, add_output_option, share

if TYPE_CHECKING:
    import pandas as pd


def register(commands: Commands) -> None:
    parser = commands.add_parser("discover", help="find the inputs that matter in your own data")
    add = parser.add_argument
    add("table", type=Path, metavar="FILE", help="a CSV or TSV file with a named column for each input")
    add("--samples", type=Path, metavar="FILE", help="a file with the outcome and covariates (default: the same one)")
    add("--outcome", required=True, metavar="NAME", help="the column to explain: numbers, or two labels")
    add("--covariates", default="", metavar="NAMES", help="the columns to adjust for, such as age,sex")
    add("--categorical", default="", metavar="NAMES", help="covariates whose numbers are only labels, such as batch")
    add("--fdr", type=share, default=0.1, help="the share of false picks to allow (default 10%%)")
    add_output_option(parser)
    parser.set_defaults(run=run)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def _matched(inputs: "pd.DataFrame", samples: "pd.DataFrame") -> tuple["pd.DataFrame", "pd.DataFrame"]:
    """Both with the samples in rows, and under their names if the files give any."""
    if inputs.columns.isin(samples.index).mean() > 0.5:
        return inputs.T, samples
    key = inputs.index.name or next(iter(inputs), None)
    if key in samples.columns and samples[key].dtype.kind != "f":  # A column in both files names the samples.
        inputs, samples = (table.set_index(key) if key in table.columns else table for table in (inputs, samples))
        return inputs.rename(index=str), samples.rename(index=str)
    return inputs, samples


def run(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    outcome, categorical = arguments.outcome.strip(), _names(arguments.categorical)
    covariates = list(dict.fromkeys(_names(arguments.covariates) + categorical))
    with tqdm(desc="reading", bar_format="{elapsed} {desc}", disable=None, leave=False) as bar:
        samples = discovery.read_table(source := arguments.samples or arguments.table)
        for name in (outcome, *covariates):
            if (count := list(samples.columns).count(name)) != 1:
                raise ValueError(
                    f"{source} has {count or 'no'} columns named {shown(name)}: it has {shown(list(samples.columns))}"
                )
        inputs = discovery.read_table(arguments.table) if arguments.samples else samples
        inputs = inputs.drop(columns=[outcome, *covariates], errors="ignore")
        if arguments.samples:
            inputs, samples = _matched(inputs, samples)
        others = samples[covariates].astype(dict.fromkeys(categorical, "category"))
        found = discovery.discover(inputs, samples[outcome], arguments.fdr, others, progress=bar.set_description_str)
    write_whole(arguments.output, found.to_csv(index_label="input", float_format="%.4g", lineterminator="\n").encode())
    last = max(str(label).strip() for label in samples[outcome][samples.index.isin(inputs.index)])
    upper = f"a higher {outcome}" if re.fullmatch(r"[-+\d.e]+", last) else f"{outcome} = {last}"
    print(
        f"Picked {found['picked'].sum():,} of {len(found):,} inputs from {len(inputs):,} samples, at a false discovery "
        f"rate of {100 * arguments.fdr:g}%. A positive z goes with {upper}.",
        file=sys.stderr,
    )
    return 0
