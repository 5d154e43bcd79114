"""One host's placement is found without parsing the fleet's."""

import json

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.placement import Located, Placement
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.placements import (
    load_placement,
    store_placements,
)

LOCATED = {
    name: Located(Placement(fabric=("rack",), rack=name), {"rack": "inventory"}) for name in ("n1", "rack", 'é"', "n10")
}


@pytest.mark.parametrize("is_reformatted", [False, True])
def test_each_host_gets_its_own(tmp_path, monkeypatch, is_reformatted):
    state, path = State(str(tmp_path)), tmp_path / "placements.json"
    store_placements(state, LOCATED)
    assert load_placement(state, "sources") is None
    if is_reformatted:
        path.write_text(json.dumps(json.loads(path.read_text()), indent=2))
    else:
        monkeypatch.delattr(State, "read")
    assert {name: load_placement(state, name) for name in LOCATED} == LOCATED
