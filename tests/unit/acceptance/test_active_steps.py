"""The steps that run the active tests, against nodes whose programs are pretended."""

import json

import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.steps import active_tests
from support.delivery import HOSTS, Delivery, accept

RAILS = {"rails": {"preset": "ib_write_bw"}}
TABLE = " #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n 1048576 9000 0.00 {} 0.04\n"


class Nodes:
    """Answers for ``load_runs``. A command ends as ``ends(host, command)`` says, by the call after its start."""

    def __init__(self, run, ends):
        self.ends, self.busy, self.started, self.runs = ends, {}, [], {host: {} for host in HOSTS}
        others = run._answer
        run._answer = lambda module, given: (
            self.answer(run.host, given) if module == "load_runs" else others(module, given)
        )

    def answer(self, host, given):
        runs = self.runs[host]
        for name in list(runs) if given["finish"] else given["stop"]:
            del runs[name]
        answer = {
            name: {"state": "running"} if each["is_server"] else self.ends(host, each["command"])
            for name, each in runs.items()
        }
        busy = self.busy.get(host, lambda: None)() if given.get("look") or given.get("start") else None
        for each in [] if busy else given.get("start", []):
            runs[each["id"]], answer[each["id"]] = {"is_server": False, **each}, {"state": "running"}
            assert sum(one["is_server"] for one in runs.values()) <= 1
            self.started.append((host, each["command"]))
        return {"runs": answer, "busy": busy}


@pytest.fixture
def delivery(tmp_path, monkeypatch):
    monkeypatch.setattr(active_tests.time, "sleep", lambda _seconds: None)
    return Delivery(tmp_path)


def exited(stdout="", rc=0):
    return {"state": "exited", "rc": rc, "stdout": stdout, "stderr": ""}


def objections(hosts):
    return {
        (host, each["finding"], each["part"]): each["message"]
        for host, entry in hosts.items()
        for each in entry["findings"]
        if each["finding"] != "note"
    }


def test_every_rail_is_loaded_and_the_slow_adapter_is_named_with_its_guid(delivery):
    run = delivery.unpack(accept_tests=RAILS)
    nodes = Nodes(run, lambda host, words: exited(TABLE.format(196 if (host, words[2]) == ("b2", "mlx5_3") else 392)))
    __, hosts = accept(run)
    assert objections(hosts) == {
        ("b2", "fail", "mlx5_3"): "The link to leaf-b-r3 is slow in sending, also with a good partner: "
        "196 Gb/s, where its peers reach 392 Gb/s"
    }
    guid = (delivery.folder / "roots/b2/sys/class/infiniband/mlx5_3/node_guid").read_text().strip()
    assert hosts["b2"]["findings"][0]["part_serial"] == guid
    assert [(each["part"], each["figure"]) for each in hosts["a1"]["figures"]] == [(f"mlx5_{n}", 392) for n in range(4)]
    partners = [words[-1] for host, words in nodes.started if host == "a1" and words[-1] in HOSTS]
    assert partners == ["a2"] * 4 + ["b1"] * 4
    assert not any(nodes.runs.values())


@pytest.mark.parametrize("idle_looks", range(4))
def test_a_host_that_is_or_becomes_busy_gets_no_load_and_is_incomplete(delivery, idle_looks):
    run = delivery.unpack(accept_tests=RAILS)
    nodes, looks = Nodes(run, lambda *__: exited(TABLE.format(392))), iter([None] * idle_looks)
    nodes.busy["a2"] = lambda: next(looks, "a Slurm job runs there")
    __, hosts = accept(run)
    assert objections(hosts) == {("a2", "incomplete", None): "The tests did not all run: a Slurm job runs there"}
    assert sum(host == "a2" for host, __ in nodes.started) == max(0, idle_looks - 1)
    assert not any(nodes.runs.values())


def test_a_test_on_one_node_names_the_gpu_and_a_hang_is_incomplete(delivery):
    def diagnose(host, _words):
        result = {"gpu_id": "2", "status": "Fail" if host == "a1" else "Pass"}
        category = {"category": "Hardware", "tests": [{"name": "GPU Memory", "results": [result]}]}
        report = json.dumps({"DCGM GPU Diagnostic": {"test_categories": [category]}})
        return {"state": "timed_out"} if host == "b1" else exited(report, 226 if host == "a1" else 0)

    run = delivery.unpack(accept_tests={"diag": {"preset": "dcgmi", "timeout": 90}})
    Nodes(run, diagnose)
    __, hosts = accept(run)
    gpu = json.loads((run.state / "hosts/a1/facts.json").read_text())["facts"]["rackwise_gpu"]["devices"][2]
    found = objections(hosts)
    assert found.keys() == {("a1", "fail", f"GPU {gpu['address']}"), ("b1", "incomplete", None)}
    assert "timeout of 90 s" in found["b1", "incomplete", None]
    assert hosts["a1"]["findings"][0]["part_serial"] == gpu["serial"]


def test_only_the_hosts_that_ask_for_a_test_run_it(delivery):
    run = delivery.unpack()
    run.hosts["b3"]["accept_tests"] = {"own": {"command": ["/opt/burn", "{gpus}"]}}
    nodes = Nodes(run, lambda *__: exited())
    assert accept(run)[0]["refused"] == {}
    assert nodes.started == [("b3", ["/opt/burn", "4"])]
    assert {host for host, module, __ in run.modules if module == "load_runs"} == {"b3"}


def test_hosts_behind_one_address_are_not_paired_with_themselves(delivery):
    run = delivery.unpack(accept_tests={"tcp": {"preset": "iperf3"}})
    for host in HOSTS:
        run.hosts[host]["ansible_host"] = "192.0.2.1"
    nodes = Nodes(run, None)
    assert accept(run)[0]["refused"] == dict.fromkeys(HOSTS, "incomplete")
    assert nodes.started == []


def test_check_mode_starts_nothing_and_passes_nobody_who_has_tests(delivery):
    run = delivery.unpack(accept_tests=RAILS)
    run.check_mode = True
    result, hosts = accept(run)
    assert (result["refused"], hosts) == (dict.fromkeys(HOSTS, "incomplete"), None)
    assert "load_runs" not in {module for __, module, __ in run.modules}


def test_an_absurd_figure_costs_only_its_own_host(delivery):
    run = delivery.unpack(accept_tests={"own": {"command": ["/opt/burn"], "figure": "([0-9]+)"}})
    Nodes(run, lambda host, __: exited("9" * 40 if host == "a2" else "7"))
    assert accept(run)[0]["refused"] == {"a2": "incomplete"}


def test_an_absurd_floor_is_refused_by_name(delivery):
    run = delivery.unpack(accept_tests={"tcp": {"preset": "iperf3", "floor": "1e40"}})
    assert "rackwise_accept_tests.tcp.floor" in accept(run)[0]["msg"]


def test_a_pair_test_without_a_figure_does_not_call_a_link_slow(delivery):
    run = delivery.unpack(accept_tests={"own": {"server": ["/opt/serve"], "command": ["/opt/ask", "{device}"]}})
    Nodes(run, lambda host, words: exited("lost", 4) if (host, words[1]) == ("b2", "mlx5_3") else exited())
    assert objections(accept(run)[1]) == {
        ("b2", "fail", "mlx5_3"): "The link to leaf-b-r3 fails the test in sending, also with a good partner: "
        "ask exited with status 4: lost"
    }


@pytest.mark.parametrize(("down", "incomplete"), [(["a1"], ["a1"]), (HOSTS[:4], [])])
def test_an_undeclared_port_that_is_down_is_a_spare_only_if_most_are(delivery, down, incomplete):
    run = delivery.unpack(accept_tests=RAILS, expect={}, cabling_plan_files=[])
    for host in down:
        port = delivery.folder / "roots" / host / "sys/class/infiniband/mlx5_2/ports/1"
        (port / "state").write_text("1: DOWN\n")
        (port / "phys_state").write_text("2: Polling\n")
    Nodes(run, lambda *__: exited(TABLE.format(392)))
    assert objections(accept(run)[1]) == {
        (host, "incomplete", "mlx5_2"): "It was not run, since the port is not up" for host in incomplete
    }
