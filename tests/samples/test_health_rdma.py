"""The RDMA and NPU checks on real captures."""

import json
import re

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.node import cpu_profile, oca_version
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.npu import bus, count, status
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.rdma import ip_address, link, rttcc, wpa_auth
from support.checks import judge
from support.node import model

from examples.simulated_fleet.machine import Machine

EIGHT = {"rdma": {"ports": 8, "rate_gbps": 400}}
STATES = {"Down": "1: DOWN", "Active": "4: ACTIVE", "Polling": "2: Polling", "Disabled": "3: Disabled"}


def from_ibstat(path, with_models=False):
    """The sysfs files from which ibstat printed this."""
    machine = Machine()
    for name, block in re.findall(r"(?ms)^CA '(\w+)'(.*?)(?=^CA |\Z)", path.read_text()):
        said = dict(re.findall(r"(?m)^\s*([\w ]+): (.*)$", block))
        machine.put(f"sys/class/infiniband/{name}", **({"hca_type": said["CA type"]} if with_models else {}))
        machine.put(
            f"sys/class/infiniband/{name}/ports/1",
            state=STATES[said["State"]],
            phys_state=STATES.get(said["Physical state"], "5: LinkUp"),
            rate=f"{said['Rate']} Gb/sec (4X)",
            link_layer=said["Link layer"],
        )
    return machine


@pytest.mark.parametrize("with_models", [False, True])
@pytest.mark.parametrize("expect", [EIGHT, {"rdma": {"ports": 8}}])
@pytest.mark.parametrize(
    ("name", "faulty"), [("ok-bond", []), ("unused-ports-down", []), ("two-rails-down", ["mlx5_5", "mlx5_11"])]
)
def test_ibstat(samples, name, faulty, expect, with_models):
    machine = from_ibstat(samples / f"health/rdma/ibstat-{name}.txt", with_models)
    verdict = judge(link.CHECK, machine, expect)
    assert (verdict.status, [entity.name for entity in verdict.entities]) == ("fault" if faulty else "pass", faulty)
    assert judge(link.CHECK, machine).status == ("warn" if faulty else "pass")


@pytest.mark.parametrize(
    ("rdma", "verdict"),
    [({"ports": 8, "rate_gbps": 200}, "pass"), ({"ports": 9}, "fault"), ({"devices": "mlx5_8"}, "fault")],
)
def test_an_adapter_that_ibstat_could_not_read(samples, rdma, verdict):
    assert judge(link.CHECK, from_ibstat(samples / "health/rdma/ibstat-ibpanic.txt"), {"rdma": rdma}).status == verdict


@pytest.mark.parametrize("name", ["mlxlink-400g-ok.json", "mlxlink-text.excerpt.txt"])
def test_mlxlink_passes_whole_and_is_unknown_cut_short(samples, name):
    text, machine = (samples / "health/rdma" / name).read_text(), model("cpu")
    for length, verdict in ((len(text), "pass"), (len(text) // 2, "unknown"), (len(text.rstrip()) - 1, "unknown")):
        machine.answer(("mlxlink", "-d", "mlx5_0", "-c", "--json"), text[:length])
        assert judge(link.CHECK, machine).status == verdict


@pytest.mark.parametrize(("state", "verdict"), [("AUTHENTICATED", "pass"), ("HELD", "fault")])
def test_wpa_cli(samples, state, verdict):
    text, machine = (samples / "health/rdma/wpa-cli-authenticated.txt").read_text(), model("h100")
    machine.answer(("wpa_cli", "status", "-i", "en-mlx5_8"), text.replace("AUTHENTICATED", state))
    assert judge(wpa_auth.CHECK, machine).status == verdict


def test_a_bond_is_no_ninth_rail(unpack):
    root = unpack("sysfs/infiniband-h100.tar.gz")
    assert judge(link.CHECK, root, EIGHT).status == "pass"
    (root / "sys/class/infiniband/mlx5_4/ports/1/state").write_text("1: DOWN")
    verdict = judge(link.CHECK, root, {"rdma": {"ports": 8, "rate_gbps": 200}})
    assert (verdict.status, [entity.name for entity in verdict.entities]) == ("fault", ["mlx5_4"])


@pytest.mark.parametrize(
    ("name", "links"),
    [
        ("infiniband-h100.tar.gz", "pass"),
        ("infiniband-procfs.tar.gz", "pass"),
        ("32em64t-2n8c+dax+nvme+mic+dimms.tar.bz2", "pass"),
        ("32intel64-2p8co2t+8ve.tar.bz2", "skipped"),
        ("2pa-pcidomain32bits.tar.bz2", "skipped"),
        ("nvidia-dgx-gb10.tar.bz2", "skipped"),
        ("nvidiagpunumanodes.tar.bz2", "skipped"),
        ("offline-cpu0-node0.tar.bz2", "skipped"),
    ],
)
def test_healthy_machines_raise_no_alarm(unpack, name, links):
    root = unpack(f"sysfs/{name}")
    assert judge(link.CHECK, root).status == links
    for module in (wpa_auth, rttcc, ip_address, oca_version, cpu_profile, count, bus, status):
        assert judge(module.CHECK, root).status in ("pass", "warn", "skipped")


@pytest.mark.parametrize(("name", "npus"), [("rbln-stat-ca22x8.json", 8), ("rbln-stat-cr13x4.json", 4)])
def test_rebellions(samples, name, npus):
    text, machine = (samples / "rbln" / name).read_text(), Machine()
    machine.answer(("rbln-stat", "--json"), text)
    for pci in (row["pci"] for row in json.loads(text)["devices"]):
        machine.function(pci["bus_id"], "1eff", pci["dev"][2:], "120000", driver="rebellions")
    verdicts = [judge(module.CHECK, machine, {"npu": {"count": npus}}).status for module in (count, bus, status)]
    assert verdicts == ["pass"] * 3
