"""The `sumbook` command. Each public module of this package is one subcommand.

A subcommand's module has a docstring (its help, ending in an example), `arguments(parser)` and
`run(args)`, which may return an exit status. Heavy imports stay inside `run`, so that `--help`
is quick.
"""

import argparse
import importlib
import os
import pkgutil
import sys
from collections.abc import Sequence

from sumbook import __version__
from sumbook.cli._shared import add_command
from sumbook.cli._terminal import guarded
from sumbook.errors import UserError
from sumbook.experiments.allocator import keep_freed_memory


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sumbook",
        description="Five neural summarization papers, replicated.",
        epilog="example: sumbook summarize stories.txt",
    )
    parser.add_argument("--version", action="version", version=f"sumbook {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for found in pkgutil.iter_modules(__path__):
        if found.name.startswith("_"):
            continue
        module = importlib.import_module(f"{__name__}.{found.name}")
        command = add_command(commands, found.name, module.__doc__ or "")
        module.arguments(command)
        command.set_defaults(command=module.run)
    return parser


@guarded()
def main(argv: Sequence[str] | None = None) -> int:
    args = make_parser().parse_args(argv)
    keep_freed_memory()
    try:
        status = args.command(args) or 0
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, `head` say, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (UserError, OSError) as error:
        print(f"sumbook: {error}", file=sys.stderr)
        return error.status if isinstance(error, UserError) else 2
    except KeyboardInterrupt:
        return 130
    return int(status)
