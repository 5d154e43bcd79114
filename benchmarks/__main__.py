"""Runs the benchmarks that are named, or all of them, and prints each figure beside its baseline."""

from __future__ import annotations

import sys

from . import health, kubernetes

BENCHMARKS = {"health": health.measure, "kubernetes": kubernetes.measure}


def main(names: list[str]) -> int:
    if not BENCHMARKS.keys() >= set(names):
        sys.exit(f"the benchmarks are: {', '.join(BENCHMARKS)}")
    missed = False
    for name in names or BENCHMARKS:
        for figure in BENCHMARKS[name]():
            print(f"{name}: {figure}", flush=True)
            missed |= not figure.is_met
    return int(missed)


sys.exit(main(sys.argv[1:]))
