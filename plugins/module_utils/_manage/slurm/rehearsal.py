"""Tries files on a throwaway ``slurmctld``. Slurm has no other way to check them."""

from __future__ import annotations

import contextlib
import os
import pwd
import re
import signal
import subprocess
import tempfile
import time
from typing import Mapping, NamedTuple, Sequence

from ..._node.base.atomic import read_text
from .config import NODES_FILE
from .controller import SlurmController
from .isolation import isolate

# It trusts anyone who can connect, so it runs only where nobody can.
_CONFIG = """\
ClusterName=rehearsal
SlurmctldHost=localhost(127.0.0.1)
SlurmUser={user}
AuthType=auth/none
CredType=cred/none
MailProg=/bin/true
StateSaveLocation={folder}
SlurmctldPidFile={folder}/pid
SlurmctldLogFile={folder}/log
SlurmdTimeout=0
SelectType=select/cons_tres
"""
_HARMLESS = re.compile(r"state (save )?file|gettimeofday|Could not open|default partition")


class Rehearsal(NamedTuple):
    ran: bool
    problem: str | None = None  # with the files if it ran, and otherwise with this machine


def rehearse(
    controller: SlurmController, files: Mapping[str, str], plugin: str | None, nodes: Sequence[str]
) -> Rehearsal:
    """``nodes`` are those that our own file of node lines does not define."""
    config = controller.config
    basics = [f"PluginDir={config.plugin_dir}"] if config.plugin_dir else []
    candidate = [f"NodeName={hostlist} NodeAddr=127.0.0.1 CPUs=1" for hostlist in nodes if hostlist]
    if config.gres_types:
        candidate.insert(0, f"GresTypes={','.join(config.gres_types)}")
    if config.includes_nodes:
        candidate.append(f"Include {NODES_FILE}")
    if plugin:
        candidate.append(f"TopologyPlugin=topology/{plugin}")
    candidate += config.node_users
    problem = _start(controller, [*basics, *candidate], files)
    if problem is None:
        return Rehearsal(True)
    # Blame the files only if Slurm starts without them.
    obstacle = _start(controller, [*basics, "NodeName=any NodeAddr=127.0.0.1"], {})
    return Rehearsal(False, obstacle) if obstacle else Rehearsal(True, problem)


def _start(controller: SlurmController, lines: Sequence[str], files: Mapping[str, str]) -> str | None:
    """Why Slurm did not start, if it did not."""
    try:
        with tempfile.TemporaryDirectory(prefix="rackwise-") as folder:
            config = _CONFIG.format(user=pwd.getpwuid(os.geteuid()).pw_name, folder=folder) + "\n".join([*lines, ""])
            for name, text in {**files, "slurm.conf": config}.items():
                with open(os.path.join(folder, name), "w", encoding="utf-8") as file:
                    file.write(text)
            return _watch(controller, folder)
    except subprocess.SubprocessError:
        return "no private network namespace can be made"
    except (OSError, KeyError) as error:
        return str(error)


def _watch(controller: SlurmController, folder: str) -> str | None:
    with open(os.path.join(folder, "output"), "wb") as output:
        daemon = subprocess.Popen(
            [controller.daemon or "slurmctld", "-D", "-i"],
            env={**os.environ, "LC_ALL": "C", "SLURM_CONF": os.path.join(folder, "slurm.conf")},
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            preexec_fn=isolate,
        )
    try:
        deadline = time.monotonic() + controller.timeout
        while time.monotonic() < deadline:
            has_ended = daemon.poll() is not None
            log = "".join(read_text(os.path.join(folder, name)) or "" for name in ("output", "log"))
            if has_ended:
                return "; ".join(_complaints(log.replace(f"{folder}/", ""))) or f"it exited with {daemon.returncode}"
            if "Running as primary" in log:
                return None
            time.sleep(0.02)
        return f"it did not start within {controller.timeout:g} seconds"
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(daemon.pid, signal.SIGKILL)
        daemon.wait()


def _complaints(log: str) -> list[str]:
    """The fatal line and the errors just before it. A good start logs errors too."""
    messages = dict.fromkeys(re.findall(r"(?:error|fatal): .*", log))
    return [message for message in messages if not _HARMLESS.search(message)][-3:]
