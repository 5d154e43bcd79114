"""Parsers for the kernel's small text formats. Each raises ValueError on anything else."""

from __future__ import annotations

import re
from typing import Callable, Iterable, TypeVar

Value = TypeVar("Value")

MAX_CPUS = 65536
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_PCI_ADDRESS = re.compile(r"([0-9a-f]{4,8}):([0-9a-f]{2}:[0-9a-f]{2}\.[0-7])")


def attempt(parse: Callable[[str], Value], text: str | None) -> Value | None:
    """Parse text that may be absent, or a placeholder such as ``N/A``."""
    try:
        return None if text is None else parse(text)
    except ValueError:
        return None


def matching(pattern: str) -> Callable[[str], str]:
    """A parser that wants the pattern at the start of the text, and gives its first group."""

    def parse(text: str) -> str:
        match = re.match(pattern, text)
        if match is None:
            raise ValueError(text)
        return match.group(1)

    return parse


_digits = matching(r"(-?[0-9]{1,20})\Z")
hex_id = matching(r"0x([0-9a-f]{4})\Z")
version = matching(r"v?([0-9][0-9A-Za-z._+~-]*)(?:[\s,]|\Z)")


def file_text(content: bytes) -> str:
    """Without the space around it, nor the NULs with which some kernels and drivers end a sysfs file."""
    text = content.decode("utf-8", "replace").strip()
    return text.rstrip("\0 \t\r\n") if content.strip(b"\0") else text  # NULs alone are damage


def line(text: str) -> str:
    if "\ufffd" in text or not text.replace("\t", " ").isprintable():
        raise ValueError(text)
    return text


def integer(text: str) -> int:
    return int(_digits(text))


def integer_in(pattern: str) -> Callable[[str], int]:
    """Like ``matching``, for a group that is a number."""
    digits = matching(pattern)
    return lambda text: integer(digits(text))


natural = integer_in(r"([0-9]+)\Z")


def hexadecimal(text: str) -> int:
    number = int(text, 16)
    if number.bit_length() > 64:
        raise ValueError(text)
    return number


def guid_number(guid: str) -> int:
    return int(guid.replace(":", ""), 16)


def pci_address(text: str) -> str:
    """The kernel's spelling of an address: ``00000000:8F:00.0`` is ``0000:8f:00.0``."""
    match = _PCI_ADDRESS.fullmatch(text.strip().lower())
    if match is None:
        raise ValueError(text)
    return f"{int(match.group(1), 16):04x}:{match.group(2)}"


def typed_address(text: str | None) -> str | None:
    """The PCI address that a user means, who may leave out the domain. None for any other text."""
    return attempt(pci_address, text) or attempt(pci_address, f"0000:{text}")


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text)


def address_order(address: str) -> tuple[int, str]:
    """Sort key for PCI addresses, whose domain can be wider than four digits."""
    return len(address), address


def pairs(text: str, separator: str) -> dict[str, str]:
    """Lines of ``name<separator>value``."""
    parts = (row.partition(separator) for row in text.splitlines())
    return {name.strip(): value.strip() for name, found, value in parts if found}


def cpu_list(text: str) -> list[int]:
    """``0-3,8``. It is empty for a NUMA node without CPUs."""
    cpus: list[int] = []
    for item in filter(None, text.split(",")):
        first, dash, last = item.partition("-")
        low, high = integer(first), integer(last if dash else first)
        if not low <= high < MAX_CPUS or len(cpus) + high - low >= MAX_CPUS:
            raise ValueError(text)
        cpus.extend(range(low, high + 1))
    return cpus


def cpu_mask(text: str) -> list[int]:
    """``00000000,0000010f``."""
    mask = int(text.replace(",", ""), 16)
    if not 0 <= mask < 1 << MAX_CPUS:
        raise ValueError(text)
    return [cpu for cpu in range(mask.bit_length()) if mask >> cpu & 1]


def fold_cpus(cpus: Iterable[int]) -> str:
    """The reverse of ``cpu_list``."""
    runs: list[list[int]] = []
    for cpu in sorted(set(cpus)):
        if runs and runs[-1][1] == cpu - 1:
            runs[-1][1] = cpu
        else:
            runs.append([cpu, cpu])
    return ",".join(str(low) if low == high else f"{low}-{high}" for low, high in runs)


def numbered(names: Iterable[str], prefix: str = "") -> list[int]:
    """The numbers of the names that are the prefix and a number, such as ``node0``."""
    pattern = re.compile(re.escape(prefix) + r"([0-9]{1,9})")
    return sorted(int(match.group(1)) for match in map(pattern.fullmatch, names) if match)
