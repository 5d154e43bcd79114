"""Reads a cabling sheet: rows of hosts with their places and switches, or rows of cables."""

from __future__ import annotations

import contextlib
import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ......module_utils._node.base.errors import RackwiseError, errors_at
from ......module_utils._node.base.values import as_line, as_name
from ....inputs.hostlist import Allowance, expand
from ....model.placeholders import is_blank
from ....model.placement import Placement
from .cabling_columns import PLACES, Columns, read_columns
from .spreadsheet import SheetRow, delimiters, read_rows

MAX_TITLE_ROWS = 100
MAX_CABLES = 5_000_000

_SPOILT = re.compile(r"[0-9][.,][0-9]+E\+[0-9]+|#(REF!|VALUE!|NAME\?|DIV/0!|#+)")
_DNS_NAME = re.compile(r"[\w.-]+\.[A-Za-z]{2,}")
_COMMENT = re.compile(r"#(?![0-9]*$|N/A|REF!|VALUE!|NAME\?)")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")
_TOTAL = re.compile(r"(grand |sub-?)?totals?:?", re.IGNORECASE)


class End(NamedTuple):
    device: str
    port: str
    placement: Placement


class Cable(NamedTuple):
    ends: tuple[End, End]
    network: str
    where: str


class HostRow(NamedTuple):
    hosts: list[str]
    placement: Placement
    switches: dict[int, list[str]]  # by rank, nearest first
    port: str
    network: str
    where: str


@dataclass
class Sheets:
    """The rows of several files. A switch or a place keeps the letter case in which it is first seen."""

    host_rows: list[HostRow] = field(default_factory=list)
    cables: list[Cable] = field(default_factory=list)
    stray_lines: list[str] = field(default_factory=list)  # where each is
    _spellings: dict[tuple[str, str], str] = field(default_factory=dict)
    _allowance: Allowance = field(default_factory=lambda: Allowance(MAX_CABLES, "hosts and cables"))

    def read(self, text: str, path: str) -> None:
        delimiter, header, columns = find_header(text, path)
        before = len(self.host_rows) + len(self.cables)
        for row in rows_below(header, text, delimiter, path, self._allowance, self.stray_lines):
            _refuse_dns_domain(row, columns, header.cells)
            if columns.has_cables:
                self._read_cable(row, columns)
            else:
                self._read_hosts(row, columns)
        if len(self.host_rows) + len(self.cables) == before:
            raise RackwiseError(f"{path}: there is no host and no cable below the headings in line {header.line}")

    def _read_cable(self, row: Cells, columns: Columns) -> None:
        near, far = ({**columns.shared, **end} for end in columns.ends)
        if "port" not in columns.ends[1]:
            far.pop("port", None)
        sides = [self._ends(row, roles) for roles in (near, far)]
        if min(map(len, sides)) > 1:
            raise RackwiseError(f"{row.where}: both ends name several devices, so the cables are ambiguous")
        network = row.text(near.get("network"))
        self.cables += [Cable((one, other), network, row.where) for one, other in itertools.product(*sides)]

    def _ends(self, row: Cells, roles: Mapping[str, int]) -> list[End]:
        names, port, place = row.names(roles["device"]), row.text(roles.get("port")), self._place(row, roles)
        return [End(self._spelt("device", name), port, place) for name in names]

    def _read_hosts(self, row: Cells, columns: Columns) -> None:
        tiers = {
            rank: [self._spelt("device", name) for position in positions for name in row.names(position)]
            for rank, positions in sorted(columns.tiers.items())
        }
        filled = "".join("x" if names else " " for names in tiers.values())
        if " " in filled.strip():
            raise RackwiseError(f"{row.where}: a tier is blank between two that are filled")
        roles = columns.shared
        hosts = row.hostlist(roles.get("device"))
        switches = {rank: names for rank, names in tiers.items() if names}
        counts = map(len, (hosts, *switches.values()))
        with errors_at(row.where):
            self._allowance.spend(sum(lower * upper for lower, upper in itertools.pairwise(counts)))
        if hosts or switches:
            port, network = row.text(roles.get("port")), row.text(roles.get("network"))
            self.host_rows.append(HostRow(hosts, self._place(row, roles), switches, port, network, row.where))

    def _place(self, row: Cells, roles: Mapping[str, int]) -> Placement:
        return Placement((), *(self._spelt(role, row.text(roles.get(role))) or None for role in PLACES))

    def _spelt(self, kind: str, name: str) -> str:
        return self._spellings.setdefault((kind, name.casefold()), name)


class Cells(NamedTuple):
    cells: Mapping[int | None, str]
    where: str
    allowance: Allowance

    def text(self, position: int | None) -> str:
        cell = self._line(position)
        return cell and as_name(cell, self.where)

    def _line(self, position: int | None) -> str:
        cell = self.cells.get(position, "")
        if _SPOILT.fullmatch(cell):
            raise RackwiseError(f"{self.where}: the spreadsheet turned a name into {cell!r}; format the column as text")
        return "" if is_blank(cell) else as_line(cell, self.where)

    def hostlist(self, position: int | None) -> list[str]:
        cell = re.sub(r" ?([,-]) ?", r"\1", self._line(position).replace(";", ",").replace("\N{EN DASH}", "-"))
        with errors_at(self.where):
            names = expand(cell)
            self.allowance.spend(max(0, len(names) - 1))
        return names

    def names(self, position: int, separator: str = "[,;]") -> list[str]:
        """Unlike a host's, a switch's name may hold a space."""
        cell = self._line(position)
        if "[" in cell:
            return self.hostlist(position)
        return [as_name(name, self.where) for name in re.split(separator, cell) if name.strip()]


def rows_below(
    header: SheetRow, text: str, delimiter: str, path: str, allowance: Allowance, stray_lines: list[str]
) -> Iterator[Cells]:
    """The rows of the table. ``stray_lines`` gets the places of totals, and of lines that have no separator."""
    for line, cells in read_rows(text, delimiter, path):
        if line <= header.line or cells == header.cells or _COMMENT.match(cells[0]):
            continue
        if not any(map(_LETTER_OR_DIGIT.search, cells)):  # a rule, as under the headings of a Markdown table
            continue
        where = f"{path}, line {line}"
        if len(cells) == 1 or _TOTAL.fullmatch(next(filter(None, cells), "")):  # it places nothing
            stray_lines.append(where)
            continue
        if any(cells[len(header.cells) :]):
            raise RackwiseError(f"{where}: more cells than headings; quote a cell that holds {delimiter!r}")
        yield Cells(dict(enumerate(cells)), where, allowance)


def _refuse_dns_domain(row: Cells, columns: Columns, headings: Sequence[str]) -> None:
    position = columns.shared.get("domain")
    if position is not None and headings[position].casefold() == "domain" and _DNS_NAME.fullmatch(row.text(position)):
        raise RackwiseError(
            f"{row.where}: {row.text(position)!r} looks like a DNS domain; head the column 'DNS' or 'NVLink domain'"
        )


def find_header(text: str, path: str) -> tuple[str, SheetRow, Columns]:
    """The row, and the delimiter, with the most known headings."""
    candidates = []
    for delimiter in delimiters(text):
        with contextlib.suppress(RackwiseError):  # it comes up again if this is the right delimiter
            for row in itertools.islice(read_rows(text, delimiter, path), MAX_TITLE_ROWS):
                candidates.append((delimiter, row, read_columns(row.cells)))
    best = max(candidates, key=lambda candidate: candidate[2].count(), default=None)
    if best is None or not best[2].count():
        raise RackwiseError(
            f"{path}: found no row of headings. A sheet needs a column 'host' and one of 'rack', 'domain', "
            "'sub-domain' and 'leaf', or two device columns such as 'from' and 'to'"
        )
    if best[2].doubts:
        raise RackwiseError(f"{path}, line {best[1].line}: {best[2].doubts[0]}")
    return best
