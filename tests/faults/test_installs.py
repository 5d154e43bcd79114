"""What root executes or trusts, on a host where others could write before."""

import os
import shutil
from pathlib import Path

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._manage.labeler.handover import plan_beside_labeler
from ansible_collections.rackwise.fleet.plugins.module_utils._node.base.errors import RackwiseError
from ansible_collections.rackwise.fleet.plugins.module_utils._node.features.files import NODE_FILE, write_features
from support import writers
from support.faults import in_child, killed_at, moments, snapshot

NOBODY = 65534
OWN_FOLDERS = ("etc/rackwise", "etc/rackwise/npd", "usr/local/libexec/rackwise", "var/lib/rackwise")

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="an installer needs root, for a root folder of its own")


@pytest.fixture
def host(tmp_path):
    in_child(writers.health_install, tmp_path, 1)
    return tmp_path


def test_loose_modes_foreign_owners_and_links_are_mended(host):
    (host / "tmp").mkdir()
    shutil.copy(host / "usr/local/bin/rackwise", host / "tmp/rackwise")
    sound = snapshot(host)
    (host / "usr/local/bin/rackwise").unlink()
    (host / "usr/local/bin/rackwise").symlink_to("/tmp/rackwise")
    for name in (*OWN_FOLDERS, "var/lib/rackwise/health", "var/lib/rackwise/installed"):
        os.chown(host / name, NOBODY, -1)
        (host / name).chmod(0o777)
    for path in (*host.glob("etc/**/*.*"), *host.glob("usr/local/libexec/rackwise/*")):
        path.chmod(0o777)
    in_child(writers.health_install, host, 1)
    assert snapshot(host) == sound
    assert {path.lstat().st_uid for path in host.rglob("*")} == {0}


@pytest.mark.parametrize(
    "name", ["usr/local", "usr/local/bin", "etc/systemd/system", "var/lib/rackwise/installed/health_checks.json"]
)
def test_what_is_not_ours_to_mend_is_refused(host, name):
    (host / name).chmod(0o777)
    before = snapshot(host)
    with pytest.raises(RackwiseError, match=f"/{name}, which others can change"):
        in_child(writers.health_install, host, 2)
    assert snapshot(host) == before


@pytest.mark.parametrize("mode", [0o755, 0o1777])
def test_a_folder_may_be_a_link_only_to_a_safe_place(host, mode):
    (host / "disk").mkdir()
    (host / "disk").chmod(mode)
    (host / "etc/rackwise").rename(host / "disk/config")
    (host / "etc/rackwise").symlink_to("../disk/config")
    if mode == 0o755:
        in_child(writers.health_install, host, 2)
    else:
        with pytest.raises(RackwiseError, match="/disk, which others can change"):
            in_child(writers.health_install, host, 2)
    assert ('"interval": 200' in (host / "disk/config/health.json").read_text()) == (mode == 0o755)


def publish(host, value):
    writers.enter_host(host)
    write_features(plan_beside_labeler("/nfd1", {NODE_FILE: {"a": value}}, {}))
    return Path("/nfd1", NODE_FILE).read_text().splitlines()[-1]


def test_the_features_role_keeps_the_file_until_the_labeler_starts(tmp_path):
    with pytest.raises(RackwiseError, match="systemctl restart"):
        in_child(writers.labeler_install, tmp_path, 1, True)
    assert in_child(publish, tmp_path, "1") == "a=1"
    in_child(writers.labeler_install, tmp_path, 1)
    assert in_child(publish, tmp_path, "2") == "a=1"


def test_a_killed_install_forgets_no_claim(tmp_path):
    def fresh(name):
        (tmp_path / name).mkdir()
        in_child(publish, tmp_path / name, "1")
        return tmp_path / name

    for moment in moments(killed_at(None, writers.labeler_install, fresh("whole"), 1), 12):
        host = fresh(str(moment))
        killed_at(moment, writers.labeler_install, host, 1)
        in_child(writers.labeler_install, host, 1)
        in_child(writers.labeler_removal, host, 2)
        assert (host / "nfd1" / NODE_FILE).read_text().endswith("a=1\n")
