"""Reads the fabric ports' counters, and compares them with the last round's."""

from __future__ import annotations

from typing import Iterable, Iterator

from ...base.parsing import attempt, natural
from ...machine.host import Host
from ...model.readings.clock import Clock, Memory
from ...model.readings.counters import PortCounter, PortCounters, Rise, port_key
from ...model.readings.fabric import FabricPort
from ..rdma import DEVICES

# The bits that InfiniBand gives each counter.
_DOWNS = {"link_downed": 8}
_ERRORS = {"symbol_error": 16, "link_error_recovery": 8, "port_rcv_errors": 16, "local_link_integrity_errors": 4}
_NOT_KEPT = "N/A (no PMA)"  # what a port without counters of its own says
_MOST_RISES = 128


def probe_counters(host: Host, fabric: Iterable[FabricPort], clock: Clock, memory: Memory) -> PortCounters:
    downs, errors = {}, {}
    for each in fabric:
        key = port_key(each)
        history = memory.setdefault("counters", {}).setdefault(key, {})
        samples = (*_port_samples(host, each, _DOWNS), *_carrier_samples(host, each))
        downs[key] = tuple(_compare(sample, history, clock) for sample in samples)
        errors[key] = tuple(_compare(sample, history, clock) for sample in _port_samples(host, each, _ERRORS))
    return PortCounters(downs, errors)


def _port_samples(host: Host, each: FabricPort, widths: dict[str, int]) -> Iterator[PortCounter]:
    for name, bits in widths.items():
        path = f"{DEVICES}/{each.device.name}/ports/{each.port.number}/counters/{name}"
        text = host.value(path, str, quiet=True)
        if text != _NOT_KEPT and (text is not None or host.exists(path)):
            value = attempt(natural, text)
            yield PortCounter(name, value, value == 2**bits - 1)


def _carrier_samples(host: Host, each: FabricPort) -> Iterator[PortCounter]:
    """Kernels before 4.16 only count changes, of which a flap makes two."""
    for netdev in each.port.netdevs:
        folders = (f"sys/class/net/{netdev.name}", f"{DEVICES}/{each.device.name}/device/net/{netdev.name}")
        texts = (
            (name, per_flap, host.value(f"{folder}/{name}", str, quiet=True))
            for name, per_flap in (("carrier_down_count", 1), ("carrier_changes", 2))
            for folder in folders
        )
        for name, per_flap, text in texts:
            if text is not None:
                value = attempt(natural, text)
                yield PortCounter(f"{name} of {netdev.name}", value and value // per_flap)
                break


def _compare(sample: PortCounter, history: Memory, clock: Clock) -> PortCounter:
    """A counter that can't be read keeps its history, and one that fell was reset."""
    rises = []
    last = history.get(sample.name)
    if last:
        span = clock.seconds_since(last["time"], last["uptime"])
        rises = [Rise(amount, age + span, length) for amount, age, length in last["rises"]]
        was_mostly_booting = clock.uptime is not None and clock.uptime - span / 2 < clock.boot_grace
        if sample.value is not None and sample.value > last["value"] and not was_mostly_booting:
            rises.append(Rise(sample.value - last["value"], 0, span))
    if sample.value is not None:
        kept = [list(rise) for rise in rises[-_MOST_RISES:]]
        history[sample.name] = {"value": sample.value, "time": clock.now, "uptime": clock.uptime, "rises": kept}
    return sample._replace(is_first_reading=not last, rises=tuple(rises))
