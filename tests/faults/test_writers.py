"""Every file is the old one or the new one, and the next run leaves what an undisturbed run would have."""

import functools
import os
import shutil

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from support import writers
from support.faults import in_child, killed_at, moments, mount_small_disk, nearly_full, snapshot, together
from support.node import model

NEED_ROOT = ("labeler_install", "labeler_removal", "health_install")
NAMES = ("features", "labeler", "slurm_files", "records", "topology", "state_host", *NEED_ROOT)
# A receipt lists both versions' files while an install lasts, and /run is systemd's.
BOOKKEEPING = ("var/lib/rackwise/installed/", "run/")
# They are empty, and without its receipt a removal knows of nothing to do.
RECEIPT_FOLDERS = ("var/lib/rackwise", "var/lib/rackwise/installed")


class Trial:
    def __init__(self, top, writer):
        self.writer, self.disk = writer, top / "disk"
        self.folder, self._old = self.disk / "folder", top / "old"
        model("cpu").write(top / "machine")
        self.folder.mkdir(parents=True)
        in_child(writer, self.folder, 1)
        shutil.copytree(self.folder, self._old)
        self.old = self.found()
        self.calls = killed_at(None, writer, self.folder, 2)
        self.new = self.found()
        assert self.old != self.new

    def found(self):
        return {name: each for name, each in snapshot(self.folder).items() if name not in RECEIPT_FOLDERS}

    def reset(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(self._old, self.folder)

    def assert_whole(self):
        found = self.found()
        for name in {*found, *self.old, *self.new}:
            if not (name.startswith(BOOKKEEPING) or ".rackwise-tmp-" in name):
                assert found.get(name) in (self.old.get(name), self.new.get(name)), name

    def assert_mended(self):
        in_child(self.writer, self.folder, 2)
        assert self.found() == self.new


@pytest.fixture(params=NAMES)
def trial(request, tmp_path):
    if request.param in NEED_ROOT and os.geteuid() != 0:
        pytest.skip("an installer needs root, for a root folder of its own")
    for version in (1, 2):
        writers.facts(version)  # once, and not in every child
    return Trial(tmp_path, getattr(writers, request.param))


def test_killed(trial):
    for moment in moments(trial.calls, int(os.environ.get("RACKWISE_KILLS", 21))):
        trial.reset()
        assert killed_at(moment, trial.writer, trial.folder, 2) is None
        trial.assert_whole()
        trial.assert_mended()


def test_a_full_disk(trial):
    def attempts():
        mount_small_disk(trial.disk)
        failures = 0
        for pages in (0, 1, 2, 3, 5):
            trial.reset()
            with nearly_full(trial.disk, pages) as cause:
                error = _error_of(trial)
            assert error is None or cause in error
            failures += error is not None
            assert not [name for name in trial.found() if ".rackwise-tmp-" in name]
            trial.assert_whole()
            trial.assert_mended()
        return failures

    assert (in_child(attempts) > 0) == (trial.writer is not writers.labeler_removal)


def _error_of(trial):
    try:
        return in_child(trial.writer, trial.folder, 2)
    except RackwiseError as error:
        return str(error)


def test_several_at_once(trial):
    for _round in range(2):
        trial.reset()
        together(*[functools.partial(trial.writer, trial.folder, 2)] * 3)
        assert trial.found() == trial.new


@pytest.mark.parametrize("umask", [0, 0o077])
def test_the_umask_changes_no_mode(trial, umask):
    def write(version):
        os.umask(umask)
        trial.writer(trial.folder, version)

    shutil.rmtree(trial.folder)
    trial.folder.mkdir()
    for version in (1, 2):
        in_child(write, version)
    assert trial.found() == trial.new
    assert not [name for name, (mode, _content) in trial.new.items() if mode & 0o022]
