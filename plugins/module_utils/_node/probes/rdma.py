"""RDMA devices of any vendor, from ``/sys/class/infiniband``."""

from __future__ import annotations

import posixpath
import re
from dataclasses import replace

from ..base.ordering import natural_key
from ..base.parsing import attempt, matching, numbered, pci_address
from ..machine.host import Host
from ..model.facts.device import count_true
from ..model.facts.rdma import RdmaDevice, RdmaFacts, RdmaKind, RdmaPort
from .netdevs import Netdevs
from .pci import PciBus, PciFunction

DEVICES = "sys/class/infiniband"
NETWORK_CLASSES = ("02", "0c06")

_FABRIC_CLASSES = ("0207", "0208", "0c06")
_MELLANOX = "15b3"
_AMAZON = "1d0f"
_GUEST_FUNCTIONS = ("1004", "1012", "1014", "1016", "1018", "101a", "101c", "101e")  # ConnectX virtual functions
_MOST_PHYSICAL_PORTS = 4  # of a NIC; an accelerator with its own network has more
_SLOW_LINK_GBPS = 100

_state = matching(r"[0-9]+: ([ -~]+)\Z")
_rate = matching(r"([0-9]{1,9}(?:\.[0-9]+)?) Gb/sec")
_link_layer = matching(r"(InfiniBand|Ethernet|Unknown)\Z")
_guid = matching(r"((?:[0-9a-f]{4}:){3}[0-9a-f]{4})\Z")
_gid_low_half = matching(r"(?:[0-9a-f]{4}:){4}((?:[0-9a-f]{4}:){3}[0-9a-f]{4})\Z")


def probe_rdma(host: Host, bus: PciBus) -> RdmaFacts:
    # The class folder exists only once the RDMA core is loaded.
    names = host.listing(DEVICES, optional=True)
    has_hardware = any(map(is_rdma_hardware, bus.functions.values()))
    if names is None or not (names or bus.readable):
        return RdmaFacts(capable=has_hardware or None, available=_is_available(host))
    netdevs = Netdevs(host)
    devices = [
        _read_device(host, bus, netdevs, name) for name in sorted(names, key=natural_key) if _is_device(host, name)
    ]
    adapters = [device for device in devices if device.is_adapter]
    # An adapter whose ports can't be listed has an unknown number of them.
    ports = [port for device in adapters for port in device.ports] if all(each.ports for each in adapters) else None
    return RdmaFacts(
        capable=has_hardware or bool(adapters),
        available=_is_available(host),
        adapters=len(adapters),
        virtual_functions=sum(device.kind == "vf" for device in devices),
        ports=None if ports is None else len(ports),
        active_ports=None if ports is None else count_true(port.active for port in ports),
        devices=tuple(devices),
    )


def is_rdma_hardware(function: PciFunction) -> bool:
    """Whether a function does RDMA, as far as can be told without its driver."""
    if function.vendor_id == _AMAZON:
        return (function.device_id or "").startswith("efa")
    return function.is_of_class(*(NETWORK_CLASSES if function.vendor_id == _MELLANOX else _FABRIC_CLASSES))


def _is_available(host: Host) -> bool:
    loaded = host.value("proc/modules", lambda text: re.findall(r"(?m)^(?:ib_uverbs|rdma_ucm)\b", text), quiet=True)
    return all(name in (loaded or ()) or host.exists(f"sys/module/{name}") for name in ("ib_uverbs", "rdma_ucm"))


def _is_device(host: Host, name: str) -> bool:
    if not host.exists(f"{DEVICES}/{name}"):
        host.warn_about(f"{DEVICES}/{name}", "a link that leads nowhere")
        return False
    return True


def _read_device(host: Host, bus: PciBus, netdevs: Netdevs, name: str) -> RdmaDevice:
    folder = f"{DEVICES}/{name}"
    candidates = [*host.resolve(folder).split("/"), host.link_name(f"{folder}/device")]
    address = next(filter(None, (attempt(pci_address, part) for part in reversed(candidates))), None)
    function = bus.functions.get(address or "")
    is_subfunction = ".sf." in host.resolve(folder)
    parent = address if is_subfunction else function.parent if function else host.link_name(f"{folder}/device/physfn")

    numbers = numbered(host.listing(f"{folder}/ports") or ())
    # In switchdev mode, every port after the uplink represents a virtual function.
    has_too_many = len(numbers) > _MOST_PHYSICAL_PORTS and (function is None or function.is_of_class(*NETWORK_CLASSES))
    has_representors = has_too_many or (len(numbers) > 1 and netdevs.has_representors(folder))
    ports = [_read_port(host, folder, number) for number in (numbers[:1] if has_representors else numbers)]
    ports = [replace(port, netdevs=netdevs.of_port(folder, port, len(ports))) for port in ports]
    return RdmaDevice(
        name=name,
        kind="vf" if parent else _kind(host, folder, function, ports),
        address=address,
        vendor_id=function.vendor_id if function else None,
        device_id=function.device_id if function else None,
        driver=function.driver if function else None,
        numa_node=function.numa_node if function else None,
        parent=parent,
        node_guid=_set_guid(host.value(f"{folder}/node_guid", _guid, optional=True)),
        system_guid=_set_guid(host.value(f"{folder}/sys_image_guid", _guid, optional=True)),
        description=host.line(f"{folder}/node_desc", optional=True),
        firmware=host.line(f"{folder}/fw_ver", optional=True),
        board_id=host.line(f"{folder}/board_id", optional=True),
        hca_type=host.line(f"{folder}/hca_type", optional=True),
        representors=len(numbers) - len(ports),
        ports=tuple(ports),
    )


def _set_guid(guid: str | None) -> str | None:
    return guid if guid and guid.strip("0:") else None


def _read_port(host: Host, device: str, number: int) -> RdmaPort:
    folder = f"{device}/ports/{number}"
    state = host.value(f"{folder}/state", _state)
    link_layer = host.value(f"{folder}/link_layer", _link_layer, optional=True)
    # A port that is down may refuse to give its rate.
    rate = host.value(f"{folder}/rate", _rate, quiet=state == "DOWN")
    gid = host.value(f"{folder}/gids/0", _gid_low_half, optional=True) if link_layer != "Ethernet" else None
    return RdmaPort(
        number=number,
        state=state,
        physical_state=host.value(f"{folder}/phys_state", _state),
        rate_gbps=None if rate is None else float(rate) if "." in rate else int(rate),
        link_layer=link_layer,
        guid=_set_guid(gid),
    )


def _kind(host: Host, folder: str, function: PciFunction | None, ports: list[RdmaPort]) -> RdmaKind:
    name = posixpath.basename(folder)
    if "/virtual/" in host.resolve(folder) or host.exists(f"{folder}/parent") or re.match(r"rxe|siw", name):
        return "software"
    if re.fullmatch(r"smi[0-9]+", name) or (function and _manages_nvswitches(host, function, ports)):
        return "management"
    if function and function.vendor_id == _MELLANOX and function.device_id in _GUEST_FUNCTIONS:
        return "vf"
    netdevs = (netdev.name for port in ports for netdev in port.netdevs)
    if "_bond" in name or any(host.exists(f"sys/class/net/{netdev}/bonding") for netdev in netdevs):
        return "bond"
    return "physical"


def _manages_nvswitches(host: Host, function: PciFunction, ports: list[RdmaPort]) -> bool:
    """HGX boards reach their NVSwitches by slow InfiniBand ports. The data that says so is costly to read."""
    is_slow = any(port.link_layer == "InfiniBand" and (port.rate_gbps or 0) <= _SLOW_LINK_GBPS for port in ports)
    return is_slow and function.vendor_id == _MELLANOX and host.mentions(f"{function.folder}/vpd", b"SW_MNG")
