"""Synthetic reports, for the tests of what is done with one."""

from ansible_collections.rackwise.fleet.plugins.module_utils._node.model.verdict import (
    Entity,
    Identity,
    Report,
    Verdict,
)

GPU = Entity("gpu", "0000:19:00.0", serial="1650000000001", uuid="GPU-1")
NIC = Entity("nic", "0000:53:00.0", "mlx5_3", port=1)

PASS = Verdict("pass", "fine", mode="enforcing")
UNKNOWN = Verdict("unknown", "no answer", mode="enforcing")


def fault(*entities, message="broken", action="reset", mode="enforcing", codes=()):
    return Verdict("fault", message, action, entities, codes, mode)


def report(labels=None, boot_id="first", **checks):
    return Report(1_800_000_000.5, 1.25, 300, Identity("n01", boot_id), labels or {}, checks)
