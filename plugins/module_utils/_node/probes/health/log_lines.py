"""Splits a log's lines into message and prefix, whether they come from kmsg, dmesg, syslog or the journal."""

from __future__ import annotations

import re
from collections import deque
from datetime import datetime
from typing import Iterable, Iterator, NamedTuple, cast

MAX_LINE = 4096
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_TIME = r"\d\d:\d\d:\d\d"
_BRACKETS = r"(?:\[[^\]\d]*\d[^\]]*\]\ ?)"  # a time in any of dmesg's styles, or the caller's id
_PREFIX = re.compile(
    rf"""
    (?: (?P<priority>\d{{1,4}}),\d+,(?P<microseconds>\d{{1,19}})(?:,[^;]*)?; )?
    (?: <(?P<raw_priority>\d{{1,4}})> | (?P<facility>[a-z0-9]+)\ *:[a-z]+\ *:\  )?
    (?: \d{{4}}-\d\d-\d\d[T ]{_TIME}\S*\ | [A-Z][a-z][a-z]\ +\d\d?\ {_TIME}\S*\ | {_BRACKETS} )?
    (?: [\w.-]+\ (?=(?:kernel|systemd-networkd|wpa_supplicant)[\[:]) )?  # the host's name
    (?: kernel:\ )?
    {_BRACKETS}*
    """,
    re.VERBOSE | re.ASCII,
)
_UPTIME = re.compile(r"\[ *([0-9]{1,12}\.[0-9]+)[\] ]")
_ISO_DATE = re.compile(rf"(\d{{4}}-\d\d-\d\d)[T ]({_TIME})(?:[.,]\d+)?(?:(Z)|([-+]\d\d):?(\d\d))?")
_NAMED_DATE = re.compile(rf"({'|'.join(_MONTHS)}) +(\d\d?) (?:(\d{{4}}) )?(\d\d):(\d\d):(\d\d)(?: (\d{{4}}))?")
_ESCAPE = re.compile(r"\\x([0-9a-f]{2})")
# NVIDIA's driver spreads some messages over lines that each look like a message of their own.
_SEQUEL = re.compile(r"NVRM: (?:\(PCI ID: |fallen off the bus|GPU Board Serial|has the version|this kernel module)")
# The firmware's record of an error has a line for each field, and other messages can come between them.
_RECORD_FIELD = re.compile(
    r"(?:\{\d+\})?\[Hardware Error\]: +"
    r"(?:(?P<start>(?:Error \d+, type|event severity): \w+)|section_type: .*|(?P<end>device_id: \S+))"
)


class Line(NamedTuple):
    prefix: str
    message: str
    is_kernels: bool  # as far as the prefix tells. Only the kernel can write facility 0
    uptime: float | None


def read_lines(rows: Iterable[str]) -> Iterator[Line]:
    """A message that was printed over several lines comes as one."""
    return _with_registers_joined(_with_records_joined(_with_sequels_joined(rows)))


def last_line(rows: Iterable[str]) -> Line:
    return _split("".join(deque((row for row in rows if row[:1].strip()), maxlen=1))[:MAX_LINE].strip())


def _with_sequels_joined(rows: Iterable[str]) -> Iterator[Line]:
    held = None
    for row in filter(str.strip, rows):
        line = _split(row[:MAX_LINE].strip())
        if held and held.message.startswith("NVRM: ") and line.is_kernels and _SEQUEL.match(line.message):
            held = _continued(held, line.message)
        elif not row[0].isspace():  # an indented row is a record's property, or the rest of a message
            if held:
                yield held
            held = line
    if held:
        yield held


def _with_records_joined(lines: Iterable[Line]) -> Iterator[Line]:
    """Of each section of a record, the severity, the type and the device. The record's severity is the default."""
    section = None
    for line in lines:
        field = line.is_kernels and line.message.startswith(("{", "[")) and _RECORD_FIELD.fullmatch(line.message)
        if not field:
            yield line
        elif field["start"]:
            if section:
                yield section
            section = line
        elif section and section.message.partition("]")[0] == line.message.partition("]")[0]:
            section = _continued(section, line.message.partition(":")[2].strip())
            if field["end"]:
                yield section
                section = None
    if section:
        yield section


def _with_registers_joined(lines: Iterable[Line]) -> Iterator[Line]:
    """AER prints which errors would be fatal a few lines after it has printed which have occurred."""
    device = status = ""
    for line in lines:
        if line.is_kernels and " aer_" in line.message:
            speaker, __, said = line.message.partition(" aer_")
            if said.startswith("status: "):
                device, status = speaker, f"aer_{said}"
            elif said.startswith("uncor_severity: ") and speaker == device:
                device = ""
                yield _continued(line, status)
                continue
        yield line


def _continued(line: Line, more: str) -> Line:
    return line._replace(message=f"{line.message} {more}"[:MAX_LINE])


def wall_time(line: Line, now: float) -> float | None:
    """The prefix's date. One without a zone is local, and one without a year is the latest that has passed."""
    try:
        if iso := _ISO_DATE.search(line.prefix):
            date, time, utc, hours, minutes = iso.groups()
            zone = "+00:00" if utc else f"{hours}:{minutes}" if hours else ""
            return datetime.fromisoformat(f"{date}T{time}{zone}").timestamp()
        if named := _NAMED_DATE.search(line.prefix):
            month = _MONTHS.index(named[1]) + 1
            day, hour, minute, second = map(int, named.group(2, 4, 5, 6))
            tomorrow = datetime.fromtimestamp(now + 86400)
            year = named[3] or named[7] or tomorrow.year - ((month, day) > (tomorrow.month, tomorrow.day))
            return datetime(int(year), month, day, hour, minute, second).timestamp()
    except (ValueError, OverflowError):
        pass
    return None


def _split(row: str) -> Line:
    prefix = cast("re.Match[str]", _PREFIX.match(row))  # every part is optional
    message = row[prefix.end() :].lstrip()
    is_kernels = int(prefix["priority"] or prefix["raw_priority"] or 0) < 8 and prefix["facility"] in (None, "kern")
    if prefix["microseconds"]:
        if "\\" in message:
            message = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), message)
        return Line(prefix[0], message, is_kernels, int(prefix["microseconds"]) / 1e6)
    uptime = _UPTIME.search(prefix[0])
    return Line(prefix[0], message, is_kernels, float(uptime[1]) if uptime else None)
