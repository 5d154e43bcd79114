"""The flags that choose labels, which ``label`` and ``labels`` share."""

from __future__ import annotations

import argparse
import sys

from ..labels.options import MIG_STRATEGIES, LabelOptions
from ..labels.registry import SETS, choose_sets


def add_label_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sets", default=",".join(SETS), metavar="A,B", help="label sets (%(default)s)")
    parser.add_argument("--no-rbln-family", action="store_true", help="leave out rebellions.ai/npu.family")
    parser.add_argument("--gpu-selectors", action="store_true", help="add nvidia.com/gpu=true or amd.com/gpu=true")
    parser.add_argument("--mig-strategy", choices=MIG_STRATEGIES, default="none", help="as in NVIDIA's device plugin")


def label_options(arguments: argparse.Namespace) -> LabelOptions:
    sets = choose_sets(arguments.sets.replace(",", " ").split(), "--sets")
    if not sets:  # not an error: the roles pass an empty rackwise_label_sets on like this
        sys.stderr.write(
            f"rackwise: warning: --sets names no set, so there are no labels; the sets are {', '.join(SETS)}\n"
        )
    return LabelOptions(
        sets=sets,
        rbln_family=not arguments.no_rbln_family,
        gpu_selectors=arguments.gpu_selectors,
        mig_strategy=arguments.mig_strategy,
        targets=arguments.load_targets() if "archspec" in sets else None,
    )
