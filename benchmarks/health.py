"""What OKE's nine checks cost on a synthetic 8-GPU, 16-NIC node, through the rules of NPD's monitor files."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.cache import VERDICTS_FILE, sealed, unseal
from support.node import model
from support.stand_ins import LiveNode

from .cpu_time import medians
from .figure import Figure

OKE_LAUNCHES = 238  # counted from its source
MOST_LAUNCHES = 75


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        node = LiveNode(Path(folder), model("oci_h100"), expect={"shape": "BM.GPU.H100.8"})
        rules = node.npd_rules()
        launches = _launches(node, list(rules.values()))
        queries = node.launches().count("nvidia-smi -q -x")
        commands = (rules["GpuCount"], node.command("--json"), [sys.executable, "-I", "-c", "pass"])
        runs = (partial(subprocess.run, each, stdout=subprocess.DEVNULL, check=True) for each in commands)
        stale, one_pass = medians(partial(_stale_cycle, node, rules), partial(node.check, "--max-age", "0"), rounds=9)
        rule, report, empty = (1000 * seconds for seconds in medians(*runs, rounds=41))
    what = f"a cycle of {len(rules)} rules"
    yield Figure(what, launches, "launches", "OKE's", OKE_LAUNCHES, MOST_LAUNCHES / OKE_LAUNCHES)
    yield Figure("full nvidia-smi queries in it", queries, "launches", "the least", 1, 1)
    least = one_pass + len(rules) * rule / 1000
    yield Figure("a cycle that finds the cache stale", stale, "s", "one pass and a cached read for each", least, 1.3)
    yield Figure("a cached verdict, for NPD", rule, "ms", "an empty Python", empty, 5)
    yield Figure("a cached report, as JSON", report, "ms", "an empty Python", empty, 5)


def _stale_cycle(node: Any, rules: dict[str, list[str]]) -> None:
    cached = unseal(str(path := node.state / VERDICTS_FILE))
    cached["report"]["time"] -= 3600
    path.write_bytes(sealed(cached))
    node.run_together(rules.values())


def _launches(node: Any, rules: list[list[str]]) -> int:
    """Without strace, only the rules and the stand-in tools can be counted."""
    if shutil.which("strace"):
        return len(node.traced_launches(rules))
    node.run_together(rules)
    return len(rules) + len(node.launches())
