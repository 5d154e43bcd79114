"""The cabling audit on captured fabrics. Each plan is cut from the capture's text, without our parser."""

import json
import re

import pytest
from support.cabling import Delivery, gist

HEADINGS = "From,From port,To,To port\n"


def sheet(rows):
    return HEADINGS + "".join(",".join(row) + "\n" for row in rows)


@pytest.fixture(scope="module")
def superpod(samples):
    """The dump, and its hosts' cables and its uplinks, as the comments in the switches' stanzas have them."""
    dump, cables, uplinks = (samples / "topology/ibnetdiscover/dgx-ndr-rail.out").read_text(), [], []
    for switch, stanza in re.findall(r'(?ms)^Switch.*?"MF0;(.*?):(.*?)(?:\n\n|\Z)', dump):
        for port, host, adapter in re.findall(r'(?m)^\[(\d+)\]\t"H-.*# "(\S+-dgx-\S+) (\S+)"', stanza):
            cables.append([host, adapter, switch, port])
        for port, peer_port, peer in re.findall(r'(?m)^\[(\d+)\]\t"S-\w+"\[(\d+)\].*"MF0;(.*?):', stanza):
            uplinks.append([switch, port, peer, peer_port])
    return dump, cables, uplinks


def test_a_superpod_with_planted_faults(tmp_path, superpod):
    dump, cables, uplinks = superpod
    delivery = Delivery(tmp_path, sorted({cable[0] for cable in cables}))
    assert len(delivery.hosts) == 119
    assert len(uplinks) > 500
    assert delivery.audit(sheet(cables + uplinks), dump) == []

    rack = [host for host in delivery.hosts if host.startswith("a08-")]
    other = {"mlx5_0": "mlx5_1", "mlx5_1": "mlx5_0"}
    swapped = [[host, other.get(port, port) if host in rack else port, *far] for host, port, *far in cables]
    [found] = delivery.audit(sheet(swapped + uplinks), dump)
    assert (found.gravity, list(found.hosts)) == ("fail", rack)

    leaf, port, spine, spine_port = next(each for each in uplinks if "LEAF" in each[0])
    fewer = [each for each in uplinks if each not in ([leaf, port, spine, spine_port], [spine, spine_port, leaf, port])]
    [found] = delivery.audit(sheet(cables + fewer), dump)
    assert f"not in the plan: {leaf} port {port} goes to {spine} port {spine_port}." in found.message
    assert set(found.hosts) == {host for host, __, switch, __ in cables if switch == leaf}


def test_unmanaged_switches_by_guid(tmp_path, samples):
    dump = (samples / "topology/ibnetdiscover/plafrim.ports.out").read_text()
    found = re.findall(r"(?m)^CA +\d+ +(\d+) (0x\w+) .* - SW +\d+ +(\d+) (0x\w+) \( '([a-z]+\d+) ", dump)
    cables = [[host, guid, switch, port] for __, guid, port, switch, host in found]
    uplinks = re.findall(r"(?m)^SW +\d+ +(\d+) (0x\w+) .* - SW +\d+ +(\d+) (0x\w+)", dump)
    cables += [[switch, port, peer, peer_port] for port, switch, peer_port, peer in uplinks]
    delivery = Delivery(tmp_path, {each[-1] for each in found})
    assert len(found) > 100
    assert delivery.audit(sheet(cables), dump) == []

    cables[0][2:], cables[50][2:] = cables[50][2:], cables[0][2:]
    [swap] = delivery.audit(sheet(cables), dump)
    assert set(swap.hosts) == {cables[0][0], cables[50][0]}
    assert "swapped" in swap.message


def test_loopback_cables_are_extra(tmp_path, samples):
    dump = (samples / "topology/ibnetdiscover/loopback-cables.out").read_text()
    plan = sheet([["r-ufm216", "HCA-2", "0xe41d2d030003e470", "34"], ["0xe41d2d030003e470", "3", "switch-de779e", "1"]])
    found = Delivery(tmp_path, ["r-ufm216"]).audit(plan, dump)
    assert [re.findall(r"port (\d+)", each.message) for each in found] == [["1", "2"], ["19", "21"], ["29", "30"]]


def test_a_spectrum_x_host(tmp_path, samples):
    text = (samples / "topology/lldp/spectrum-x-host.json").read_text()
    entries = [next(iter(each.items())) for each in json.loads(text)["lldp"]["interface"]]
    cables = [
        ["n1", interface, next(iter(entry["chassis"])), entry["port"]["id"]["value"]]
        for interface, entry in entries
        if entry["port"]["id"]["value"].startswith("swp")
    ]
    delivery = Delivery(tmp_path, ["n1"])
    files = [delivery.saved("n1.json", text)]
    assert len(cables) > 8
    assert [each for each in delivery.audit(sheet(cables), lldp_files=files) if each.hosts] == []

    cables[-1][1], cables[-2][1] = cables[-2][1], cables[-1][1]
    assert gist(each for each in delivery.audit(sheet(cables), lldp_files=files) if each.hosts) == [("fail", "n1")]
