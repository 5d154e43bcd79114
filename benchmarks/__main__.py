"""Runs the benchmarks that are named, or all of them, and prints each figure beside its baseline."""

from __future__ import annotations

import sys

from . import controller, facts, gathering, health, kubernetes, layout, site
from .figure import CannotMeasureError

BENCHMARKS = {
    module.__name__.partition(".")[2]: module.measure
    for module in (facts, health, site, gathering, layout, controller, kubernetes)
}


def main(names: list[str]) -> int:
    if not BENCHMARKS.keys() >= set(names):
        sys.exit(f"the benchmarks are: {', '.join(BENCHMARKS)}")
    missed = False
    for name in names or BENCHMARKS:
        try:
            for figure in BENCHMARKS[name]():
                print(f"{name}: {figure}", flush=True)
                missed |= not figure.is_met
        except CannotMeasureError as error:
            print(f"{name}: skipped: {error}", flush=True)
    return int(missed)


sys.exit(main(sys.argv[1:]))
