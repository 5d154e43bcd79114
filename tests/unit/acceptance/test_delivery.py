"""The steps of ``accept`` on a synthetic delivery, and the sheet that they write."""

import csv
import io
import shutil

import pytest
from support.delivery import HOSTS, ORDER, RACKS, Delivery, accept

from examples.simulated_fleet.nvidia import add_ecc_error


@pytest.fixture
def delivery(tmp_path):
    return Delivery(tmp_path)


def statuses(hosts):
    return {host: each["status"] for host, each in hosts.items()}


def rows(run):
    return list(csv.DictReader(io.StringIO((run.state / "acceptance.csv").read_text(encoding="utf-8-sig"))))


def test_a_delivery_that_is_as_ordered_passes_without_a_finding(delivery):
    run = delivery.unpack()
    result, hosts = accept(run)
    assert result["refused"] == {}
    assert {host: (each["status"], each["findings"]) for host, each in hosts.items()} == dict.fromkeys(
        HOSTS, ("pass", [])
    )
    assert [(row["host"], row["status"], row["serial"]) for row in rows(run)] == [
        (host, "pass", delivery.machines[host].files["sys/class/dmi/id/product_serial"].strip()) for host in HOSTS
    ]
    assert not accept(run)[0]["changed"]


def test_the_sheet_names_the_planted_defects_and_nothing_else(delivery):
    __, hosts = accept(delivery.spoil().unpack())
    planted = {
        ("NodeBuild", "570.86.15", ">=580.95"): HOSTS,
        ("NodeBuild", "28.39.1002", "28.41.1000"): HOSTS,
        ("NodeBuild", "512 GiB", "1024 GiB"): ["a2"],
        ("Cabling", "swap", "mlx5_1", "mlx5_2"): RACKS["b"],
        ("Cabling", "leaf-a-r", "leaf-b-r"): ["a3"],
    }
    found = {words: {} for words in planted}
    for host, entry in hosts.items():
        for finding in entry["findings"]:
            (words,) = (each for each in planted if all(word.lower() in str(finding).lower() for word in each))
            found[words][host] = finding["finding"]
    assert found == {words: dict.fromkeys(having, "fail") for words, having in planted.items()}


def test_a_faulty_gpu_is_named_with_its_serial_whatever_the_checks_mode(delivery):
    add_ecc_error(delivery.machines["b1"], 1)
    run = delivery.unpack(health_checks={"GpuEcc": "report-only"})
    __, hosts = accept(run)
    assert statuses(hosts) == {**dict.fromkeys(HOSTS, "pass"), "b1": "fail"}
    (row,) = (row for row in rows(run) if row["finding"] == "fail")
    assert (row["host"], row["subject"]) == ("b1", "GpuEcc")
    assert row["part_serial"] in str(delivery.machines["b1"].calls)
    assert row["part_serial"] not in row["message"] != ""


def test_a_host_that_passed_before_and_is_unreachable_now_is_incomplete(delivery):
    run = delivery.unpack()
    accept(run)
    run.down.add("a2")
    result, hosts = accept(run)
    assert result["refused"] == {"a2": "incomplete"}
    assert hosts["a2"]["serial"]


def test_what_cannot_be_read_is_incomplete(delivery):
    run = delivery.unpack(expect={**ORDER, "machine": {"bios": "1.8.2"}})
    (delivery.folder / "roots/b3/sys/class/dmi/id/bios_version").unlink()
    assert accept(run)[0]["refused"] == {"b3": "incomplete"}


def test_two_names_of_one_machine_do_not_both_pass(delivery):
    run = delivery.unpack(cabling_plan_files=[])
    shutil.rmtree(run.hosts["a2"]["root"])
    run.hosts["a2"]["root"] = run.hosts["a1"]["root"]
    assert accept(run)[0]["refused"].keys() == {"a1", "a2"}


def test_a_silenced_fault_and_an_outlier_are_notes(delivery):
    delivery.reword("a1", "28.41.1000", "28.39.1002")
    delivery.reword("b2", "1.8.2", "1.7.0")
    silence = {"check": "NodeBuild", "reason": "agreed", "until": "2999-01-01"}
    result, hosts = accept(delivery.unpack(health_silences=[silence]))
    assert result["refused"] == {}
    assert {(host, each["subject"]) for host, entry in hosts.items() for each in entry["findings"]} == {
        ("a1", "NodeBuild"),
        ("a1", "Outlier"),
        ("b2", "Outlier"),
    }


def test_only_the_hosts_of_the_run_are_judged(delivery):
    delivery.network.swap_rails(RACKS["b"], "mlx5_1", "mlx5_2")
    run = delivery.unpack()
    run.in_play = RACKS["a"]
    assert statuses(accept(run)[1]) == dict.fromkeys(RACKS["a"], "pass")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"expect": {"gpu": {"drvier": "580"}}}, "drvier"),
        ({"expect": {"gpu": {"driver": "=>580"}}}, "gpu.driver"),
        ({"accept_tests": {"tcp": {"preset": "iperf"}}}, "rackwise_accept_tests.tcp.preset"),
        ({"cabling_plan_files": ["/nowhere/plan.csv"]}, "/nowhere/plan.csv"),
        ({"fleet_hosts": "b1"}, "nothing to accept"),
    ],
)
def test_bad_input_is_refused_before_any_host_is_asked(delivery, given, cause):
    run = delivery.unpack(**given)
    run.in_play = RACKS["a"]
    result, hosts = accept(run)
    assert (hosts, run.modules) == (None, [])
    assert cause in result["msg"]


def test_a_nodes_words_stay_text(delivery):
    delivery.machines["a1"].put("sys/class/dmi/id", product_serial="=1+1", bios_version="<img src=x>")
    run = delivery.unpack(expect={"machine": {"bios": "1.8.2"}})
    accept(run)
    page = (run.state / "acceptance.html").read_text()
    assert "<img" not in page
    assert "&lt;img src=x&gt;" in page
    assert rows(run)[0]["serial"] == "'=1+1"


def test_a_host_that_failed_after_an_earlier_play_examined_it_does_not_pass(delivery):
    run = delivery.unpack()
    accept(run)
    run.on_each = lambda step: [run.task(host).run(step) for host in HOSTS if host != "a2"]  # Ansible passes it over
    result, hosts = accept(run)
    assert result["refused"] == {"a2": "incomplete"}
    assert "failed earlier in the run" in hosts["a2"]["findings"][0]["message"]


def test_the_sheet_says_so_if_the_declared_build_was_not_compared(delivery):
    delivery.reword("a1", "580.105.08", "570.86.15")
    __, hosts = accept(delivery.unpack(health_checks={"NodeBuild": "off"}))
    assert ("note", "The check did not run, so the declared build was not compared") in [
        (each["finding"], each["message"]) for each in hosts["a1"]["findings"]
    ]
