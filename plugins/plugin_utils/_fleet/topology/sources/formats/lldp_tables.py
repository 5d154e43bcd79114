"""Reads saved LLDP tables: ``lldpctl``'s output for one device, or a collector's records for many."""

from __future__ import annotations

import os
import re
from typing import Any, NamedTuple

from ......module_utils._node.base.errors import RackwiseError
from ......module_utils._node.base.values import as_name
from ......module_utils._node.model.lldp_formats import Neighbour, from_json, from_key_value, from_plain, own_chassis
from ....inputs.files import json_records

_DECORATION = re.compile(r"^lldp(ctl)?[-_.]|([-_.](lldp(ctl)?|json0?|keyvalue|kv|txt|log|out(put)?))+$", re.IGNORECASE)


class Table(NamedTuple):
    owner: str
    neighbours: list[Neighbour]
    chassis_id: str = ""  # the owner's, where the table states it


def parse_tables(text: str, path: str) -> list[Table]:
    """A table that does not say whose it is belongs to the device that its file is named after."""
    if not text.strip():
        raise RackwiseError(f"{path} is empty")
    tables = _read_output(text, _DECORATION.sub("", os.path.basename(path)), path)
    if not tables:
        raise RackwiseError(f"{path}: there is no LLDP table in it")
    return tables


def _read_output(text: str, owner: str, where: str) -> list[Table]:
    if text.lstrip().startswith(("{", "[")):
        records = json_records(text, where)
        tables = [record for record in records if isinstance(record, dict) and "lldp" in record]
        if sum(not any(own_chassis(table)) for table in tables) > 1:
            raise RackwiseError(f"{where}: several tables do not say whose they are; save each as <device>.json")
        return [table for record in records for table in _read_record(record, owner, where)]
    try:
        return [Table(owner, from_plain(text) if "LLDP neighbors:" in text else from_key_value(text))]
    except ValueError as error:
        raise RackwiseError(f"{where}: not an LLDP table: {error}") from None


def _read_record(record: Any, owner: str, where: str) -> list[Table]:
    if isinstance(record, dict) and "hostname" in record and "data" in record:  # as SuzieQ gathers them
        owner, record = as_name(record["hostname"], f"{where}: hostname"), record["data"] or ""
        where = f"{where}, table of {owner}"
        if isinstance(record, str):
            return _read_output(record, owner, where)
    try:
        chassis_id, name = own_chassis(record)
        return [Table(as_name(name or owner, where), from_json(record), chassis_id.lower())]
    except ValueError as error:
        raise RackwiseError(f"{where}: not an LLDP table: {error}") from None
