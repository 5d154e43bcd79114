"""The counts, sizes and speeds that an order allows."""

from __future__ import annotations

from dataclasses import dataclass

from ...base.values import as_int, as_number, refuse
from ...model.verdict import Status

MEMORY_MARGIN = 0.06  # firmware and the kernel keep some


@dataclass(frozen=True)
class Amount:
    """Exactly so many."""

    value: float
    form: str = "{}"  # of a number, with its unit

    def __str__(self) -> str:
        return self.written(self.value)

    def written(self, number: float) -> str:
        return self.form.format(f"{round(number, 1):.12g}")

    def judge(self, found: float) -> Status:
        return "pass" if found == self.value else "fault"


class Floor(Amount):
    def judge(self, found: float) -> Status:
        return "pass" if found >= self.value else "fault"


class MemorySize(Amount):
    def judge(self, found: float) -> Status:
        """More than was ordered stops no job, but the order or the machine is not what someone thinks."""
        if found < self.value * (1 - MEMORY_MARGIN):
            return "fault"
        return "warn" if found > self.value * (1 + MEMORY_MARGIN) else "pass"


def as_exact_count(value: object, where: str) -> Amount:
    return Amount(as_int(value, where, least=1))


def as_mib(value: object, where: str) -> Amount:
    """Someone who means 80 GB must not get a pass for any GPU."""
    if (mib := as_int(value, where)) < 512:
        raise refuse(value, where, "MiB, as in 81920 for 80 GiB")
    return MemorySize(mib, "{} MiB")


def as_gib(value: object, where: str) -> Amount:
    if not (gib := as_number(value, where)):
        raise refuse(value, where, "a number above 0")
    return MemorySize(gib, "{} GiB")


def as_lanes(value: object, where: str) -> Amount:
    if (lanes := as_int(value, where)) not in (1, 2, 4, 8, 12, 16, 32):
        raise refuse(value, where, "1, 2, 4, 8, 12, 16 or 32 lanes")
    return Floor(lanes, "x{}")


def as_pcie_speed(value: object, where: str) -> Amount:
    """Someone who means PCIe 4.0 must not get a floor of 4 GT/s."""
    if (speed := as_number(value, where)) not in (2.5, 5, 8, 16, 32, 64, 128):
        raise refuse(value, where, "GT/s: 2.5, 5, 8, 16, 32, 64 or 128 (PCIe 5.0 is 32)")
    return Floor(speed, "{} GT/s")
