"""Rails in captures of ibnetdiscover."""

import pytest
from ansible_collections.rackwise.fleet.plugins.filter.fabric import fabric_placements, from_ibnetdiscover
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.report.insight.rails import miswired_rails
from unit.insight.wired import survey


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        # The dump has this host's HCA-5 on IBLEAF-04-08 and HCA-6 on IBLEAF-03-08, and its neighbours' the other way.
        ("dgx-ndr-rail.out", [("b08-p1-dgx-08-c01", ("HCA-5", "HCA-6"))]),
        ("avakas.ports.out", []),
        ("plafrim.ports.out", []),
        ("loopback-cables.out", []),
        ("sim-rail.out", []),
        ("sim-rail.ports.out", []),
    ],
)
def test_miswired_rails(samples, tmp_path, name, expected):
    text = (samples / "topology/ibnetdiscover" / name).read_text()
    wiring, placements = survey(tmp_path, fabric_placements(from_ibnetdiscover(text)), text)
    assert wiring["infiniband"]
    assert [(each.host, each.devices) for each in miswired_rails(wiring, placements)] == expected
