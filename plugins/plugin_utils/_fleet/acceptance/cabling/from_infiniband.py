"""The cables that ibnetdiscover showed: in this run's scans, and in output that the user saved."""

from __future__ import annotations

from collections.abc import Sequence

from ...inputs.files import read_input
from ...model.subnet import Subnet, combine, guid_text
from ...state.folder import State
from ...state.run_notes import RunNotes
from ...state.scans import load_scans
from ...topology.fabric.adapters import identify_adapters, switch_name
from ...topology.fabric.ibnetdiscover import parse_ibnetdiscover
from ...topology.fabric.scanning import fresh_scans
from ..hardware_ids import HardwareId
from .host_ports import FleetPorts, described_label
from .measured import Box, Measured, Socket


def add_infiniband(measured: Measured, fleet: FleetPorts, paths: Sequence[str], state: State, notes: RunNotes) -> None:
    fresh, scans = fresh_scans(state, notes), []
    for name, scan in load_scans(state, with_cables=True).items():
        if name in fresh:
            scans.append(scan)
        else:
            fault = "has no port numbers" if scan.switch_cables is None else "was not made by this run"
            for guid, description in scan.switches.items():
                names = (guid_text(guid), switch_name(description).casefold())
                measured.outdated.update(
                    dict.fromkeys(names, f"the stored scan {state.shown(state.path(name))} {fault}")
                )
    saved = [parse_ibnetdiscover(read_input(path), path) for path in paths]
    scanned = {guid for scan in scans for guid in scan.switches}
    _add(measured, fleet, _latest([*(each for each in saved if scanned.isdisjoint(each.switches)), *scans]))


def _latest(subnets: Sequence[Subnet]) -> Subnet:
    """The last that shows a switch has all its cables, so an earlier one can't fill in for a cable that has gone."""
    last = {guid: subnet for subnet in subnets for guid in subnet.switches}
    kept = [
        subnet._replace(adapters=[each for each in subnet.adapters if last.get(each.switch) is subnet])
        for subnet in subnets
    ]
    cables = {
        cable
        for subnet in subnets
        for cable in subnet.switch_cables or ()
        if last.get(cable.switch) is subnet and last.get(cable.peer) is subnet
    }
    return combine(kept)._replace(switch_cables=cables)


def _add(measured: Measured, fleet: FleetPorts, subnet: Subnet) -> None:
    switches = {
        guid: Box(switch_name(text) or guid_text(guid), "switch", "InfiniBand", (text,), HardwareId(64, guid))
        for guid, text in subnet.switches.items()
    }
    for switch in switches.values():
        switch.is_listed = True
    strangers: dict[str, Box] = {}
    adapters, names, owners = identify_adapters(subnet, fleet.index)
    for adapter in adapters:
        if host := owners.get(adapter):
            socket = Socket(fleet.boxes[host], fleet.label_of(host, adapter))
        else:
            name = names.get(adapter, "the adapter")
            socket = Socket(strangers.setdefault(name.casefold(), Box(name, "stranger")), described_label(adapter))
        if socket in measured.peers:  # two are described alike
            socket = socket._replace(port=f"{guid_text(adapter.port_guid)}/{adapter.port}")
        measured.connect(socket, Socket(switches[adapter.switch], str(adapter.switch_port)))
        measured.guids[socket] = adapter.node_guid or adapter.port_guid
    for cable in sorted(subnet.switch_cables or ()):
        near, far = switches[cable.switch], switches[cable.peer]
        measured.connect(Socket(near, str(cable.port)), Socket(far, str(cable.peer_port)))
    measured.others += [*switches.values(), *strangers.values()]
