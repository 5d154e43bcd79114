"""Layouts as plain JSON data. This form is stored, so later releases must go on reading it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import TypeVar

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.base.values import as_choice, as_int, as_list, as_mapping, as_name, as_text, refuse
from ..inputs.block_sizes import read_sizes
from ..inputs.decode import decode
from .layout import NO_SUB_DOMAIN, Block, BlockLayout, FlatLayout, JobSizes, Layout, Move, Switch, TreeLayout

FORMAT = 1

Fields = Mapping[str, object]
Item = TypeVar("Item")


def plain_layout(layout: Layout) -> dict[str, object]:
    if isinstance(layout, FlatLayout):
        return {"format": FORMAT, "kind": "flat"}
    notes = {"left_out": list(layout.left_out), "warnings": list(layout.warnings)}
    if isinstance(layout, TreeLayout):
        switches = list(map(_plain_switch, layout.switches))
        adopted = {"adopted": dict(layout.adopted)} if layout.adopted else {}
        return {"format": FORMAT, "kind": "tree", "switches": switches, **notes, **adopted}
    return {
        "format": FORMAT,
        "kind": "block",
        "sizes": list(layout.sizes),
        "blocks": list(map(_plain_block, layout.blocks)),
        "planned_sizes": list(layout.planned_sizes),
        "slot_width": layout.slot_width,
        "naming": layout.naming,
        "moves": [{**move._asdict(), "hosts": list(move.hosts)} for move in layout.moves],
        "refused_job_sizes": list(map(list, layout.refused_job_sizes)),
        "given_up": list(layout.given_up),
        **notes,
    }


def _plain_block(block: Block) -> dict[str, object]:
    plain: dict[str, object] = {"name": block.name, "hosts": list(block.hosts)}
    if block.domain is not None:
        plain["domain"] = block.domain
        if block.units != (NO_SUB_DOMAIN,):
            plain["sub_domains"] = list(block.units)
    return plain


def _plain_switch(switch: Switch) -> dict[str, object]:
    plain: dict[str, object] = {"name": switch.name, "hosts": list(switch.hosts), "children": list(switch.children)}
    return {**plain, "note": switch.note} if switch.note else plain


def read_layout(data: object, where: str) -> Layout:
    """Check the shape of a layout's plain form. Whether Slurm would take it is checked when it is written."""
    fields = as_mapping(data, where)
    if "format" not in fields:
        raise refuse(data, where, "a layout, as slurm_blocks and slurm_tree give")
    version = as_int(fields["format"], f"{where}.format", least=1)
    if version > FORMAT:
        raise RackwiseError(f"{where}: format {version} needs a newer rackwise.fleet; this one reads format {FORMAT}")
    kind = as_choice(fields.get("kind"), f"{where}.kind", ("block", "tree", "flat"))
    if kind == "flat":
        return FlatLayout()
    left_out, warnings = _texts(fields, "left_out", where), _texts(fields, "warnings", where)
    if kind == "tree":
        adopted = decode(dict[str, str], fields.get("adopted", {}), f"{where}.adopted")
        return TreeLayout(_each(fields, "switches", where, _read_switch), left_out, warnings, adopted)
    return BlockLayout(
        blocks=_each(fields, "blocks", where, _read_block),
        sizes=read_sizes(fields.get("sizes", ()), f"{where}.sizes"),
        planned_sizes=read_sizes(fields.get("planned_sizes", ()), f"{where}.planned_sizes"),
        slot_width=as_int(fields.get("slot_width", 0), f"{where}.slot_width"),
        naming=as_text(fields.get("naming", ""), f"{where}.naming"),
        moves=_each(fields, "moves", where, partial(decode, Move)),
        refused_job_sizes=_each(fields, "refused_job_sizes", where, _read_job_sizes),
        given_up=_texts(fields, "given_up", where),
        left_out=left_out,
        warnings=warnings,
    )


def read_block_layout(data: object, where: str) -> BlockLayout:
    layout = read_layout(data, where)
    if not isinstance(layout, BlockLayout):
        raise RackwiseError(f"{where}: expected a layout of blocks, got a tree or a flat one")
    return layout


def _each(fields: Fields, key: str, where: str, read: Callable[[object, str], Item]) -> tuple[Item, ...]:
    items = as_list(fields.get(key, ()), f"{where}.{key}")
    return tuple(read(item, f"{where}.{key}[{index}]") for index, item in enumerate(items))


def _texts(fields: Fields, key: str, where: str) -> tuple[str, ...]:
    return decode(tuple[str, ...], fields.get(key, ()), f"{where}.{key}")


def _read_block(data: object, where: str) -> Block:
    fields = as_mapping(data, where)
    name, hosts = as_name(fields.get("name"), f"{where}.name"), _texts(fields, "hosts", where)
    if fields.get("domain") is None:
        return Block(name, hosts)
    units = _texts(fields, "sub_domains", where) or (NO_SUB_DOMAIN,)
    return Block(name, hosts, as_name(fields["domain"], f"{where}.domain"), units)


def _read_switch(data: object, where: str) -> Switch:
    fields = as_mapping(data, where)
    return decode(Switch, {**fields, "name": as_name(fields.get("name"), f"{where}.name")}, where)


def _read_job_sizes(data: object, where: str) -> JobSizes:
    ends = as_list(data, where)
    if len(ends) != 2:
        raise refuse(data, where, "a first and a last job size")
    return JobSizes(*(as_int(end, where, least=1) for end in ends))
