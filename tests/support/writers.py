"""Every writer of a set of files, as a function of a folder and a version. Call them in a child."""

import functools
import hashlib
import os
import tempfile
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

from ansible_collections.rackwise.fleet.plugins.module_utils._manage.health import installation, npd_watch
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.health.settings import ROLE, NpdSettings
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.install import systemd
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.install.installer import (
    Installer,
    Program,
    install_lock,
)
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.labeler.handover import plan_beside_labeler
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.labeler.installation import (
    Expected,
    install_labeler,
    remove_labeler,
)
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.slurm import install as slurm
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.store.folder import pack, take_in
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.guarding import holding
from ansible_collections.rackwise.fleet.plugins.module_utils._node.features.files import NODE_FILE, write_features
from ansible_collections.rackwise.fleet.plugins.module_utils._node.features.service import Labeler
from ansible_collections.rackwise.fleet.plugins.module_utils._node.features.settings import LabelerSettings
from ansible_collections.rackwise.fleet.plugins.module_utils._node.labels.options import LabelOptions
from ansible_collections.rackwise.fleet.plugins.module_utils._node.machine.tools import finished
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.inputs.variables import Variables
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.labels.topology_labels import label_schemes
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.model.members import read_member
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.site.proposal import propose
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.slurm.site.topologies import read_topologies
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.changes import record_changes
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.facts import load_facts, store_record
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.folder import State, StateLocation, host_file
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.state.remote.working_copy import WorkingCopy
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.topology.locating import locate_fleet, store_fleet

from support.node import model, read

SYSTEM_FOLDERS = ("run/systemd/system", "etc/systemd/system", "usr/local/bin", "var/lib")


def features(folder, version):
    files = {NODE_FILE: {"a": str(version)}, f"only-{version}": {"b": "1"}, f"only-{version - 1}": {}}
    write_features(plan_beside_labeler(str(folder / "nfd/features.d"), files, {}))


def labeler(folder, version):
    options = LabelOptions(("rackwise", "nfd")[:version])
    Labeler(LabelerSettings(str(folder / NODE_FILE), options, str(folder.parents[1] / "machine"))).publish(
        1_800_000_000, 0
    )


def slurm_files(folder, version):
    """Version 1 is the site's own, which later ones adopt."""
    files = {"topology.conf": f"# {version}\n" * 2000, "gres.conf": f"# {version}\n"}
    with holding(str(folder)):  # the module's own lock is in /run
        changes = slurm.plan_files(str(folder), files)
        slurm.back_up_replaced(str(folder), ["topology.conf"] if version > 1 else [], changes)
        slurm.install(SimpleNamespace(reconfigure=lambda: None), changes, reconfigure=True)


@functools.cache
def facts(version):
    """Each version has a new GPU in the first slot."""
    found = read(model("gb200")).facts if version == 0 else facts(0)
    first, *others = found.gpu.devices
    swapped = replace(first, serial=f"sn-{version}", uuid=f"GPU-{version}")
    return replace(found, gpu=replace(found.gpu, devices=(swapped, *others)))


def records(folder, version, host="a"):
    state = State(str(folder / "state"))
    with state.locked(host_file(host, "")):
        record_changes(state, host, load_facts(state, host), facts(version), 90)
        store_record(state, host, facts(version))


def topology(folder, version, state=None):
    state, variables = state or State(str(folder / "state")), Variables({}.get)
    topologies = read_topologies(variables)
    places = {f"n{number}": {"rackwise_domain": f"d{number // 4}"} for number in range(4 * version)}
    with state.locked():
        fleet = locate_fleet(
            [read_member(name, Variables(each.get)) for name, each in places.items()], variables, state
        )
        propose(topologies, dict.fromkeys(topologies.named, fleet.placements), state, installs=False)
        store_fleet(fleet, lambda _host: label_schemes(variables), set(), state)


def state_host(folder, version):
    home = str(folder / "state")
    copy = WorkingCopy(tempfile.mkdtemp(dir=folder.parents[1]), StateLocation("keeper", home))
    with copy.locked():
        copy.write_request(None)
        pack(home, copy.archive)
        copy.take_answer(None, home)
        topology(folder, version, copy.open(check_mode=False))
        with copy.saving():
            take_in(home, copy.archive)


def enter_host(folder, broken=False):
    """Makes the folder this process's root. Its systemd notes, in /run, which files each unit was started with."""
    earlier = os.umask(0o022)
    os.chroot(folder)
    os.chdir("/")
    for each in SYSTEM_FOLDERS:
        os.makedirs(each, exist_ok=True)
    os.umask(earlier)

    def systemctl(verb, *units):
        if verb in ("restart", "stop"):
            for mark in Path("/run").glob(f"{units[0]}=*"):
                mark.rmdir()
        if verb == "restart" and not broken:
            paths = [*Path("/etc").rglob("*"), *Path("/usr").rglob("*")]
            read_by_unit = sorted(path.read_bytes() for path in paths if path.is_file() and "npd" not in str(path))
            Path(f"/run/{units[0]}={hashlib.sha256(b''.join(read_by_unit)).hexdigest()}").mkdir(0o700)
        is_up = verb not in ("is-active", "restart") or any(Path("/run").glob(f"{units[0]}=*"))
        return finished(0 if is_up else 1, "", "")

    systemd.attempt_systemctl, npd_watch._SETTLING_SECONDS = systemctl, 0


def _program(version):
    content = b"program %d\n" % version * 1000
    return Program(hashlib.sha256(content).hexdigest(), content)


def labeler_install(folder, version, broken=False):
    """Each version labels another folder."""
    enter_host(folder, broken)
    with install_lock(check_mode=False):
        settings = LabelerSettings(f"/nfd{version}/{NODE_FILE}", LabelOptions(("nfd",)))
        install_labeler(Installer("labeler", check_mode=False), settings, _program(version), Expected())


def labeler_removal(folder, version):
    if version == 1:
        return labeler_install(folder, version)
    enter_host(folder)
    with install_lock(check_mode=False):
        return remove_labeler(Installer("labeler", check_mode=False))


def health_install(folder, version):
    enter_host(folder)
    config = {"interval": 100 * version, "checks": {("GpuXid", "GpuEcc")[version % 2]: "enforcing"}}
    setup = installation.HealthSetup(config, False, "/", NpdSettings(), None)
    with install_lock(check_mode=False):
        installation.install_health_checks(Installer(ROLE, check_mode=False), setup, _program(version))
