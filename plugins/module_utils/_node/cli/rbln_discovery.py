"""The program under the name ``rbln-npu-feature-discovery``: that tool's labels, file and log format."""

from __future__ import annotations

import argparse

from ..features.files import DEFAULT_FOLDER
from ..labels.options import LabelOptions
from .label import add_labeler_arguments, run_labeler


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_labeler_arguments(parser, f"{DEFAULT_FOLDER}/rbln-features")
    parser.add_argument("--no-rbln-family", action="store_true", help="leave out rebellions.ai/npu.family")


def run(arguments: argparse.Namespace) -> int:
    options = LabelOptions(sets=("rbln",), rbln_family=not arguments.no_rbln_family)
    return run_labeler(arguments, options, log_format="json")
