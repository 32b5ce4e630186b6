"""`sparsity-lab simulate`: finite perceptrons, one CSV row an instance."""

import argparse
import csv
import math
import signal
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, closing, contextmanager
from typing import TextIO

from sparsity_core.experiments import (
    CONTINUOUS,
    PATTERNS,
    SOLVED,
    TRAINERS,
    Record,
    Schedule,
    records_of,
    schedule,
)
from sparsity_core.model import STUDY_OPTIONS
from sparsity_lab.pool import ProcessPool
from sparsity_lab.settings.numbers import write_teacher

from .options import (
    JOBS,
    Commands,
    add_alphas_option,
    add_options,
    add_output_option,
    add_teacher_options,
    count,
    given,
)

_FIRST_LAYOUT = (
    *("format", "method", "alpha", "size", "examples", "sparsity", "noise", "teacher", "patterns", "seed"),
    *("instance", "status", "generalization_error", "n_eff", "training_error"),
)
_SECOND_LAYOUT = (*_FIRST_LAYOUT, "precision", "recall", "flips", "penalty")
COLUMNS = {
    1: _FIRST_LAYOUT,
    2: _SECOND_LAYOUT,
    3: (*_SECOND_LAYOUT, "outcome", "l1_ratio", "cases", "correlation", "group", "squared_error", "intercept", "auc"),
}
"""A layout never gains a column, so that what reads it keeps working."""


def register(commands: Commands) -> None:
    summary = "train students of finite size and write one CSV row an instance"
    parser = commands.add_parser("simulate", help=summary, description=summary)
    parser.add_argument("--method", default="convex", help=f"{', '.join(TRAINERS)} (default convex)")
    add_alphas_option(parser, "0.2:1.4:7")
    parser.add_argument("--size", type=count, default=200, help="the number of couplings N (default 200)")
    parser.add_argument("--instances", type=count, default=20, help="problems at each α (default 20)")
    parser.add_argument("--seed", type=count, default=0, help="picks the problems (default 0)")
    add_teacher_options(parser)
    add_options(parser, "flips", "penalty", *STUDY_OPTIONS)
    parser.add_argument("--patterns", default="gaussian", help=f"{' or '.join(PATTERNS)} (default gaussian)")
    parser.add_argument("--jobs", type=count, default=1, help="worker processes (default 1)")
    add_output_option(parser)
    parser.set_defaults(run=simulate)


def _layout(args: argparse.Namespace, work: Schedule) -> int:
    """The first that has a column for all that was asked."""
    if given(args, STUDY_OPTIONS) or work.template.instance.outcome == CONTINUOUS:
        return 3
    return 2 if work.template.model or args.flips is not None else 1


def _row(record: Record, layout: int) -> list[object]:
    task, instance = record.task, record.task.instance
    place = {"format": layout, "instance": instance.index, "teacher": write_teacher(instance.teacher.shape.name)}
    values = {**vars(task), **vars(record), **task.settings(), "examples": instance.examples, **place}
    cells = (values[name] for name in COLUMNS[layout])
    return ["" if isinstance(cell, float) and math.isnan(cell) else cell for cell in cells]


@contextmanager
def _stopped_by_signals(pool: ProcessPool) -> Iterator[list[int]]:
    """A request to stop is noted and kills the workers. It is not raised, so it can never cut a row in half."""
    received: list[int] = []

    def stop(number: int, _: object) -> None:
        received.append(number)
        pool.kill()

    with ExitStack() as stack:
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.signal(number, stop))
        try:
            yield received
        except BrokenExecutor as error:
            if not received:
                raise OSError(f"{error}; finished rows are kept") from None


class _Table:
    """Writes rows in the order of their tasks, so that the file does not depend on the number of jobs."""

    def __init__(self, file: TextIO, layout: int) -> None:
        self._file, self._layout = file, layout
        self._writer = csv.writer(file, lineterminator="\n")
        self._early: dict[int, list[object]] = {}
        self._next = 0
        self.statuses: Counter[str] = Counter()
        self._write(COLUMNS[layout])

    def _write(self, row: Sequence[object]) -> None:
        self._writer.writerow(row)
        self._file.flush()

    def add(self, place: int, record: Record) -> None:
        self.statuses[record.status] += 1
        self._early[place] = _row(record, self._layout)
        while self._next in self._early:
            self._write(self._early.pop(self._next))
            self._next += 1

    def finish(self) -> None:
        """Write the rows that were waiting for a task which will now never finish."""
        for place in sorted(self._early):
            self._write(self._early.pop(place))


def simulate(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    names = ("size", "instances", "seed", "sparsity", "noise", "teacher", "patterns", "flips", "penalty")
    work = schedule(args.method, args.alphas, **given(args, (*names, *STUDY_OPTIONS)))
    pool, total = ProcessPool(JOBS.integer(args.jobs)), len(work.tasks)

    with _stopped_by_signals(pool) as signals, pool, ExitStack() as stack:
        file = stack.enter_context(open(args.output, "w", encoding="utf-8")) if args.output else sys.stdout
        table = _Table(file, _layout(args, work))
        stack.callback(table.finish)
        if warning := work.template.instance.tie_warning():
            print(f"warning: {warning}", file=sys.stderr)
        # Rows on the terminal show the progress themselves, and a bar would garble them.
        bar = stack.enter_context(tqdm(total=total, unit=" instances", leave=False, disable=file.isatty()))
        for place, record in stack.enter_context(closing(records_of(work, pool))):
            table.add(place, record)
            bar.update()

    unsolved = [f"{rows} {status}" for status, rows in sorted(table.statuses.items()) if status != SOLVED]
    outcome = f"{table.statuses.total()} of {total} rows" + (f" ({', '.join(unsolved)})" if unsolved else "")
    print(f"interrupted: kept {outcome}" if signals else f"wrote {outcome}", file=sys.stderr)
    return 128 + signals[0] if signals else 0
