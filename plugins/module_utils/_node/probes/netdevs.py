"""The network interfaces behind an RDMA port, and their addresses."""

from __future__ import annotations

import ipaddress
import json
from functools import cached_property
from typing import Any

from ..base.ordering import natural_key
from ..base.parsing import attempt, hexadecimal, integer, numbered
from ..machine.host import Host
from ..model.facts.rdma import Netdev, RdmaPort

ADDRESS_QUERY = ("ip", "-json", "address", "show")
_GID_ENTRIES = 16  # of up to 255, most of them unused; an interface's own addresses come first


class Netdevs:
    def __init__(self, host: Host) -> None:
        self._host = host

    def has_representors(self, device: str) -> bool:
        return any(self._is_representor(device, name) for name in self._host.entries(f"{device}/device/net"))

    def of_port(self, device: str, port: RdmaPort, port_count: int) -> tuple[Netdev, ...]:
        """The function's own interfaces, and those that RoCE runs over, such as a bond or a VLAN."""
        own = [
            name
            for name in self._host.entries(f"{device}/device/net")
            if not self._is_representor(device, name) and (port_count == 1 or self._port(device, name) == port.number)
        ]
        in_gids = self._gid_addresses(f"{device}/ports/{port.number}") if port.link_layer == "Ethernet" else {}
        return tuple(
            Netdev(name, self._mac(device, name), self._addresses(name, in_gids))
            for name in sorted({*own, *in_gids}, key=natural_key)
        )

    def _is_representor(self, device: str, name: str) -> bool:
        port_name = self._host.line(f"{device}/device/net/{name}/phys_port_name", quiet=True) or ""
        return "pf" in port_name

    def _port(self, device: str, name: str) -> int:
        """Older kernels number the port in ``dev_id``, and leave ``dev_port`` at zero."""
        folder = f"{device}/device/net/{name}"
        number = self._host.value(f"{folder}/dev_port", integer, quiet=True)
        return 1 + (number or self._host.value(f"{folder}/dev_id", hexadecimal, quiet=True) or 0)

    def _mac(self, device: str, name: str) -> str | None:
        """Ethernet only: an InfiniBand address starts with a queue number that changes."""
        folders = (f"{device}/device/net/{name}", f"sys/class/net/{name}")
        address = next(filter(None, (self._host.line(f"{each}/address", quiet=True) for each in folders)), "")
        return address if address.count(":") == 5 else None

    def _gid_addresses(self, port: str) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for index in numbered(self._host.entries(f"{port}/gid_attrs/ndevs"))[:_GID_ENTRIES]:
            name = self._host.line(f"{port}/gid_attrs/ndevs/{index}", quiet=True)
            if name:
                gid = attempt(ipaddress.IPv6Address, self._host.line(f"{port}/gids/{index}", quiet=True))
                addresses = found.setdefault(name, set())
                if gid and not (gid.is_link_local or gid.is_unspecified):
                    addresses.add(str(gid.ipv4_mapped or gid))
        return found

    def _addresses(self, name: str, in_gids: dict[str, set[str]]) -> tuple[str, ...] | None:
        """``ip`` knows prefix lengths and InfiniBand interfaces. Without it, RoCE's GIDs hold the bare addresses."""
        addresses = self._configured.get(name, in_gids.get(name))
        return None if addresses is None else tuple(sorted(addresses))

    @cached_property
    def _configured(self) -> dict[str, set[str]]:
        result = self._host.run(*ADDRESS_QUERY)
        try:
            return {link["ifname"]: _lasting_addresses(link) for link in json.loads(result.stdout) if link}
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            if result.status not in ("absent", "unknown"):
                self._host.warn(f"ip {result.problem()}, so some addresses are unknown")
            return {}


def _lasting_addresses(link: Any) -> set[str]:
    return {
        str(ipaddress.ip_interface(f"{address['local']}/{address['prefixlen']}"))
        for address in link.get("addr_info", ())
        if address.get("scope") == "global" and not address.get("temporary")
    }
