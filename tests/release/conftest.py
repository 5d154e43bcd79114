import pytest
from support.release import CHECKOUT, NO_HISTORY, has_history, unpack


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    if not has_history():
        pytest.skip(NO_HISTORY)
    return unpack(tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="session")
def programs(release, tmp_path_factory):
    """The release's program and the checkout's."""
    paths = [tmp_path_factory.mktemp("program") / "rackwise" for __ in range(2)]
    for version, path in zip((release, CHECKOUT), paths, strict=True):
        version.python("tools/build_program.py", path)
    return paths
