"""What the tarball holds, and that the collection runs once it is installed."""

import posixpath
import re
import tarfile

import pytest
from support.versions_lab import succeed

FOR_USERS = (
    "COPYING",
    "README.md",
    "changelogs/changelog.yaml",
    "docs/",
    "examples/awx/",
    "examples/inventory/",
    "examples/rolling.yml",
    "meta/",
    "playbooks/",
    "plugins/",
    "roles/",
)


@pytest.fixture(scope="module")
def packed(tarball):
    with tarfile.open(tarball) as archive:
        return {member.name: archive.extractfile(member).read() for member in archive if not member.isdir()}


def test_the_tarball_holds_what_users_need_and_no_more(packed, checkout):
    wanted = {name for name in succeed("git", "ls-files", cwd=checkout).splitlines() if name.startswith(FOR_USERS)}
    assert packed.keys() == wanted | {"FILES.json", "MANIFEST.json"}
    assert {"docs/report.md", "plugins/plugin_utils/_fleet/report/assets/page.html"} <= wanted


def test_the_manual_links_only_to_what_is_packed(packed):
    targets = {
        posixpath.normpath(posixpath.join(posixpath.dirname(name), target))
        for name, text in packed.items()
        if name.endswith(".md")
        for target in re.findall(r"\]\(([\w./-]+)[#)]", text.decode())
    }
    assert "docs/labels.md" in targets
    assert targets - packed.keys() - set(map(posixpath.dirname, packed)) == set()


@pytest.mark.parametrize(("environment", "source"), [("newest", "tarball"), ("oldest", "git")])
def test_site_runs_from_an_installed_collection(installed, tarball, checkout, environment, source):
    fleet = installed(environment, tarball if source == "tarball" else f"git+{checkout.as_uri()}")
    fleet.add("gpu01", "h100")
    assert "WARNING" not in fleet.run("site").output
    assert fleet.stored("hosts/gpu01/labels.json")["files"]["00-rackwise-node"]["nvidia.com/gpu.count"] == "8"
    assert "gpu01" in (fleet.state / "report.html").read_text()
    assert not (fleet.folder / "ansible/collections/ansible_collections/rackwise/fleet/tests").exists()
