"""Starts a ``slurmctld`` that shares nothing with the site's: no port, key, socket or state."""

from __future__ import annotations

import contextlib
import os
import pwd
import re
import signal
import subprocess
import tempfile
import time
from typing import Callable, Iterator, Mapping, NamedTuple, Sequence

from ..._node.base.atomic import read_text
from ..._node.base.errors import RackwiseError
from ..._node.machine.tools import find_program
from .controller import SlurmController
from .isolation import isolate

# SchedMD's RPMs lack auth/none, auth/slurm needs 23.11 and a build with JWT, and munge is optional from 24.11.
AUTHENTICATIONS = {
    # It trusts anyone who can connect, and nobody can.
    "none": (),
    # Without this it would replace the live Slurm controller's socket under /run.
    "slurm": ("AuthInfo=disable_sack",),
    # A socket's path must be short, so it is given from the folder that both daemons start in.
    "munge": ("AuthInfo=socket=./munge.socket",),
}

# Some builds lack the plugin that runs prologs.
_CONFIG = """\
ClusterName=rehearsal
SlurmctldHost=localhost(127.0.0.1)
SlurmUser={user}
AuthType=auth/{authentication}
CredType=cred/{authentication}
MailProg=/bin/true
PrEpPlugins=""
StateSaveLocation="{folder}"
SlurmctldPidFile="{folder}/pid"
SlurmctldLogFile="{folder}/log"
SlurmdTimeout=0
SelectType=select/cons_tres
"""
_KEY = "slurm.key"  # where auth/slurm looks, beside slurm.conf
# Every path that munged has a default for. It wants a folder that all may enter, unless it is forced.
_MUNGED_OPTIONS = (
    *("--foreground", "--force", "--group-update-time=-1", f"--key-file=./{_KEY}", "--socket=./munge.socket"),
    *("--pid-file=./munge.pid", "--seed-file=./munge.seed", "--log-file=./munge.log"),
)


class Start(NamedTuple):
    failure: str | None  # None if it came up
    errors: Sequence[str] = ()  # a good start logs some too


def start(controller: SlurmController, authentication: str, lines: Sequence[str], files: Mapping[str, str]) -> Start:
    """``lines`` go in its slurm.conf, and ``files`` beside that."""
    try:
        with tempfile.TemporaryDirectory(prefix="rackwise-") as folder, contextlib.ExitStack() as daemons:
            user = pwd.getpwuid(os.geteuid()).pw_name
            basics = _CONFIG.format(user=user, folder=folder, authentication=authentication)
            config = basics + "\n".join([*AUTHENTICATIONS[authentication], *lines, ""])
            for name, text in {**files, "slurm.conf": config, _KEY: os.urandom(64).hex()}.items():
                _write(os.path.join(folder, name), text)
            if authentication == "munge":
                _start_munged(controller, folder, daemons)
            daemon = daemons.enter_context(_running([controller.daemon or "slurmctld", "-D", "-i"], folder, "output"))
            failure = _wait(daemon, lambda: "Running as primary" in _log(folder, "output", "log"), controller.timeout)
            return Start(
                failure, list(dict.fromkeys(re.findall(r"(?:error|fatal): .*", _log(folder, "output", "log"))))
            )
    except subprocess.SubprocessError:
        return Start("no private network namespace can be made")
    except (OSError, KeyError, RackwiseError) as error:
        return Start(str(error))


def _start_munged(controller: SlurmController, folder: str, daemons: contextlib.ExitStack) -> None:
    beside_slurm = os.path.dirname(controller.daemon or "")
    program = find_program("munged", ":".join(filter(None, (beside_slurm, os.environ.get("PATH")))))
    if program is None:
        raise RackwiseError("there is no munged")
    daemon = daemons.enter_context(_running([program, *_MUNGED_OPTIONS], folder, "munge.output"))
    # It writes that file once it listens.
    failure = _wait(daemon, lambda: os.path.exists(os.path.join(folder, "munge.pid")), controller.timeout)
    if failure:
        last_words = _log(folder, "munge.output").strip().rpartition("\n")[2]
        raise RackwiseError(last_words or f"munged: {failure}")


def _write(path: str, text: str) -> None:
    with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "w", encoding="utf-8") as file:
        file.write(text)


def _log(folder: str, *names: str) -> str:
    return "".join(read_text(os.path.join(folder, name)) or "" for name in names).replace(f"{folder}/", "")


@contextlib.contextmanager
def _running(argv: Sequence[str], folder: str, output_name: str) -> Iterator[subprocess.Popen[bytes]]:
    # Slurm's own variables could name the site's key.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SLURM")}
    with open(os.path.join(folder, output_name), "wb") as output:
        daemon = subprocess.Popen(
            argv,
            env={**environment, "LC_ALL": "C", "SLURM_CONF": os.path.join(folder, "slurm.conf")},
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            preexec_fn=isolate,
        )
    try:
        yield daemon
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(daemon.pid, signal.SIGKILL)
        daemon.wait()


def _wait(daemon: subprocess.Popen[bytes], is_up: Callable[[], bool], timeout: float) -> str | None:
    """What happened instead, if it did not come up."""
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        if daemon.poll() is not None:
            return f"it exited with {daemon.returncode}"
        if is_up():
            return None
        time.sleep(0.02)
    return f"it did not start within {timeout:g} seconds"
