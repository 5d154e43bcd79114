import gc
import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from support.release import NO_HISTORY

TESTS = Path(__file__).parent
NPD_SUITE = TESTS / "npd"
SLOWEST_FIRST = (
    *("molecule", "sanity", "install", "release", "slurm", "awx"),
    *("kubernetes", "faults", "integration", "browser"),
)
NO_SAMPLES = "the sample captures are not here: RACKWISE_SAMPLES is not set"

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


def pytest_configure(config):
    """Makes the folder of support/code_cache.py, unless this is a worker or an empty variable asks for none."""
    gc.set_threshold(50_000)
    if "RACKWISE_CODE_CACHE" not in os.environ:
        os.environ["RACKWISE_CODE_CACHE"] = folder = tempfile.mkdtemp(prefix="code-cache-")
        config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
        Path(folder, "entries").mkdir()
        shutil.copy(TESTS / "support/code_cache.py", Path(folder, "sitecustomize.py"))


@pytest.fixture(scope="session")
def samples():
    """The folder of real captures, which is kept outside the repository."""
    folder = os.environ.get("RACKWISE_SAMPLES")
    if not folder:
        pytest.skip(NO_SAMPLES)
    return Path(folder)


def pytest_collection_modifyitems(items):
    """The quick suites come last, so that the workers finish together."""
    ranks = {TESTS / suite: rank for rank, suite in enumerate(SLOWEST_FIRST)}
    items.sort(key=lambda item: ranks.get(item.path.parent, len(ranks)))


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a server or a timer."""
    return (yield) + 1


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """CI installs all but NPD, the samples and git's history. Another skip would hide a suite that stopped running."""
    report = yield
    if report.skipped and os.environ.get("CI") == "true" and item.path.parent != NPD_SUITE:
        reason = report.longrepr[2]
        if NO_SAMPLES not in reason and NO_HISTORY not in reason:
            report.outcome = "failed"
            report.longrepr = f"skipped under CI=true: {reason}"
    return report
