"""Whatever a file or a tool of a node says, the facts, the labels and every verdict still come."""

import json
import random
import re
from collections import defaultdict

import pytest
from ansible_collections.rackwise.fleet.plugins.filter.labels import node_labels
from ansible_collections.rackwise.fleet.plugins.module_utils._node.cli.check_table import check_table
from ansible_collections.rackwise.fleet.plugins.module_utils._node.cli.fact_tables import describe
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.config import read_config
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.history import History
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.one_round import make_report
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.reader import read_clock
from ansible_collections.rackwise.fleet.plugins.module_utils._node.labels.syntax import is_valid_key, is_valid_value
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine.host import Host
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.node import plain_facts
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.verdict import plain_report
from ansible_collections.rackwise.fleet.plugins.module_utils._node.probes.gather import gather
from ansible_collections.rackwise.fleet.plugins.module_utils._node.probes.lldp import JSON_QUERY, probe_lldp
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.health import read_health
from properties.harness import EFFORT, damaged_text, refusals
from properties.seeds import CONFIG, LLDP, one_of_everything
from support.checks import NOW
from support.logs import kmsg, xid

from examples.simulated_fleet.processors import GRACE, XEON

LOG = (
    xid(79, "GPU has fallen off the bus.", "0000:13:00"),
    xid(154, "GPU recovery action changed from 0x0 (None) to 0x1 (GPU Reset Required)"),
    "mlx5_core 0000:0b:00.0 eth0: Link down",
    "pcieport 0000:10:01.0: PCIe Bus Error: severity=Corrected, type=Physical Layer, (Receiver ID)",
)


class DamagedHost(Host):
    """Writing a root for each example would take most of the time."""

    def __init__(self, root, texts):
        super().__init__(root)
        self._texts = texts

    def _read(self, resolved, *most):
        return self._texts[resolved].encode() if resolved in self._texts else super()._read(resolved, *most)

    def _read_log(self, resolved, most):
        return iter(self._read(resolved, most).decode("utf-8", "replace").split("\n"))

    def run(self, *argv):
        result = super().run(*argv)
        return result._replace(stdout=self._texts[argv]) if argv in self._texts else result


def look(host, config):
    facts = gather(host)
    describe(facts)
    stored = json.loads(json.dumps(plain_facts(facts), allow_nan=False))
    labels = node_labels(stored, mig_strategy="mixed")
    assert all(is_valid_key(key) and is_valid_value(value) for key, value in labels.items())
    probe_lldp(host)
    report = make_report(host, read_clock(host, NOW, 600), config, History([]), None)
    check_table(report)
    read_health(json.loads(json.dumps(plain_report(report), allow_nan=False)))
    assert [each.message for each in report.checks.values() if "rackwise failed" in each.message] == []


def damaged_texts(texts, count):
    """Each example damages three kinds of file or tool, and each kind gets its turn."""
    rng, kinds = random.Random(0), defaultdict(list)
    for key in texts:
        kinds[key[:2] if isinstance(key, tuple) else re.sub("[0-9]+", "", key.rpartition("/")[2])].append(key)
    for __ in range(count * EFFORT):
        order = rng.sample(list(kinds.values()), len(kinds))
        for start in range(0, len(order), 3):
            keys = [key for kind in order[start : start + 3] for key in rng.sample(kind, rng.randint(1, len(kind)))]
            yield {key: damaged_text(texts[key], rng) for key in keys}


@pytest.mark.parametrize(
    ("processor", "part", "count"),
    [(XEON, "sys/", 6), (XEON, "tools", 40), (XEON, "proc/", 12), (GRACE, "proc/cpuinfo", 20), (XEON, "dev/kmsg", 40)],
    ids=["sysfs", "tools", "proc", "Arm", "kernel log"],
)
def test_damage_never_stops_the_probes_or_the_checks(tmp_path, processor, part, count):
    machine = one_of_everything(processor)
    machine.files["dev/kmsg"] += kmsg(*LOG)
    machine.answer(JSON_QUERY, json.dumps(LLDP))
    root, config = str(machine.write(tmp_path)), read_config(CONFIG, "config")
    texts = {argv: call["stdout"] for argv, call in machine.calls.items()} if part == "tools" else {}
    texts |= {path: text for path, text in machine.files.items() if path.startswith(part)}

    def read(damage):
        look(DamagedHost(root, damage), config)

    assert refusals(read, {}, damaged_texts(texts, count)) == []
