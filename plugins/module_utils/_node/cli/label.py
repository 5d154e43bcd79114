"""``rackwise label``."""

from __future__ import annotations

import argparse

from ..features.files import DEFAULT_FOLDER, NODE_FILE
from .labeler_flags import add_labeler_arguments, run_labeler
from .labels import add_label_arguments, label_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_labeler_arguments(parser, f"{DEFAULT_FOLDER}/{NODE_FILE}")
    add_label_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    return run_labeler(arguments, label_options(arguments), log_format="text")
