"""The `sparsity-lab` command. Each subcommand is a module with a `register` function."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from sparsity_core import ConvergenceError, __version__

from . import curve, discover, export, figure, plan, serve, simulate, solve
from .files import refuse_to_overwrite_inputs

COMMANDS = (serve, solve, curve, plan, discover, figure, simulate, export)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ValueError(f"{message} (see {self.prog} --help)")


def parser() -> argparse.ArgumentParser:
    whole = _Parser(prog="sparsity-lab", description="See how L1 and L0 penalties find the few inputs that matter.")
    whole.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    subparsers = whole.add_subparsers(required=True, metavar="COMMAND")
    for command in COMMANDS:
        command.register(subparsers)
    return whole


def main(argv: Sequence[str] | None = None) -> int:
    """Returns the exit code: 0, 2 after one line on what was wrong, or 130 after Ctrl-C."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Not every console can print α.
    try:
        arguments = parser().parse_args(argv)
        refuse_to_overwrite_inputs(arguments)
        code = int(arguments.run(arguments))
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (ValueError, OSError, ConvergenceError) as error:
        print("sparsity-lab:", *str(error).split(), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("sparsity-lab: interrupted", file=sys.stderr)
        return 130
    return code
