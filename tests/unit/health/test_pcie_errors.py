"""NodeHasPcieErrors, on synthetic logs."""

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.node.pcie_errors import CHECK
from support.checks import judge
from support.logs import logging, running

PORT = "pcieport 0001:10:01.0: "
DEVICE = "0001:13:00.0"
CORRECTED = (
    f"{PORT}AER: Corrected error received: {DEVICE}",
    f"nvidia {DEVICE}: PCIe Bus Error: severity=Corrected, type=Physical Layer, (Receiver ID)",
)


@pytest.mark.parametrize(
    ("message", "status"),
    [
        (f"{PORT}AER: Uncorrected (Fatal) error received: {DEVICE}", "fault"),
        (f"{PORT}AER: Uncorrected (Fatal) error received: id=1300", "fault"),
        (f"{PORT}AER: Multiple Uncorrectable (Fatal) error message received from {DEVICE}", "fault"),
        (f"nvidia {DEVICE}: AER: PCIe Bus Error: severity=Uncorrectable (Fatal), type=Inaccessible", "fault"),
        (f"pcieport {DEVICE}: DPC: unmasked uncorrectable error detected", "fault"),
        (f"{PORT}AER: Uncorrected (Non-Fatal) error received: {DEVICE}", "warn"),
    ],
)
def test_the_kernels_own_wording_is_matched_and_the_sender_named(message, status):
    verdict = judge(CHECK, logging(message))
    assert (verdict.status, [device.address for device in verdict.entities]) == (status, [DEVICE])


def test_non_fatal_errors_can_be_made_faults():
    machine = logging(f"{PORT}AER: Uncorrected (Non-Fatal) error received: {DEVICE}")
    assert judge(CHECK, machine, fail_non_fatal=True).status == "fault"


@pytest.mark.parametrize(("count", "at", "status"), [(10, 86000, "pass"), (11, 86000, "warn"), (11, 80000, "pass")])
def test_corrected_errors_count_once_and_for_an_hour(count, at, status):
    assert judge(CHECK, logging(*CORRECTED * count, at=at)).status == status


def test_only_the_kernel_can_raise_a_fault():
    fatal = f"{PORT}AER: Uncorrected (Fatal) error received: {DEVICE}"
    assert judge(CHECK, logging(fatal, priority=14)).status == "pass"
    assert judge(CHECK, logging(f"Out of memory: Killed process 7 ({fatal})")).status == "pass"


def test_an_unreadable_log_is_unknown():
    machine = running()
    del machine.files["dev/kmsg"]
    assert judge(CHECK, machine).status == "unknown"
