"""The values for NPD's Helm chart, as hosts come and go."""

import itertools
import json

import yaml
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.health.helm import VALUES_FILE, record_profile
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.npd_profiles import Profile, Profiles

GPUS = Profile(("GpuCount", "GpuXid"), 300, 60, "/usr/bin/python3", "/")
NPUS = Profile(("NpuCount",), 120, 100, "/usr/bin/python3", "/")


def record(folder, host, profile, inventory="abc"):
    state = State(str(folder))
    record_profile(state, Profiles(state, list(inventory)), host, profile)
    return (folder / VALUES_FILE).read_text() if (folder / VALUES_FILE).exists() else None


def conditions(text):
    files = yaml.safe_load(text)["settings"]["custom_monitor_definitions"]
    return {json.loads(each)["conditions"][0]["type"] for each in files.values()}


def test_rules_enter_the_hosts_root_and_the_charts_monitors_stay(tmp_path):
    record(tmp_path, "a", GPUS)
    values = yaml.safe_load(record(tmp_path, "b", NPUS))
    files = values["settings"].pop("custom_monitor_definitions")
    assert values["settings"] == {"custom_plugin_monitors": [f"/custom-config/{name}" for name in files]}
    (volume,), (mount,) = values["extraVolumes"], values["extraVolumeMounts"]
    assert (volume["name"], volume["hostPath"]["path"]) == (mount["name"], "/")
    for monitor in map(json.loads, files.values()):
        (rule,) = monitor["rules"]
        assert [rule["path"], *rule["args"][:2]] == ["/usr/sbin/chroot", mount["mountPath"], "/usr/bin/python3"]
        assert (monitor["pluginConfig"]["invoke_interval"], rule["timeout"]) == ("120s", "100s")


def test_the_order_of_hosts_makes_no_difference(tmp_path):
    texts = set()
    for number, order in enumerate(itertools.permutations([("a", GPUS), ("b", NPUS), ("c", GPUS)])):
        texts.add([record(tmp_path / str(number), *each) for each in order][-1])
    assert [conditions(text) for text in texts] == [{"GpuCount", "GpuXid", "NpuCount"}]


def test_a_check_stays_until_its_last_host_gives_it_up(tmp_path):
    record(tmp_path, "a", GPUS)
    record(tmp_path, "b", GPUS)
    assert conditions(record(tmp_path, "a", NPUS)) == {"GpuCount", "GpuXid", "NpuCount"}
    assert conditions(record(tmp_path, "b", None)) == {"NpuCount"}
    assert record(tmp_path, "a", None) is None


def test_a_host_that_left_the_inventory_does_not_count(tmp_path):
    record(tmp_path, "a", GPUS)
    assert conditions(record(tmp_path, "b", NPUS, inventory="b")) == {"NpuCount"}
