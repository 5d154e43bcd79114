"""The ``rackwise`` program. Each command is a module beside this one, with ``add_arguments`` and ``run``."""

from __future__ import annotations

import argparse
import importlib
import os
import sys
from typing import TYPE_CHECKING, Callable, Sequence

from ..base.errors import RackwiseError
from ..base.version import VERSION

if TYPE_CHECKING:
    from ..labels.targets import TargetTable

COMMANDS = {
    "facts": "show the node's hardware",
    "labels": "show the node's labels",
    "label": "keep the node's labels fresh in a features.d file",
    "check": "check the node's health",
    "expect": "print the node's build as a rackwise_expect block, to review and adopt",
    "capture": "save what the probes read, for use with --root",
}
# Under one of these names the program is one command, and stands in for another tool.
ALIASES = {"rbln-npu-feature-discovery": "rbln_discovery"}
# Those who come from that tool give its flags without a command.
_LABELER_FLAGS = ("--oneshot", "--no-timestamp", "--sleep-interval", "--output-file", "-o", "--rbln-daemon-url")


def main(argv: Sequence[str], load_targets: Callable[[], TargetTable]) -> int:
    arguments = _parser(argv).parse_args(argv[1:], argparse.Namespace(load_targets=load_targets))
    try:
        return int(arguments.run(arguments))
    except RackwiseError as error:
        sys.stderr.write(f"rackwise: {error}\n")
        return 1
    except BrokenPipeError:  # as under `| head`; Python would complain again on exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except KeyboardInterrupt:
        return 130


def _parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    program = os.path.basename(argv[0])
    if program in ALIASES:
        parser = argparse.ArgumentParser(prog=program, description=COMMANDS["label"])
        _add_command(parser, ALIASES[program])
        return parser
    parser = argparse.ArgumentParser(prog="rackwise", description="Describe, label and check this node.")
    _add_version(parser)
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        # Python compiles a zipped module at every start, so only the chosen command is imported.
        if name in argv[1:2]:
            _add_command(command, name)
    if argv[1:] and argv[1].partition("=")[0] in _LABELER_FLAGS:
        parser.error(f"a command must come first, as in: rackwise label {' '.join(argv[1:])}")
    return parser


def _add_command(parser: argparse.ArgumentParser, name: str) -> None:
    module = importlib.import_module(f".{name}", __package__)
    _add_version(parser)
    module.add_arguments(parser)
    parser.set_defaults(run=module.run)


def _add_version(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-V", "--version", action="version", version=f"rackwise {VERSION}")
