"""Real Slurm controllers with imaginary nodes, from the roots that ``.ci/slurm-roots`` builds.

Each lab has private network, mount and PID namespaces. It reaches nothing outside, labs run side by side, and closing
one ends every process in it.
"""

import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import pytest

OLDEST, OLD, NEW = "bookworm", "trixie", "forky"  # Slurm 22.05, 24.11, and 26.05 or later

DEADLINE = 120

# Cloud nodes take jobs without a slurmd for as long as a test lasts. Others are marked as not responding in seconds.
SLURM_CONF = """\
ClusterName=lab
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
StateSaveLocation=/lab/state
SlurmctldPidFile=/lab/pid
SlurmctldLogFile=/lab/log
SlurmdTimeout=0
MessageTimeout=60
SuspendProgram=/bin/true
ResumeProgram=/bin/true
SuspendTime=3600
ResumeTimeout=3600
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SelectType=select/cons_tres
TopologyPlugin=topology/{plugin}
{nodes}
PartitionName=all Nodes=ALL Default=YES
"""

SLURMD_CONF = """\
SlurmdSpoolDir=/lab/spool
SlurmdPidFile=/lab/slurmd.pid
SlurmdLogFile=/lab/slurmd.log
SlurmdParameters=config_overrides
ProctrackType=proctrack/pgid
"""

# For several daemons, each of which holds its machine against its node line.
STRICT_SLURMD_CONF = """\
SlurmdSpoolDir=/lab/spool-%n
SlurmdPidFile=/lab/slurmd-%n.pid
SlurmdLogFile=/lab/slurmd-%n.log
ProctrackType=proctrack/pgid
"""
FIRST_PORT = 17001

# Without a second address on the loopback, Slurm's commands hang while they look up a name.
# The root is pivoted to, since in a chroot no user may make a namespace.
# The shell then waits on its input, so the lab also ends if the test process dies.
OPEN_NAMESPACES = """
ip link set lo up
ip addr add 127.0.0.2/8 dev lo
hostname localhost
mount --bind "$0" "$0"
mount -t proc proc "$0/proc"
mount -t tmpfs -o mode=755 none "$0/dev"
cp -a /dev/null /dev/zero /dev/random /dev/urandom /dev/fd /dev/stdin /dev/stdout /dev/stderr "$0/dev"
mkdir -m 1777 "$0/dev/shm"
mount -t tmpfs none "$0/tmp"
mount -t tmpfs none "$0/run"
mount --bind "$1" "$0/lab"
cd "$0"
pivot_root . mnt
umount --lazy /mnt
echo ready
read -r _
"""

# Prints each size that Slurm refuses, and fails on any other answer.
TRY_JOB_SIZES = """
for size; do
    answer=$(sbatch --test-only --nodes="$size" --wrap true 2>&1) && continue
    case $answer in
        *"configuration is not available"* | *[Tt]opolog*) echo "$size" ;;
        *) echo "$answer" >&2; exit 1 ;;
    esac
done
"""


class ControllerDiedError(Exception):
    """slurmctld did not start. The message is its log."""


def wait_for(condition, what="something"):
    """The first true value that ``condition`` gives."""
    deadline = time.monotonic() + DEADLINE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.05)
    return value


def find_root(suite):
    """The root for a Debian suite. Skips the test where labs can't run."""
    folder = os.environ.get("RACKWISE_LAB")
    if not folder:
        pytest.skip("RACKWISE_LAB is not set; build the Slurm roots with .ci/slurm-roots DIR")
    if os.geteuid() != 0:
        pytest.skip("a Slurm lab needs root, for its namespaces")
    root = Path(folder).resolve() / f"slurm-{suite}"
    if not (root / ".ready").exists():
        pytest.skip(f"{root} is not built; run .ci/slurm-roots {folder}")
    return root


class SlurmLab:
    """A context in which commands run inside a root. ``folder`` shows there as ``/lab``, and holds Slurm's files."""

    def __init__(self, suite, folder):
        self.root = find_root(suite)
        self.folder = Path(folder)
        self._ports = {}

    def __enter__(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        unshare = ["unshare", "--net", "--mount", "--pid", "--uts", "--ipc", "--fork", "--kill-child"]
        self._keeper = subprocess.Popen(
            [*unshare, "sh", "-ec", OPEN_NAMESPACES, self.root, self.folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        if self._keeper.stdout.readline() != "ready\n":
            self.__exit__()
            raise RuntimeError("could not set up the lab's namespaces")
        return self

    def __exit__(self, *__):
        self._keeper.communicate(timeout=DEADLINE)

    @property
    def prefix(self):
        """What to put before a command to run it in the lab."""
        pid = self._keeper.pid
        enter = ["nsenter", f"--target={pid}", "--net", "--mount", "--uts", "--ipc"]
        environment = ["PATH=/usr/sbin:/usr/bin", "SLURM_CONF=/lab/slurm.conf", "HOME=/tmp"]
        # A process group reaches across PID namespaces, so a signal to the caller's would leave the lab.
        inside = ["setsid", "--wait", "env", "--chdir=/lab", "-i", *environment]
        return [*enter, f"--pid=/proc/{pid}/ns/pid_for_children", *inside]

    def run(self, *command, check=True):
        done = subprocess.run(
            [*self.prefix, *map(str, command)],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=DEADLINE,
            check=False,
        )
        assert not check or done.returncode == 0, f"{command}: {done.stderr}"
        return done

    @property
    def version(self):
        """What ``slurmctld -V`` prints."""
        return self.run("slurmctld", "-V").stdout.strip()

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def configure(self, hosts, plugin="block", extra="", state="CLOUD"):
        """Write slurm.conf. Each host has a line of its own, so that no hostlist of ours is involved."""
        nodes = "\n".join(f"NodeName={host} NodeAddr=127.0.0.1 CPUs=1 State={state}" for host in hosts)
        (self.folder / "slurm.conf").write_text(SLURM_CONF.format(plugin=plugin, nodes=nodes) + extra)

    def start(self):
        """Start a controller with no jobs. It is a daemon, as in production, so it survives a bad reconfigure."""
        shutil.rmtree(self.folder / "state", ignore_errors=True)
        (self.folder / "state").mkdir()
        (self.folder / "log").write_text("")
        launch = self.run("slurmctld", "-i", check=False)
        deadline = time.monotonic() + DEADLINE
        while "Running as primary" not in self.log:
            if launch.returncode or "fatal:" in self.log or time.monotonic() > deadline:
                raise ControllerDiedError(launch.stderr + self.log)
            time.sleep(0.02)

    def start_slurmd(self, node, *options):
        """A real node daemon that accepts any line. It must be configured with ``SLURMD_CONF``."""
        self._prepare_slurmd("spool")
        self.run("slurmd", "-N", node, *options)

    def _only_in(self, *suites):
        """Jobs on the slurmd of an older release are suspected of crashing the machine that runs the tests."""
        if self.root.name.removeprefix("slurm-") not in suites:
            raise RuntimeError(f"this may run only in {' or '.join(suites)}, and not in {self.root.name}")

    def _prepare_slurmd(self, spool):
        self._only_in(OLD, NEW)
        (self.folder / "cgroup.conf").write_text("CgroupPlugin=disabled\n")
        (self.folder / spool).mkdir(exist_ok=True)

    def address(self, node):
        """What a node's line needs for ``start_node``, as a value for ``rackwise_slurm_node_options``."""
        port = self._ports.setdefault(node, FIRST_PORT + len(self._ports))
        return {"NodeAddr": "127.0.0.1", "Port": str(port)}

    def configure_real(self, nodes, plugin="tree", extra=""):
        """Write slurm.conf for ``start_node``. ``nodes`` is its node lines, or an Include of them."""
        common = re.sub(r"(?m)^(Suspend|Resume).*\n", "", SLURM_CONF).format(plugin=plugin or "", nodes=nodes)
        (self.folder / "slurm.conf").write_text(
            common.replace("TopologyPlugin=topology/\n", "") + STRICT_SLURMD_CONF + extra
        )

    def add_devices(self, *paths):
        """Stand-ins for device files, which all nodes share. Each has numbers of its own, and no driver."""
        script = 'for path; do mkdir -p "${path%/*}"; [ -e "$path" ] || mknod "$path" c 60 "$(find /dev | wc -l)"; done'
        self.run("sh", "-ec", script, "sh", *paths)

    def launch_node(self, node, machine):
        """Start a slurmd. ``machine`` is hwloc's words, as ``package:2 core:8 pu:2``, or a sysfs tree under /lab."""
        self._prepare_slurmd(f"spool-{node}")
        is_tree = machine.startswith("/")
        hwloc = (
            [f"HWLOC_FSROOT={machine}", "HWLOC_COMPONENTS=linux,stop"] if is_tree else [f"HWLOC_SYNTHETIC={machine}"]
        )
        return self.run("env", *hwloc, "slurmd", "-N", node, check=False)

    def start_node(self, node, machine):
        """As ``launch_node``, and gives what Slurm says of the node once it has registered."""
        launch = self.launch_node(node, machine)

        def has_registered():
            assert not launch.returncode, launch.stderr
            assert "fatal:" not in self.node_log(node), self.node_log(node)
            return self.show_node(node)["SlurmdStartTime"] != "None"

        wait_for(has_registered, f"{node} to register")
        return self.show_node(node)

    def node_log(self, node):
        log = self.folder / f"slurmd-{node}.log"
        return log.read_text() if log.exists() else ""

    def show_node(self, node):
        shown = self.run("scontrol", "show", "node", node).stdout
        return {**dict(re.findall(r"(\w+)=(\S*)", shown)), **dict(re.findall(r"(Reason)=(.*)", shown))}

    def run_job(self, script, *options):
        """What a shell script prints as a job on a real node. The job has ended on return."""
        self._only_in(NEW)
        done = self.run("srun", "--immediate=60", "--ntasks=1", "--job-name=once", *options, "sh", "-c", script)
        wait_for(lambda: not self.run("squeue", "--noheader", "--name=once").stdout, "the job to end")
        return done.stdout

    def start_job(self, *options):
        """The number of a job that is running on real nodes, and goes on until ``finish_job``."""
        self._only_in(NEW)
        script = "touch began-$SLURM_JOB_ID; until [ -e end-$SLURM_JOB_ID ]; do sleep 0.1; done"
        job = self.run("sbatch", "--parsable", "--no-requeue", *options, "--wrap", script).stdout.strip()
        wait_for((self.folder / f"began-{job}").exists, f"job {job} to start")
        return job

    def job_state(self, job):
        return self.run("squeue", "--noheader", "--states=all", f"--jobs={job}", "--format=%T").stdout.strip()

    def finish_job(self, job):
        """Let the job end by itself, and give its last state."""
        (self.folder / f"end-{job}").touch()
        wait_for(lambda: self.job_state(job) not in ("RUNNING", "COMPLETING"), f"job {job} to end")
        return self.job_state(job)

    def hide_plugins(self, *names):
        """Make this lab's Slurm a build without them, as ``auth_none``. The root itself is left as it is."""
        (folder,) = self.root.glob("usr/lib/*/slurm-wlm")
        script = 'cp -a "$0" /tmp/kept; for name; do rm -f "/tmp/kept/$name.so"; done; mount --bind /tmp/kept "$0"'
        self.run("sh", "-ec", script, "/" / folder.relative_to(self.root), *names)

    def show_topology(self, *name):
        return self.run("scontrol", "show", "topology", *name).stdout

    def hostnames(self, hostlist):
        """Slurm's own expansion. It needs slurm.conf, but no controller."""
        done = self.run("scontrol", "show", "hostnames", hostlist)
        assert not done.stderr, done.stderr
        return done.stdout.split()

    def refused(self, job_sizes):
        """Those of the job sizes that Slurm will not accept without ``--segment``."""
        return [int(size) for size in self.run("sh", "-c", TRY_JOB_SIZES, "sh", *job_sizes).stdout.split()]

    def allocate(self, nodes, *options):
        """The hosts of a job that starts now and keeps them."""
        job = self.run("sbatch", "--parsable", f"--nodes={nodes}", *options, "--wrap", "true").stdout.strip()
        deadline = time.monotonic() + DEADLINE
        while not (hostlist := self.run("squeue", "--noheader", f"--jobs={job}", "--format=%N").stdout.strip()):
            assert time.monotonic() < deadline, f"job {job} did not start"
            time.sleep(0.05)
        return self.hostnames(hostlist)

    def would_allocate(self, nodes, *options):
        """The hosts that a job would get."""
        answer = self.run("sbatch", "--test-only", f"--nodes={nodes}", *options, "--wrap", "true").stderr
        return self.hostnames(re.search(r"on nodes (\S+)", answer)[1])
