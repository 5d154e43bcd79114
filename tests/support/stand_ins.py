"""A synthetic machine whose tools are real processes, so that they can be counted, and made to hang."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections import defaultdict

from ansible_collections.rackwise.fleet.plugins.module_utils._manage.health.npd_monitors import (
    check_arguments,
    monitor_files,
    monitors_of,
    plugin_command,
)
from ansible_collections.rackwise.fleet.plugins.module_utils._node.health.config import read_config
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.labels.program import build_program

from support.node import install_tool


class LiveNode:
    def __init__(self, folder, machine, **config):
        self.root, self.state, self.tools = folder / "root", folder / "state", folder / "bin"
        self.program, self.config, self.log = folder / "rackwise", folder / "health.json", folder / "launches"
        self.environment = {"PATH": f"{self.tools}:{os.environ['PATH']}"}
        self.tools.mkdir()
        self.log.touch()
        self.program.write_bytes(build_program(sys.executable))
        self.program.chmod(0o755)
        self.become(machine)
        self.configure(**config)

    def become(self, machine):
        shutil.rmtree(self.root, ignore_errors=True)
        shutil.rmtree(machine.write(self.root) / "commands")
        cases = defaultdict(str)
        for (tool, *arguments), call in machine.calls.items():
            if call.get("installed", True):
                answer = f"printf %s {shlex.quote(call['stdout'])}; exit {call.get('exit_code', 0)}"
                cases[tool] += f"{shlex.quote(' '.join(arguments))}) {answer};;\n"
        for tool, answers in cases.items():
            self.replace_tool(tool, f'case "$*" in\n{answers}esac\nexit 2')

    def replace_tool(self, name, script):
        install_tool(self.tools, name, f'echo "{name} $*" >>{shlex.quote(str(self.log))}\n{script}')

    def configure(self, **config):
        self.config.write_text(json.dumps(config))

    def launches(self):
        return self.log.read_text().splitlines()

    def command(self, *arguments):
        places = ("--root", self.root, "--config", self.config, "--state-dir", self.state)
        return [str(each) for each in (self.program, "check", *places, *arguments)]

    def check(self, *arguments):
        return subprocess.run(
            self.command(*arguments), env=self.environment, capture_output=True, text=True, check=False
        )

    def verdicts(self, max_age="0"):
        return json.loads(self.check("--json", "--max-age", max_age).stdout)["checks"]

    def npd_rules(self):
        """Each rule's command line, from the monitor files that the role would install."""
        arguments = check_arguments(str(self.root), str(self.config), str(self.state))
        monitors = monitors_of(read_config(json.loads(self.config.read_text()), "config"))
        files = monitor_files(monitors, plugin_command(sys.executable, str(self.program), arguments))
        rules = [rule for text in files.values() for rule in json.loads(text)["rules"]]
        return {rule["condition"]: [rule["path"], *rule["args"]] for rule in rules}

    def run_together(self, commands):
        """As NPD starts its rules. Gives their exit codes."""
        started = [subprocess.Popen(each, env=self.environment, stdout=subprocess.DEVNULL) for each in commands]
        return [process.wait() for process in started]

    def traced_launches(self, commands):
        """Every program that the commands start, themselves included, as strace sees it."""
        traces = [self.log.with_name(f"trace{index}") for index in range(len(commands))]
        tracer = ("strace", "-f", "-qq", "-z", "-s", "200", "-e", "trace=execve", "-e", "signal=none", "-o")
        codes = self.run_together([[*tracer, trace, *each] for trace, each in zip(traces, commands, strict=True)])
        assert not any(codes), codes
        return [line for trace in traces for line in trace.read_text().splitlines() if "execve(" in line]
