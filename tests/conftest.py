import os
from pathlib import Path

import pytest
from hypothesis import settings

NPD_SUITE = Path(__file__).parent / "npd"

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def samples():
    """The folder of real captures, which is kept outside the repository."""
    folder = os.environ.get("RACKWISE_SAMPLES")
    if not folder:
        pytest.skip("RACKWISE_SAMPLES is not set")
    return Path(folder)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI everything is installed but NPD, so another skip would hide a suite that stopped running."""
    report = yield
    if report.skipped and os.environ.get("CI") == "true" and item.path.parent != NPD_SUITE:
        report.outcome = "failed"
        report.longrepr = f"skipped under CI=true: {report.longrepr[2]}"
    return report
