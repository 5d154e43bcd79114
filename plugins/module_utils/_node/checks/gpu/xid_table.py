"""What NVIDIA's Xid and SXid numbers mean for a node."""

from __future__ import annotations

from ...base.parsing import cpu_list
from ...model.log.message import Meaning
from ...model.verdict import Action, Status


def _table(*rows: tuple[str, Status, Action, str]) -> dict[int, Meaning]:
    return {code: Meaning(status, action, words) for codes, status, action, words in rows for code in cpu_list(codes)}


UNLISTED = Meaning("warn", "watch", "not in our table")

# By NVIDIA's catalogue, and by the names in the driver's nverror.h where that gives no action.
XIDS = _table(
    ("13", "pass", "restart-job", "engine exception"),
    ("31", "pass", "restart-job", "page fault"),
    ("8,11,25,32,68,69,80", "pass", "restart-job", "channel or engine error"),
    ("39-41,70-72,75-77,85,126-135", "pass", "restart-job", "copy engine error"),
    ("60,82-84,86,88,89,96-105,139", "pass", "restart-job", "video or image engine error"),
    ("43,174", "pass", "none", "channel stopped after a job's fault"),
    ("37,38,44,66,67,93,137,141,157,160,161", "pass", "none", "notice from the driver"),
    ("106,107,152,153,162,163", "pass", "none", "notice from the driver"),
    ("45", "warn", "watch", "channels cleaned up after another error"),
    ("63", "warn", "watch", "memory row queued for remapping"),
    ("92", "warn", "watch", "many single-bit ECC errors"),
    ("94", "warn", "restart-job", "contained memory error"),
    ("121", "warn", "watch", "chip-to-chip link error"),
    ("78", "warn", "fix-software", "a vGPU failed to start"),
    ("122-125", "warn", "inspect", "flash memory or InfoROM error"),
    ("159", "warn", "watch", "chip-to-chip request error"),
    ("164,165", "warn", "inspect", "power smoothing circuit worn"),
    ("166,170", "warn", "inspect", "encrypted NVLink error"),
    ("168", "warn", "inspect", "memory capacity reduced"),
    ("175", "warn", "inspect", "memory subsystem error"),
    ("176", "warn", "inspect", "corrected PCIe errors"),
    ("48,171,172", "fault", "reset", "double-bit ECC error"),
    ("95,140", "fault", "reset", "uncontained or unrecovered memory error"),
    ("46,109,158", "fault", "reset", "timeout"),
    ("62", "fault", "reset", "microcontroller halted"),
    ("169", "fault", "reset", "security processor halted"),
    ("167", "fault", "reset", "fatal PCIe timeout"),
    ("173", "fault", "reset", "chip-to-chip link failed"),
    ("110", "fault", "reset", "security fault"),
    ("119", "fault", "reset", "GSP firmware timeout"),
    ("120", "fault", "reset", "GSP firmware error"),
    ("74,144-150,155", "fault", "reset", "NVLink error"),
    ("136", "fault", "reset", "link training failed"),
    ("143", "fault", "reset", "initialisation failed"),
    ("156", "fault", "reset", "resource retired"),
    ("54", "fault", "inspect", "auxiliary power missing"),
    ("142", "fault", "inspect", "encoder error"),
    ("64", "fault", "replace", "row remapping failed"),
    ("79", "fault", "reboot", "fallen off the bus"),
    ("151", "fault", "reboot", "key rotation error"),
)

# These hold for a line that says Non-fatal, or neither that nor Fatal.
SXIDS = _table(
    ("11012,11021-11023,12021,12023,15008,15011,24001-24003", "pass", "none", "corrected ECC error"),
    ("19049,19055,19057,19059,19062,19065,19068,19071", "pass", "none", "corrected ECC error"),
    ("11040-11042,12036,12038,12040,12042,12044,12046,14007,14009", "pass", "none", "corrected ECC error"),
    ("14012,14015,15014,15016,15018,29001,29003,30001,30003", "pass", "none", "corrected ECC error"),
    ("11004,12028,19084,20001,20009,20012,22013", "warn", "watch", "access, heartbeat, replay or link notice"),
    ("10001,10002", "warn", "watch", "host access error"),
    ("10004,10005", "warn", "inspect", "thermal event"),
    ("20034", "warn", "watch", "link fell from active"),
    ("22012", "warn", "watch", "link controller interrupt"),
    ("10003,12020,22003,22011,23001-23017", "fault", "reboot", "error that stops the whole fabric"),
    # The driver prints these with no word of their severity.
    ("10006", "fault", "reboot", "shut down, having overheated"),
    ("26006", "fault", "reboot", "its microcontroller halted"),
    ("25010", "warn", "inspect", "link training failed"),
)
CORRECTED_SXID = Meaning("pass", "none", "corrected error")
OTHER_SXID = Meaning("warn", "watch", "switch error")

# The driver's own verdict, by a word that both Xid 154 and nvidia-smi use for it. The first that matches holds.
_RECOVERIES = {
    "reboot": Meaning("fault", "reboot", "the driver asks for a reboot"),
    "drain and reset": Meaning("fault", "reset", "the driver asks for a drain and a reset"),
    "reset": Meaning("fault", "reset", "the driver asks for a reset"),
    "imex": Meaning("fault", "fix-software", "the driver asks for its IMEX domain to be recovered"),
    "drain p2p": Meaning("warn", "restart-job", "the driver asks for peer-to-peer traffic to stop"),
    "none": Meaning("pass", "none", "the driver asks for nothing"),
}


def recovery_meaning(action: str) -> Meaning | None:
    return next((meaning for word, meaning in _RECOVERIES.items() if word in action.lower()), None)
