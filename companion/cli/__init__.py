"""The `companion` command. Each subcommand is a module with `configure(parser)` and `run(args)`."""

import argparse
import importlib
import io
import sys
from collections.abc import Sequence

from companion.errors import CompanionError

COMMANDS = {
    "lab": "open your own copy of the lessons in JupyterLab",
    "doctor": "check the set-up, and say what to fix",
    "check": "mark the exercises in learners' notebooks",
    "handout": "make the notebook that students get for your private exercises",
    "record": "record lessons from a live model",
    "colab": "write editions of the lessons that run alone in Colab",
    "slides": "build a slide deck from each lesson",
}


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # Windows gives a file or a pipe an encoding with few letters.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(prog="companion", description="The tools of the course Your First Agent.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        if words[:1] == [name]:  # Only the chosen command is imported, since some are slow to load.
            module = importlib.import_module(f"companion.cli.{name}")
            module.configure(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(words or ["--help"])
    try:
        return int(args.run(args))
    except (CompanionError, OSError) as error:
        print(f"companion {words[0]}: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return 130
