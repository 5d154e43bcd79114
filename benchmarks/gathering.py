"""``site`` from gathering to report on a large settled fleet, whose hosts' answers are canned."""

from __future__ import annotations

import json
import re
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.health.helm import read_profile
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.variables import Variables
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.npd_profiles import Profiles

from .cpu_time import cpu_seconds
from .figure import Figure
from .large_fleet import large_fleet
from .plays import NODE_ROLES, PING

FEW, MANY = 200, 2000
_PLUGINS = Path(__file__).parent / "plugins"
_UNCHANGED = {name: {"changed": False} for name in ("labeler_service", "feature_files", "health_service")}


class Usage(NamedTuple):
    seconds: float
    kilobytes: int  # of the main process


def measure() -> Iterator[Figure]:
    # The machine's speed drifts during the long run, so the short one comes both before it and after it.
    (few_site, few_ping), (many_site, many_ping), (again, _ping) = map(_site_and_ping, (FEW, MANY, FEW))
    baseline = (few_site.seconds + again.seconds) / 2
    yield Figure(f"site, {MANY:,} hosts", many_site.seconds, "s", f"{FEW} hosts", baseline, 11)
    growth = (many_site.kilobytes - few_site.kilobytes) - (many_ping.kilobytes - few_ping.kilobytes)
    what = f"its main process, of {many_site.kilobytes / 1000:.0f} MB, for each host beyond a ping's"
    yield Figure(what, growth / (MANY - FEW), "KB", "the limit", 10, 1)


def _site_and_ping(hosts: int) -> tuple[Usage, Usage]:
    with tempfile.TemporaryDirectory() as folder:
        fleet = _canned_fleet(Path(folder), hosts)
        return _usage(fleet, "site"), _usage(fleet, PING)


def _canned_fleet(folder: Path, hosts: int) -> Any:
    """Its state folder is as an earlier ``site`` would have left it."""
    fleet = large_fleet(folder, hosts)
    fleet.run("topology")
    fleet.variables |= {**NODE_ROLES, "ansible_connection": "canned", "rackwise_keep_facts": False}
    del fleet.variables["rackwise_features_dir"]
    fleet.environment = {
        "ANSIBLE_CONNECTION_PLUGINS": str(_PLUGINS / "connection"),
        "ANSIBLE_CALLBACK_PLUGINS": str(_PLUGINS / "callback"),
        "RACKWISE_CANNED": str(answers := folder / "answers"),
    }
    answers.mkdir()
    profiles, profile = Profiles(State(str(fleet.state)), fleet.hosts), read_profile(Variables({}.get, {}), "any")
    for host in fleet.hosts:
        profiles.record(host, profile)
        report = {**fleet.stored(f"hosts/{host}/health.json"), "time": time.time(), "changed": False}
        facts = fleet.stored(f"hosts/{host}/facts.json")["facts"]
        answer = {"facts": json.dumps(facts), "answers": {**_UNCHANGED, "health_info": report}}
        (answers / host).write_text(json.dumps(answer))
    return fleet


def _usage(fleet: Any, playbook: object) -> Usage:
    runs = []
    seconds = cpu_seconds(lambda: runs.append(fleet.run(playbook)))
    return Usage(seconds, int(re.findall(r"VmHWM:\s*(\d+)", runs[0].output)[0]))
