import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.host_index import HostIndex, HostNames

INDEX = HostIndex(
    [
        HostNames("gpu1", ("Tray-7", "shared"), (1, 9)),
        HostNames("gpu2.a.example", ("shared",), (2, 9)),
        HostNames("twin.a.example"),
        HostNames("twin.b.example"),
        HostNames("192.0.2.1"),
    ]
)


@pytest.mark.parametrize(
    ("name", "host"),
    [
        ("GPU1", "gpu1"),
        (" gpu1.any.example. ", "gpu1"),
        ("tray-7", "gpu1"),
        ("gpu2", "gpu2.a.example"),
        ("TWIN.b.example", "twin.b.example"),
        ("gpu2.b.example", None),
        ("twin", None),
        ("shared", None),
        ("192", None),
        ("192.0.2.2", None),
        ("", None),
    ],
)
def test_names(name, host):
    assert INDEX.by_name(name) == host


def test_a_guid_that_two_hosts_claim_finds_neither():
    assert [INDEX.by_guid(guid) for guid in (1, 2, 9, 3)] == ["gpu1", "gpu2.a.example", None, None]
