"""Places from saved replies of OCI's ListComputeHosts and GetComputeHost."""

from __future__ import annotations

from .....module_utils._node.base.errors import RackwiseError
from ...inputs.files import json_records, read_input
from ...model.placeholders import is_placeholder
from ...model.placement import Placement
from ...model.source_answer import SourceAnswer
from .claims import PlaceClaim, join_claims
from .formats.replies import Reply
from .survey import Survey

_TIERS = ("localBlockId", "networkBlockId", "hpcIslandId")


def find(paths: tuple[str, ...], survey: Survey) -> SourceAnswer:
    claims = [claim for path in paths for claim in _parse_compute_hosts(read_input(path), path)]
    # Display names are not unique. One must not claim a host that its instance id has already found.
    known = {host for claim in claims if len(claim.names) > 1 and (host := survey.index.by_name(claim.names[0]))}

    def surest(claim: PlaceClaim) -> PlaceClaim:
        is_taken = survey.index.by_name(claim.names[-1]) in known
        return claim._replace(names=claim.names[:1]) if is_taken else claim

    return join_claims(map(surest, claims), survey.index, "oci")


def _parse_compute_hosts(text: str, path: str) -> list[PlaceClaim]:
    replies = (Reply(data, f"{path}, record {number}") for number, data in enumerate(json_records(text, path), 1))
    hosts = [host for reply in replies for host in _unwrapped(reply)]
    if not hosts:
        raise RackwiseError(f"{path}: there is no compute host in it")
    return [claim for claim in map(_read_host, hosts) if claim.names]


def _unwrapped(reply: Reply) -> list[Reply]:
    """The CLI wraps a reply in ``data``, and the API a list in ``items``."""
    if isinstance(reply.raw("data"), list):
        return reply.parts("data")
    inner = reply.part("data") if reply.has("data") else reply
    return inner.parts("items") if inner.has("items") else [inner]


def _read_host(host: Reply) -> PlaceClaim:
    is_host = (host.optional_name("id") or "").startswith("ocid1.computebaremetalhost.")
    if not is_host and not any(map(host.has, ("instanceId", "gpuMemoryFabricId", *_TIERS))):
        raise RackwiseError(f"{host.where}: not a compute host: it has none of instanceId, {', '.join(_TIERS)}")
    domain = host.optional_name("gpuMemoryFabricId")
    rack = host.part("additionalData").part("locationDetails").optional_name("rack")
    fabric = tuple(filter(None, map(host.optional_name, _TIERS)))
    given = map(host.optional_name, ("instanceId", "displayName"))
    names = tuple(name for name in given if name and not is_placeholder(name))
    sub_domain = f"{domain}.{rack}" if domain and rack else None
    return PlaceClaim(names, Placement(fabric, domain, sub_domain, rack), host.where)
