"""perftest's ``ib_write_bw`` between two adapters. The figure is the average bandwidth at the largest size."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..outcome import ToolOutcome, as_figure, unmeasured
from .preset import ARGUMENTS, Preset

_HEADING = re.compile(r"(?:BW )?\S+")
_MEBIBYTE = 8 * 2**20 / 1e9
# In Gb/s. Older releases write MB for the same 2^20 bytes.
_AVERAGES = {"BW average[Gb/sec]": 1.0, "BW average[MiB/sec]": _MEBIBYTE, "BW average[MB/sec]": _MEBIBYTE}
# No address is bound: that option's name depends on the release, and only the handshake goes over TCP.
_BOTH_ENDS = f"-d {{device}} -i {{port}} -p {{tcp_port}} -s 1048576 -q 4 -D 10 -F --report_gbits {ARGUMENTS}"


def _read(rc: int | None, stdout: str, stderr: str) -> ToolOutcome:
    by_size = dict(_rows(stdout))
    figure = by_size[max(by_size)] if by_size else None
    return ToolOutcome(figure) if rc == 0 and figure is not None else unmeasured("ib_write_bw", rc, stderr or stdout)


def _rows(stdout: str) -> Iterator[tuple[int, float | None]]:
    headings: list[str] = []
    for line in stdout.splitlines():
        cells = line.split()
        if cells[:1] == ["#bytes"]:
            headings = _HEADING.findall(line)
        elif cells and re.fullmatch(r"[0-9]{1,18}", cells[0]):
            row = dict(zip(headings, cells, strict=False))
            for heading in _AVERAGES.keys() & headings:
                average = as_figure(row.get(heading))
                yield int(cells[0]), average and average * _AVERAGES[heading]


IB_WRITE_BW = Preset(
    program="ib_write_bw",
    server=_BOTH_ENDS,
    command=f"{_BOTH_ENDS} {{address}}",
    read=_read,
    timeout=60,
    unit="Gb/s",
    needs="rdma",
    reversing=("-b", "--bidirectional", "--reversed"),
)
