"""NodeHasPcieErrors, on synthetic logs."""

import json

import pytest
from ansible_collections.rackwise.fleet.plugins.module_utils._node.checks.node.pcie_errors import CHECK
from support.checks import judge
from support.logs import kmsg, logging, running, wait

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
        (f"pcieport {DEVICE}: DPC: ERR_FATAL detected", "fault"),
        (f"dpc {DEVICE}:pcie008: DPC ERR_FATAL detected, remove downstream devices", "fault"),
        (f"pcieport {DEVICE}: DPC: containment event, status:0x1f01: unmasked uncorrectable error detected", "fault"),
        (f"{PORT}DPC: containment event, status:0x1f05, ERR_FATAL received from {DEVICE}", "fault"),
        (f"{PORT}DPC: containment event, status:0x1f03, ERR_NONFATAL received from {DEVICE}", "warn"),
        (f"pcieport {DEVICE}: DPC: RP PIO error detected", "warn"),
        (f"pcieport {DEVICE}: DPC: containment event, status:0x1f27: software trigger detected", "warn"),
        (f"pcieport {DEVICE}: EDR: EDR event received", "warn"),
        (f"pcieport {DEVICE}: AER: subordinate device reset failed", "fault"),
        (f"cxl_pci {DEVICE}: CXL Bus Error: severity=Uncorrectable (Fatal), type=Transaction Layer", "fault"),
        (f"nvidia {DEVICE}: AER: aer_uncor_severity: 0x00462030", "warn"),
        (f"pcieport {DEVICE}: AER: device recovery failed", "warn"),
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


def test_messages_of_a_healthy_boot_are_no_errors():
    messages = (f"{PORT}AER: enabled with IRQ 24", f"{PORT}DPC: error containment capabilities: Int Msg #0, RPExt+")
    assert judge(CHECK, logging(*messages, f"{PORT}pciehp: Slot(3): Card not present")).status == "pass"


@pytest.mark.parametrize(
    ("error", "status"),
    [
        (f"{PORT}DPC: containment event, status:0x1f03, ERR_NONFATAL received from {DEVICE}", "fault"),
        (f"{PORT}AER: Uncorrected (Non-Fatal) error received: {DEVICE}", "warn"),  # the link was never down
    ],
)
def test_a_failed_recovery_is_a_fault_after_containment(error, status):
    assert judge(CHECK, logging(error, f"{PORT}AER: device recovery failed")).status == status


def record(*sections, number="{1}"):
    """The firmware's, as the kernel prints it. A section is a severity, a type and a device."""
    fields = ["Hardware error from APEI Generic Hardware Error Source: 4", "event severity: recoverable"]
    for place, (severity, kind, device) in enumerate(sections):
        fields += [f" Error {place}, type: {severity}", " fru_text: slot", f"  section_type: {kind} error"]
        fields += ["  port_type: 4, root port", f"  device_id: {device}", "  vendor_id: 0x1, device_id: 0x2"] * bool(
            device
        )
    return [f"{number}[Hardware Error]: {field}" for field in fields]


@pytest.mark.parametrize(
    ("messages", "status", "addresses"),
    [
        (record(("fatal", "PCIe", DEVICE)), "fault", [DEVICE]),
        (record(("fatal", "PCIe", None)), "fault", []),
        (record(("recoverable", "PCIe", DEVICE)), "warn", [DEVICE]),
        (record(("corrected", "PCIe", DEVICE)) * 10, "pass", []),
        (record(("corrected", "PCIe", DEVICE)) * 11, "warn", [DEVICE]),
        (record(("fatal", "memory", None), ("corrected", "PCIe", DEVICE)), "pass", []),
        (record(("corrected", "PCIe", "0000:01:00.0"), ("fatal", "PCIe", DEVICE)), "fault", [DEVICE]),
        ([each for field in record(("fatal", "PCIe", DEVICE)) for each in (field, "eth0: up")], "fault", [DEVICE]),
        (["BERT: Error records from previous boot:", *record(("fatal", "PCIe", DEVICE), number="")], "warn", [DEVICE]),
        (record(("corrected", "PCIe", DEVICE), number="") * 11, "pass", []),
        (record(("fatal", "memory", None), number=""), "pass", []),
    ],
)
def test_the_firmwares_records_are_read_by_section(messages, status, addresses):
    verdict = judge(CHECK, logging(*messages, at=85000))
    assert (verdict.status, [device.address for device in verdict.entities]) == (status, addresses)


@pytest.mark.parametrize(("severity", "status"), [("fatal", "fault"), ("recoverable", "warn"), ("corrected", "pass")])
def test_a_section_without_a_severity_has_its_records(severity, status):
    fields = (f"event severity: {severity}", "  section_type: PCIe error", f"  device_id: {DEVICE}")
    assert judge(CHECK, logging(*(f"{{1}}[Hardware Error]: {field}" for field in fields))).status == status


@pytest.mark.parametrize(
    ("speaker", "bits", "mask", "status"),
    [
        (PORT, 0x20, 0, "fault"),
        (PORT, 0x4000, 0, "warn"),
        (PORT, 0x4020, 0x20, "warn"),
        (f"a {DEVICE}: ", 0x20, 0, "warn"),
    ],
)
def test_the_registers_say_whether_an_error_is_fatal(speaker, bits, mask, status):
    machine = logging(
        f"{speaker}AER: aer_status: {bits:#010x}, aer_mask: {mask:#010x}",
        f"{PORT}AER: aer_layer=Transaction Layer, aer_agent=Receiver ID",
        f"{PORT}AER: aer_uncor_severity: 0x00462030",
    )
    assert judge(CHECK, machine).status == status


@pytest.mark.parametrize(
    ("bits", "reason", "status"),
    [
        ("1f01", "unmasked uncorrectable error", "fault"),
        ("1f03", "ERR_NONFATAL", "warn"),
        ("1f05", "ERR_FATAL", "fault"),
        ("200d", "ERR_FATAL", "fault"),
        ("1f07", "RP PIO error", "warn"),
        ("1f27", "software trigger", "warn"),
    ],
)
def test_a_containments_status_says_as_much_as_its_next_line(bits, reason, status):
    lines = (f"{PORT}DPC: containment event, status:0x{bits} source:0x1300", f"{PORT}DPC: {reason} detected")
    first, second, both = (judge(CHECK, logging(*each)) for each in (lines[:1], lines[1:], lines))
    assert (first.status, first.message, both.message) == (status, second.message, second.message)


UNRATED = (f"{PORT}DPC: containment event, status:0x1f01 source:0x0000", f"{PORT}DPC: unmasked uncorrectable error")
MILD = f"{PORT}PCIe Bus Error: severity=Uncorrected (Non-Fatal), type=Transaction Layer, (Receiver ID)"


@pytest.mark.parametrize(
    ("log", "status"),
    [
        (kmsg(*UNRATED, MILD), "warn"),
        (kmsg(*UNRATED, MILD, f"{PORT}AER: device recovery failed"), "fault"),
        (kmsg(*UNRATED, MILD, MILD.replace("Non-", "")), "fault"),
        (kmsg(*UNRATED, MILD.replace("10:01.0", "10:02.0")), "fault"),
        (kmsg(MILD, at=5000) + kmsg(*UNRATED), "fault"),
    ],
)
def test_a_contained_error_is_fatal_unless_its_port_says_otherwise(log, status):
    machine = running()
    machine.files["dev/kmsg"] = log
    assert judge(CHECK, machine).status == status


CONTAINED = (
    f"{PORT}DPC: unmasked uncorrectable error detected",
    f"{PORT}PCIe Bus Error: severity=Uncorrected (Fatal), type=Transaction Layer, (Receiver ID)",
    f"{PORT}AER: subordinate device reset failed",
    f"{PORT}AER: device recovery failed",
)
EMPTY, DOWN = (f"{PORT}pciehp: Slot(7): {what}" for what in ("Card not present", "Link Down"))
SUDDEN = f"{PORT}   [ 5] SDES                   (First)"
FROZEN = "nvme nvme2: frozen state error detected, reset controller"


@pytest.mark.parametrize(
    ("log", "status"),
    [
        (kmsg(*CONTAINED, SUDDEN, EMPTY), "warn"),
        (kmsg(EMPTY, *CONTAINED, SUDDEN), "warn"),
        (kmsg(*CONTAINED, FROZEN, DOWN), "warn"),
        (kmsg(*CONTAINED, EMPTY), "fault"),
        (kmsg(f"{PORT}DPC: ERR_FATAL detected", DOWN, EMPTY), "fault"),
        (
            kmsg(f"{PORT}DPC: containment event, status:0x1f05, ERR_FATAL received from 0000:14:00.0", FROZEN, EMPTY),
            "fault",
        ),
        (kmsg(*CONTAINED, SUDDEN, DOWN), "fault"),
        (kmsg(*CONTAINED, SUDDEN, EMPTY, "NVRM: GPU 0001:13:00.0: GPU has fallen off the bus."), "fault"),
        (kmsg(*CONTAINED, SUDDEN, EMPTY.replace("10:01.0", "10:02.0")), "fault"),
        (kmsg(EMPTY, at=5000) + kmsg(*CONTAINED, SUDDEN), "fault"),
    ],
)
def test_pulling_a_drive_is_no_fault(log, status):
    machine = running()
    machine.files["dev/kmsg"] = log
    assert judge(CHECK, machine).status == status


@pytest.mark.parametrize(
    ("pci_class", "signs", "status"),
    [("010802", (), "warn"), *((each, (SUDDEN, FROZEN), "fault") for each in ("030200", "120000", "020700"))],
)
def test_what_was_behind_a_slot_is_remembered_and_only_a_drive_is_excused(pci_class, signs, status):
    machine, memory = running(), {}
    machine.function(DEVICE, "1234", "0001", pci_class, above=["pci0001:10", "0001:10:01.0", "0001:11:00.0"])
    assert judge(CHECK, machine, memory=memory).status == "pass"
    emptied = logging(*CONTAINED, *signs, EMPTY)
    assert judge(CHECK, emptied, memory=json.loads(json.dumps(memory))).status == status


GPU = "0000:13:00.0"


def counting(machine, fatal=0, non_fatal=0, corrected=0, cause="DLP"):
    machine.put(
        machine.links[f"sys/bus/pci/devices/{GPU}"],
        aer_dev_fatal=f"Undefined 0\n{cause} {fatal}\nTOTAL_ERR_FATAL {fatal}",
        aer_dev_nonfatal=f"Unsupported Request {non_fatal}\nTOTAL_ERR_NONFATAL {non_fatal}",
        aer_dev_correctable=f"RxErr {corrected}\nTOTAL_ERR_COR {corrected}",
    )
    return machine


@pytest.mark.parametrize(
    ("counts", "status"),
    [
        ({}, "pass"),
        ({"fatal": 1}, "fault"),
        ({"fatal": 1, "cause": "SDES"}, "fault"),
        ({"non_fatal": 1}, "warn"),
        ({"corrected": 100}, "pass"),  # in a day
        ({"corrected": 1000}, "warn"),
        ({"fatal": "x"}, "unknown"),
    ],
)
def test_counters_tell_what_the_log_has_forgotten(counts, status):
    assert judge(CHECK, counting(running(), **counts)).status == status


def test_a_counted_fault_needs_no_log():
    machine = counting(running(), fatal=1)
    del machine.files["dev/kmsg"]
    assert judge(CHECK, machine).message == f"PCI device {GPU}: fatal PCIe error"


@pytest.mark.parametrize(
    ("cause", "has_gpu", "status"), [("SDES", False, "warn"), ("MalfTLP", False, "fault"), ("SDES", True, "fault")]
)
def test_a_hot_plug_slot_counts_each_pulled_drive_as_fatal(cause, has_gpu, status):
    machine = running()
    below, above = machine.slot(5, 0, 0)
    folder = machine.links[f"sys/bus/pci/devices/{above[-1]}"]
    machine.put(folder, aer_dev_fatal=f"{cause} 2\nTOTAL_ERR_FATAL 2")
    machine.put(f"{folder}/{above[-1]}:pcie204", uevent="DRIVER=pciehp")
    if has_gpu:
        machine.function(below, "10de", "2330", "030200", above=above)
    assert judge(CHECK, machine).status == status


def test_an_error_that_is_logged_and_counted_counts_once():
    error = f"nvidia {GPU}: PCIe Bus Error: severity=Corrected, type=Physical Layer"
    machine = counting(logging(*[error] * 10, at=700), corrected=10)
    machine.put("proc", uptime="800 0")
    assert judge(CHECK, machine).status == "pass"


def test_counted_corrected_errors_warn_for_an_hour():
    machine, memory, statuses = running(), {}, []
    for count, seconds in ((5, 0), (16, 300), (16, 3000), (16, 1000)):
        wait(machine, seconds)
        statuses.append(judge(CHECK, counting(machine, corrected=count), memory=memory).status)
        memory = json.loads(json.dumps(memory))
    assert statuses == ["pass", "warn", "warn", "pass"]
