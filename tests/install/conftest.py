import pytest
from support.playbooks import BIN, Fleet, ansible_environment
from support.versions_lab import copy_project, programs_of, succeed

LITTER = (
    ".venv/bin/python",
    ".mypy_cache/cache.db",
    "ansible.cfg",
    "ansible.log",
    "build/demo/topology.conf",
    "docs/.awx.md.swp",
    "examples/__pycache__/fleet.cpython-311.pyc",
    "group_vars/all.yml",
    "hosts.yml",
    "inventory/hosts.ini",
    "plugins/.ruff_cache/CACHEDIR.TAG",
    "plugins/modules/__pycache__/node_facts.cpython-311.pyc",
    "plugins/modules/node_facts.py~",
    "rackwise-fleet-0.0.1.tar.gz",
    "tests/output/junit.xml",
)


@pytest.fixture(scope="session")
def checkout(tmp_path_factory):
    """One that has been worked in."""
    folder = copy_project(tmp_path_factory.mktemp("checkout"))
    for name in LITTER:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


@pytest.fixture(scope="session")
def tarball(checkout, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarball")
    succeed(BIN / "ansible-galaxy", "collection", "build", checkout, cwd=folder, env=ansible_environment(folder))
    (built,) = folder.glob("*.tar.gz")
    return built


@pytest.fixture
def installed(tarball, tmp_path):
    """Gives a fleet whose Ansible is one of the lab's, which finds the collection only where it installed it."""

    def install(environment, source=tarball):
        fleet = Fleet(tmp_path, programs_of(environment))
        fleet.variables["ansible_python_interpreter"] = str(fleet.programs / "python")
        command = (fleet.programs / "ansible-galaxy", "collection", "install", "--offline", source)
        succeed(*command, cwd=tmp_path, env=ansible_environment(tmp_path))
        return fleet

    return install
