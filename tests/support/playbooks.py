"""Runs real ansible-playbook on a fleet of synthetic roots."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from examples.simulated_fleet.machine import Machine
from examples.simulated_fleet.models import MODELS

BIN = Path(sys.executable).parent
# ansible-core 2.16 says this of the task that it makes itself, for any role with argument specs.
ANSIBLES_OWN = "[DEPRECATION WARNING]: Using a mapping for `action` is deprecated."


class Run:
    def __init__(self, process):
        self.code = process.returncode
        self.output = process.stdout
        self.text = " ".join(self.output.split())  # Ansible wraps its messages
        self.changed = {
            host: int(count) for host, count in re.findall(r"(?m)^(\S+)\s+: ok=\d+\s+changed=(\d+)", self.output)
        }


class Fleet:
    """``hosts`` and ``variables`` are the inventory, and may be edited between runs. Ansible is in ``programs``."""

    def __init__(self, folder, programs=BIN):
        self.folder = folder
        self.programs = programs
        self.state = folder / "state"
        self.hosts = {}
        self.environment = {}
        self.variables = {
            "ansible_connection": "local",
            "ansible_python_interpreter": sys.executable,
            "rackwise_state_dir": str(self.state),
            "rackwise_features_dir": f"{folder}/nodes/{{{{ inventory_hostname }}}}/features.d",
        }

    def add(self, name, model="cpu", clique=None, **variables):
        machine = Machine(name)
        MODELS[model](machine, **({"clique": clique} if clique else {}))
        self.hosts[name] = {"rackwise_root": str(machine.write(self.root(name))), **variables}

    def root(self, name):
        return self.folder / "roots" / name

    def unplug(self, name):
        """Make a host unreachable, without any connection being tried."""
        self.hosts[name] |= {"ansible_connection": "ssh", "ansible_ssh_executable": str(self.folder / "no-ssh")}
        (self.folder / "no-ssh").write_text("#!/bin/sh\necho 'No route to host' >&2\nexit 255\n")
        (self.folder / "no-ssh").chmod(0o755)

    def features(self, name):
        return self.folder / "nodes" / name / "features.d"

    def labels(self, name, file):
        lines = (self.features(name) / file).read_text().splitlines()
        return dict(line.split("=", 1) for line in lines if not line.startswith("#"))

    def stored(self, name):
        return json.loads((self.state / name).read_text())

    def run(self, playbook, *arguments, succeeds=True, **extra):
        """``playbook`` is one of the collection's, or a list of plays."""
        inventory = self.folder / "inventory.json"
        inventory.write_text(json.dumps({"all": {"vars": self.variables, "hosts": self.hosts}}))
        if not isinstance(playbook, str):
            (self.folder / "plays.yml").write_text(json.dumps(playbook))
        name = f"rackwise.fleet.{playbook}" if isinstance(playbook, str) else self.folder / "plays.yml"
        run = Run(
            subprocess.run(
                [self.programs / "ansible-playbook", "-i", inventory, name, "-e", json.dumps(extra), *arguments],
                env={**ansible_environment(self.folder), **self.environment},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                check=False,
            )
        )
        assert (run.code == 0) == succeeds, run.output[-1500:]
        ours = run.text if self.programs == BIN else run.text.replace(ANSIBLES_OWN, "")
        assert "DEPRECATION" not in ours, run.output
        return run


def ansible_environment(folder):
    passed_on = "ANSIBLE_INTERNAL_POLL_INTERVAL"  # which the Makefile sets for the tests, and not for the benchmarks
    dropped = ("ANSIBLE_", "PYTHONUNBUFFERED")  # with the latter, Python reads a piped module one byte at a time
    cache = os.environ.get("RACKWISE_CODE_CACHE")  # which tests/conftest.py makes
    return {
        **{name: value for name, value in os.environ.items() if name == passed_on or not name.startswith(dropped)},
        **({"PYTHONPATH": cache} if cache else {}),
        "ANSIBLE_HOME": str(folder / "ansible"),
        "ANSIBLE_REMOTE_TMP": str(folder / "ansible" / "remote"),
        "ANSIBLE_INJECT_FACT_VARS": "false",
        "ANSIBLE_NOCOLOR": "true",
        "ANSIBLE_PIPELINING": "true",
    }
