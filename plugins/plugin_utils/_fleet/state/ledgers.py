"""The keys under which a stored file has the hosts that its last run lacked. They are left out while there are none."""

from __future__ import annotations

from collections.abc import Mapping

from ....module_utils._node.base.values import as_list, as_mapping
from ..inputs.decode import decode
from ..model.ledger import Displaced, Entries, Ledger


def read_ledger(current: Entries, data: Mapping[str, object]) -> Ledger:
    layers = (as_mapping(each, "displaced") for each in as_list(data.get("displaced", ()), "displaced"))
    displaced = tuple(
        Displaced(
            frozenset(decode(tuple[str, ...], each.get("lacked"), "displaced.lacked")),
            as_mapping(each.get("entries"), "displaced.entries"),
        )
        for each in layers
    )
    return Ledger(current, as_mapping(data.get("absent", {}), "absent"), displaced)


def plain_ledger(ledger: Ledger) -> dict[str, object]:
    displaced = [{"lacked": sorted(lacked), "entries": entries} for lacked, entries in ledger.displaced]
    return {key: value for key, value in (("absent", ledger.absent), ("displaced", displaced)) if value}
