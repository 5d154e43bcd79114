"""Synthetic reports of any size, made without records."""

import random
from dataclasses import replace
from datetime import datetime, timedelta, timezone

from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.verdict import Entity, Verdict
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.faults import Fault
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.layout import Block, BlockLayout
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.placement import Placement
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.plugs import Plug
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.scheduling import (
    HostSighting,
    NodeStanding,
    SchedulerView,
    Workload,
    view_of,
)
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.host_view import UNREACHABLE, HostView
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.insight.changes import HardwareChange
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.insight.hardware import Hardware, Part
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.insight.hindsight import Hindsight
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.insight.incidents import Incident
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.insight.news import find_news
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.insight.outliers import Outlier
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.insight.repeats import (
    Evidence,
    find_repeats,
    timeline,
)
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.insight.versions import find_versions
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.model import FleetReport, Problem
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.news import Edition, Told

NOW = datetime(2026, 3, 10, 6, 0, tzinfo=timezone.utc)
HOSTILE = (
    "</script><script>window.injected=1</script>",
    "<!--<script>",
    "\"'><img src=x onerror=window.injected=1>",
    "__proto__",
    "constructor",
    "a&amp;b%41 #{{ 7*7 }}+\u2028é",
)
GPUS = [f"0000:{0x10 + 8 * slot:02x}:00.0" for slot in range(8)]
NICS = [f"0000:{0x90 + 8 * slot:02x}:00.0" for slot in range(9)]
_LABELS = {f"example.com/feature-{number:02}": "true" for number in range(99)}
_CHECKS = ["RdmaLink", "GpuEcc", "GpuXid", *(f"Synthetic{number}" for number in range(22))]
_AFFINITY = {
    gpu: {
        nic: "PIX" if row == column else "NODE" if row // 4 == column // 4 else "SYS" for column, nic in enumerate(NICS)
    }
    for row, gpu in enumerate(GPUS)
}
_DOWN = Verdict("fault", "NIC mlx5_0: the port is down", "check-link", (Entity("nic", NICS[0], "mlx5_0"),))
_ECC = Verdict("fault", f"GPU {GPUS[2]}: 2 uncorrectable errors", "reset", (Entity("gpu", GPUS[2]),), mode="enforcing")


def host_name(number):
    return f"gpu{number:05}"


def fleet_report(size=96, lone_faults=0):
    """Hosts count from 0, with 8 to a rack, 16 to a leaf and to a domain, and 256 to a spine. ``size`` is 96 or more.

    Hosts 16-29 have lost leaf1, and 40 has an ECC fault, as have ``lone_faults`` others from 96 on. 50 is unreachable,
    51 unseen, 52 stale, 53 unchecked, 54 unknown and 55 warns. 3 and 4 have odd firmware. Each host has one change.
    Of every 96 hosts, the last 48 have a newer BIOS.
    """
    hosts = [_host(number) for number in range(size)]
    names = [host.name for host in hosts]
    leaf = Incident("RdmaLink", "tier-0", "leaf1", tuple(names[16:30]), tuple(names[30:32]))
    dead = Problem(leaf, _DOWN.message, "check-link", False, _ago(hours=3), (("nvl1", 2, 16),), ("leaf1",))
    problems = [dead._replace(switches=("leaf1",))]
    hosts[16:30] = (_with(host, "fault", RdmaLink=_DOWN) for host in hosts[16:30])
    for number in [40, *sorted(random.Random(0).sample(range(96, size), lone_faults))]:
        hosts[number] = _with(hosts[number], "fault", GpuEcc=_ECC._replace(since=_ago(days=2).isoformat()))
        incident = Incident("GpuEcc", "host", names[number], (names[number],))
        problems.append(Problem(incident, _ECC.message, "reset", True, _ago(days=2), ((f"nvl{number // 16}", 15, 16),)))
    silent = Incident(UNREACHABLE, "host", names[50], (names[50],))
    problems.append(Problem(silent, "no answer", "inspect", False, _ago(hours=5)))
    hosts[50:56] = (
        replace(hosts[50], health="unreachable", silent_since=_ago(hours=5), seen=_ago(hours=6), checked=_ago(hours=6)),
        HostView(names[51], "unseen", hosts[51].placement),
        replace(hosts[52], health="stale", is_stale=True, seen=_ago(days=9), checked=_ago(days=9)),
        replace(hosts[53], health="unchecked", checked=None, checks={}),
        _with(hosts[54], "unknown", GpuXid=Verdict("unknown", "the kernel log is unreadable")),
        _with(hosts[55], "warn", GpuXid=Verdict("warn", "Xid 13", "watch", codes=("13",))),
    )
    changes = (
        HardwareChange(
            _ago(days=30 * number / size),
            name,
            "swapped",
            f"GPU {GPUS[0]}",
            f"G{number:09}-0",
            f"in place of X{number}",
        )
        for number, name in enumerate(names)
    )
    return FleetReport(
        NOW,
        _ago(days=30),
        tuple(hosts),
        tuple(problems),
        tuple(
            Outlier(name, "NIC firmware", ("mlx5_1",), "28.39", "28.41", size - 3, "8 x H100") for name in names[3:5]
        ),
        tuple(changes),
        {"default": _layout(names)},
        {f"s{name}": name for name in names},
        fleet_size=size,
        orphans=("old1", "old2"),
        notes=("hosts/gpu00051/facts.json is damaged, and was skipped",),
        versions=_versions(hosts),
    )


def busy_report(size=96, lone_faults=0):
    """``fleet_report`` with Slurm and a past.

    Job 1000 + n has the four hosts from 4n on, and job 7 shares hosts 16-47. Hosts 24-29 are drained for their fault,
    and 60 and 61 by hand. The leaf's faults are new. Host 40 has its third ECC fault, on its second GPU in that slot,
    and so has every tenth of ``lone_faults``. The fault of host 70 is resolved.
    """
    report = fleet_report(size, lone_faults)
    nodes, histories, told = {}, {}, {}
    for number, host in enumerate(report.hosts):
        work = [Workload(str(1000 + number // 4), f"sweep-{number // 4}", "user2", "RUNNING", _ago(hours=4))]
        work += [Workload("7", "pretrain", "user1", "RUNNING", _ago(days=3))] if 16 <= number < 48 else []
        node = NodeStanding(f"s{host.name}", "ALLOCATED", True, None, tuple(work))
        if reason := "RdmaLink" if 24 <= number < 30 else {60: "new fan", 61: "kept for a test"}.get(number):
            node = node._replace(state="ALLOCATED+DRAIN", takes_work=False, reason=reason, since=_ago(days=5))
        nodes[host.name] = node
        if faults := _history(number, host):
            histories[host.name] = faults
            standing = {each.id: 1 for each in faults if each.id in ("ecc", "mended")}
            told[host.name] = Told(standing=standing, ended=("first", "second"))
    slurm = SchedulerView(_ago(minutes=2), nodes)
    return replace(report, schedulers={"slurm": slurm}, past=_hindsight(histories, Edition(_ago(days=1), told)))


def with_slurm_down(report, problem="sinfo failed: Unable to contact slurm controller (connect failure)"):
    nodes = report.schedulers["slurm"].nodes
    view = view_of(nodes, dict.fromkeys(nodes, HostSighting(_ago(hours=7), problem)))
    return replace(report, schedulers={"slurm": view})


def _history(number, host):
    if 16 <= number < 30:
        return [Fault("link", "RdmaLink", _ago(hours=3), None, _DOWN.message, "check-link", _DOWN.entities)]
    if number == 70:
        return [Fault("mended", "RdmaLink", _ago(days=2), _ago(hours=2), _DOWN.message, "check-link", _DOWN.entities)]
    if host.health != "fault":
        return []
    old, present = ((Entity("gpu", GPUS[2], serial=serial),) for serial in (f"OLD{number}", f"G{number:09}-2"))
    fault = Fault("ecc", "GpuEcc", _ago(days=2), None, _ECC.message, "reset", present)
    earlier = [
        fault._replace(id=name, start=_ago(days=days), end=_ago(days=days, hours=-5), devices=old)
        for name, days in (("first", 20), ("second", 9))
    ]
    return [*earlier, fault] if number % 10 == 0 else [fault]


def _hindsight(histories, baseline):
    evidence = Evidence(histories)
    timelines = {host: timeline(host, faults, evidence) for host, faults in histories.items()}
    return Hindsight(find_news(histories, baseline), find_repeats(histories, evidence), timelines)


def hostile_busy_report():
    """Host n has the n-th hostile text wherever a scheduler, a fault or a product has text."""
    report = fleet_report()
    hosts, nodes, histories = list(report.hosts), {}, {}
    for number, text in enumerate(HOSTILE):
        device = Entity("gpu", text, serial=text)
        host = replace(hosts[number], hardware=Hardware(text, text, text, text, (Part("gpu", text, None, text, text),)))
        hosts[number] = _with(host, "fault", GpuEcc=Verdict("fault", text, "reset", (device,)))
        nodes[host.name] = NodeStanding(text, text, True, text, (Workload(text, text, text, text, NOW),))
        nodes[host_name(6 + number)] = NodeStanding(text, text, False, text)
        histories[host.name] = [
            Fault(str(day), text, _ago(days=day), _ago(days=day - 1), text, "reset", (device,)) for day in (6, 4, 2)
        ]
    down = SchedulerView(None, {}, HOSTILE[2])
    schedulers = {"slurm": SchedulerView(NOW, nodes), "kubernetes": down}
    return replace(report, hosts=tuple(hosts), schedulers=schedulers, past=_hindsight(histories, Edition()))


def hostile_report():
    """One host for each hostile text, which stands wherever text can."""
    hosts = tuple(
        HostView(
            text,
            "fault",
            Placement((text, text), text, text, text),
            NOW,
            NOW,
            provider_id=text,
            hardware=Hardware(text, text, text, text, (Part("nic", text, text, text, text, text, text),)),
            labels={text: text},
            checks={text: Verdict("fault", text, "reset", (Entity("nic", text, text),), (text,), since=text)},
            affinity={text: {text: "PIX"}},
            error=text,
            address=text,
            plugs=(Plug(text, text, text),),
        )
        for text in HOSTILE
    )
    return FleetReport(
        NOW,
        _ago(days=1),
        hosts,
        tuple(
            Problem(Incident(text, "rack", text, (text,), HOSTILE), text, "reset", True, NOW, ((text, 0, 1),), (text,))
            for text in HOSTILE
        ),
        tuple(Outlier(text, text, (text,), text, text, 2, text) for text in HOSTILE),
        tuple(HardwareChange(NOW, text, "moved", text, text, text) for text in HOSTILE),
        {text: BlockLayout((Block(text, (text,), text, (text,)),), (1,), warnings=(text,)) for text in HOSTILE},
        narrowed_to=HOSTILE[0],
        fleet_size=len(hosts),
        orphans=HOSTILE,
        notes=HOSTILE,
        versions=_versions(hosts),
    )


def _versions(hosts):
    return find_versions({host.name: host.hardware for host in hosts if host.hardware})


def _ago(**span):
    return NOW - timedelta(**span)


def _host(number):
    """Its labels and verdicts are its own, which is the costly case."""
    gpus = (
        Part(
            "gpu", address, None, "H100", f"G{number:09}-{slot}", "96.00.74", "570.86", True, None, None, 16, slot // 4
        )
        for slot, address in enumerate(GPUS)
    )
    nics = (
        Part(
            "nic", address, f"mlx5_{slot}", "MT_0838", f"N{number:09}-{slot}", "28.41", None, True, "InfiniBand", 400.0
        )
        for slot, address in enumerate(NICS)
    )
    bios = "1.4" if number % 96 < 48 else "1.10"
    seen = _ago(seconds=600 + number % 600)
    return HostView(
        host_name(number),
        "healthy",
        Placement(
            (f"leaf{number // 16}", f"spine{number // 256}", "core"), f"nvl{number // 16}", None, f"rack{number // 8}"
        ),
        seen,
        seen,
        hardware=Hardware("Synthetic server", f"SRV{number:07}", "Synthetic CPU", bios, (*gpus, *nics)),
        labels={**_LABELS, "example.com/leaf": f"leaf{number // 16}"},
        checks=dict.fromkeys(_CHECKS, Verdict("pass", "as expected", since=_ago(seconds=number).isoformat())),
        affinity=_AFFINITY,
    )


def _with(host, health, **checks):
    return replace(host, health=health, checks={**host.checks, **checks})


def _layout(names):
    """A block to a rack, under Slurm's names, with a placeholder for an absent rack in third place."""
    blocks = [
        Block(f"block{start // 8}", tuple(f"s{name}" for name in names[start : start + 8]), f"nvl{start // 16}")
        for start in range(0, len(names), 8)
    ]
    blocks[2:2] = [Block("absent", (), "nvl-away"), Block("padding")]
    return BlockLayout(tuple(blocks), (8, 16, 64))
