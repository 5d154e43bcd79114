import pytest
from ansible_collections.rackwise.fleet.plugins.plugin_utils._fleet.labels.program import build_program
from support.playbooks import Fleet


@pytest.fixture
def fleet(tmp_path):
    return Fleet(tmp_path)


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("program") / "rackwise"
    path.write_bytes(build_program())
    path.chmod(0o755)
    return path
