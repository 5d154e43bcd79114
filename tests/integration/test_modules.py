import json
import os
import subprocess

from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.facts.node import SUBJECTS, plain_facts
from support.node import read_root
from support.playbooks import BIN, ansible_environment


def save(expression, path):
    return {
        "ansible.builtin.copy": {"content": f"{{{{ {expression} | to_json }}}}", "dest": str(path)},
        "check_mode": False,
    }


def test_the_five_modules_and_the_filter_give_what_the_program_gives(fleet, program, tmp_path):
    fleet.add("gpu", "h100")
    (fleet.root("gpu") / "sys/module/nvidia/version").write_text("550.120\n")
    (fleet.root("gpu") / "proc/meminfo").write_text("nonsense")
    tasks = [{f"rackwise.fleet.{subject}_facts": {"root": "{{ rackwise_root }}"}} for subject in SUBJECTS]
    tasks += [
        save("ansible_facts", tmp_path / "facts"),
        save("ansible_facts | rackwise.fleet.node_labels", tmp_path / "labels"),
    ]
    run = fleet.run([{"hosts": "all", "gather_facts": False, "tasks": tasks}], "--check")

    assert json.loads((tmp_path / "facts").read_text()) == plain_facts(read_root(fleet.root("gpu")).facts)
    labels = json.loads((tmp_path / "labels").read_text())
    assert labels == json.loads(subprocess.check_output([program, "labels", "--json", "--root", fleet.root("gpu")]))
    assert labels["nvidia.com/cuda.driver-version.full"] == "550.120"
    assert "proc/meminfo: garbled" in run.text


def test_warnings_name_the_host_as_asked(fleet):
    fleet.add("gpu", "h100")
    (fleet.root("gpu") / "proc/meminfo").write_text("nonsense")
    tasks = [
        {"rackwise.fleet.cpu_facts": {"root": "{{ rackwise_root }}"}},
        {"rackwise.fleet.cpu_facts": {"root": "{{ rackwise_root }}", "host_name": "first"}},
        {"rackwise.fleet.health_info": {"root": "{{ rackwise_root }}", "host_name": "second"}},
    ]
    run = fleet.run([{"hosts": "all", "gather_facts": False, "tasks": tasks}])

    for name in (os.uname().nodename, "first", "second"):
        assert f"{name}: {fleet.root('gpu')}/proc/meminfo: garbled" in run.text


def test_ansible_doc_reads_every_plugin(tmp_path):
    command = [BIN / "ansible-doc", "--metadata-dump", "rackwise.fleet"]
    dump = subprocess.check_output(command, env=ansible_environment(tmp_path), stdin=subprocess.DEVNULL)
    plugins = json.loads(dump)["all"]
    documented = {**plugins["module"], **plugins["filter"]}
    assert {"rackwise.fleet.node_facts", "rackwise.fleet.node_labels"} <= documented.keys()
    assert [name for name, entry in documented.items() if not entry.get("doc") or not entry.get("examples")] == []
