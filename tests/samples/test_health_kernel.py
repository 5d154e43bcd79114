"""Real logs and counters give the verdicts that are listed with them."""

import re

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.gpu import xid
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.node import pcie_errors
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.rdma import errors, link_flapping
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine.host import Host
from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.readings.clock import Clock
from ansible_collections.rackwise.fleet.plugins.module_utils._node.probes.health.kernel import probe_kernel
from support.checks import NOW, judge
from support.logs import kmsg, running

from examples.simulated_fleet.machine import Machine

XID, PCIE, FLAPPING = CHECKS = (xid.CHECK, pcie_errors.CHECK, link_flapping.CHECK)
CONCERNS = {
    "xid119.ctime.log": [XID],
    "xid13-43.iso.log": [XID],
    "xid79-sxid20034.log": [XID],
    "xid149-154.log": [XID],
    "xid45-secondary.log": [XID],
    "xid63.log": [XID],
    "aer-fatal-xid79.log": [XID, PCIE],
    "sxid22013.log": [XID],
    "fabricmanager-sxid12028.log": [XID],
    "amdgpu-mi300x-uncorrectable.log": [XID],
    "mlx5-flap.log": [FLAPPING],
    "mlx5-boot-down-up.log": [FLAPPING],
    "ib-lost-carrier.syslog": [FLAPPING],
    "clean.kmsg": [],
    "clean-boot.ctime.log": [],
}
PREFIX = re.compile(r"^(\[[^\]]*\] |kern +:\w+ *: \S+ |kernel: |\w+ \d+ \S+ \S+ |\d+,\d+,\d+,-;)")


def with_log(machine, text):
    machine.files["dev/kmsg"] = text
    return machine


@pytest.mark.parametrize("name", CONCERNS)
@pytest.mark.parametrize("is_raw", [False, True])
@pytest.mark.parametrize("is_sparse", [False, True])
def test_a_log_gives_its_verdict_and_no_other_check_alarms(samples, answers, name, is_raw, is_sparse):
    listed = re.match(r"\w+", answers("health")[f"kernel/{name}"][1])[0]
    text = (samples / "health/kernel" / name).read_text()
    if is_raw:
        text = kmsg(*(PREFIX.sub("", row) for row in text.splitlines()), at=0 if is_sparse else 85000)
    machine = with_log(Machine() if is_sparse else running(), text)
    for check in CHECKS:
        otherwise = ("pass", "skipped") if is_sparse else ("pass",)
        assert judge(check, machine).status in ((listed,) if check in CONCERNS[name] else otherwise), check.name


@pytest.mark.parametrize(
    ("name", "check", "words", "action"),
    [
        ("xid119.ctime.log", XID, r"GPU 0000:9b:00.0 \(serial \d+\): Xid 119 .*, 5 times$", "reboot"),
        ("xid79-sxid20034.log", XID, r"GPU 0000:91:00.0 \(serial \d+\): Xid 79 [^;]*; NVSwitch", "reboot"),
        ("sxid22013.log", XID, r"NVSwitch 0000:08:00.0: SXid 22013 \([^;]*\)$", "watch"),
        ("amdgpu-mi300x-uncorrectable.log", XID, r"GPU 0000:68:00.0: uncorrectable[^;]*$", "reset"),
        ("aer-fatal-xid79.log", PCIE, r"PCI device 0000:00:02.0: fatal", "reboot"),
        ("mlx5-flap.log", FLAPPING, r"NIC \w+ 0000:53:00.0: the link went down 3 times", "check-link"),
        ("ib-lost-carrier.syslog", FLAPPING, r"NIC ib6: the link went down 6 times", "check-link"),
    ],
)
def test_a_verdict_names_the_device_and_counts_events(samples, name, check, words, action):
    verdict = judge(check, with_log(Machine(), (samples / "health/kernel" / name).read_text()))
    assert re.match(words, verdict.message), verdict.message
    assert verdict.action == action


@pytest.mark.parametrize("name", ["xid149-154.log", "xid45-secondary.log"])
def test_all_four_gpus_are_named(samples, name):
    assert len(judge(XID, with_log(Machine(), (samples / "health/kernel" / name).read_text())).entities) == 4


def test_an_api_mismatch_is_one_event(samples, tmp_path):
    root = with_log(Machine(), (samples / "health/kernel/api-mismatch.log").read_text()).write(tmp_path)
    assert [event.kind for event in probe_kernel(Host(str(root)), Clock(NOW), {}).events] == ["api-mismatch"]


@pytest.mark.parametrize("check", [FLAPPING, errors.CHECK], ids=lambda check: check.name)
@pytest.mark.parametrize("name", ["infiniband-h100.tar.gz", "infiniband-procfs.tar.gz"])
def test_old_counts_are_no_fault(unpack, check, name):
    root, memory = unpack(f"sysfs/{name}"), {}
    assert {judge(check, root, memory=memory, now=now).status for now in (NOW, NOW + 300)} <= {"pass", "unknown"}


def test_a_saturated_counter_does_not_read_as_no_flaps(unpack):
    verdict = judge(FLAPPING, unpack("sysfs/infiniband-h100.tar.gz"))
    assert verdict.status == "unknown"
    assert "saturated at 255" in verdict.message
