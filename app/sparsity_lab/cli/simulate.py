"""`sparsity-lab simulate`: finite perceptrons, one CSV row an instance."""

import argparse
import signal
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, closing, contextmanager

from sparsity_core.experiments import PATTERNS, SOLVED, TRAINERS, Record, Runs, records_of, schedule
from sparsity_lab.pool import ProcessPool

from . import options
from .layouts import as_csv
from .options import JOBS, Commands, count, given

_OPTIONS = ("sparsity", "noise", "teacher", "flips", "penalty", "reach", "l1_ratio", "cases", "correlation", "group")


def register(commands: Commands) -> None:
    summary = "train students of finite size and write one CSV row an instance"
    parser = commands.add_parser("simulate", help=summary, description=summary)
    parser.add_argument("--method", default="convex", help=f"{', '.join(TRAINERS)} (default convex)")
    options.add_alphas_option(parser, "0.2:1.4:7")
    parser.add_argument("--size", type=count, default=200, help="the number of couplings N (default 200)")
    parser.add_argument("--instances", type=count, default=20, help="problems at each α (default 20)")
    parser.add_argument("--seed", type=count, default=0, help="picks the problems (default 0)")
    options.add_options(parser, *_OPTIONS)
    parser.add_argument("--patterns", default="gaussian", help=f"{' or '.join(PATTERNS)} (default gaussian)")
    parser.add_argument("--jobs", type=count, default=1, help="worker processes (default 1)")
    options.add_output_option(parser)
    parser.set_defaults(run=simulate)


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


def _in_order(finished: Iterable[tuple[int, Record]]) -> Iterator[Record]:
    """That of their tasks, so that the file does not depend on the number of jobs."""
    early, due = dict[int, Record](), 0
    try:
        for place, record in finished:
            early[place] = record
            while due in early:
                yield early.pop(due)
                due += 1
    except BrokenExecutor:  # These were waiting for a task which will now never finish.
        yield from map(early.__getitem__, sorted(early))
        raise


def simulate(args: argparse.Namespace) -> int:
    from tqdm import tqdm

    names = ("size", "instances", "seed", "patterns", *_OPTIONS)
    work, statuses = schedule(args.method, args.alphas, **given(args, names)), Counter[str]()
    pool, total = ProcessPool(JOBS.integer(args.jobs)), len(work.tasks)

    with _stopped_by_signals(pool) as signals, pool, ExitStack() as stack:
        file = stack.enter_context(open(args.output, "w", encoding="utf-8")) if args.output else sys.stdout
        if warning := work.template.instance.tie_warning():
            print(f"warning: {warning}", file=sys.stderr)
        # Rows on the terminal show the progress themselves, and a bar would garble them.
        bar = stack.enter_context(tqdm(total=total, unit=" instances", leave=False, disable=file.isatty()))
        for record in _in_order(stack.enter_context(closing(records_of(work, pool)))):
            print(as_csv(Runs.table_of(record), header=not statuses), end="", file=file, flush=True)
            statuses[record.status] += 1
            bar.update()

    unsolved = [f"{rows} {status}" for status, rows in sorted(statuses.items()) if status != SOLVED]
    outcome = f"{statuses.total()} of {total} rows" + (f" ({', '.join(unsolved)})" if unsolved else "")
    print(f"interrupted: kept {outcome}" if signals else f"wrote {outcome}", file=sys.stderr)
    return 128 + signals[0] if signals else 0
