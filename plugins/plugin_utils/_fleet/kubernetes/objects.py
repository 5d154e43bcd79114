"""Objects that are wholly ours. They bear our label, and are written only when they differ."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ....module_utils._node.base.atomic import Change
from ....module_utils._node.base.errors import RackwiseError
from .api import MANAGER, Api, ApiError, Document, in_parallel
from .outcome import Outcome

MANAGED_BY = "app.kubernetes.io/managed-by"
CHECKSUM = "rackwise.fleet/checksum"

Documents = Mapping[str, Document]  # by name


class Resource(NamedTuple):
    api_version: str
    name: str
    plural: str
    provider: str = "Kubernetes"
    namespace: str | None = None

    def within(self, namespace: str) -> Resource:
        return self._replace(namespace=namespace)

    @property
    def group_path(self) -> str:
        return f"/apis/{self.api_version}" if "/" in self.api_version else f"/api/{self.api_version}"

    def path(self, name: str = "") -> str:
        scope = f"/namespaces/{self.namespace}" if self.namespace else ""
        return f"{self.group_path}{scope}/{self.plural}/{name}".rstrip("/")

    def identity(self, name: str) -> Document:
        metadata = {"name": name, **({"namespace": self.namespace} if self.namespace else {})}
        return {"apiVersion": self.api_version, "kind": self.name, "metadata": metadata}

    def document(self, name: str, body: Document, labels: Mapping[str, str] | None = None) -> Document:
        document = self.identity(name) | body
        document["metadata"] |= {
            "labels": {MANAGED_BY: MANAGER, **(labels or {})},
            "annotations": {CHECKSUM: checksum(body)},
        }
        return document

    def served(self, api: Api) -> Resource | None:
        """This kind in the version that the server prefers, of those in which it has it."""
        group = api.get(f"/apis/{self.api_version.partition('/')[0]}") or {}
        for kind in (self._replace(api_version=each["groupVersion"]) for each in group.get("versions", ())):
            if any(each["name"] == kind.plural for each in (api.get(kind.group_path) or {}).get("resources", ())):
                return kind
        return None

    def missing(self, served: Resource | None = None) -> RackwiseError:
        crd = f"{self.plural}.{self.api_version.partition('/')[0]}"
        if served:
            return RackwiseError(f"the cluster serves {crd} as {served.api_version}, and we write {self.api_version}")
        return RackwiseError(f"the cluster lacks the CRD {crd}; install {self.provider}")


CONFIG_MAP = Resource("v1", "ConfigMap", "configmaps")


def checksum(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:16]


def list_ours(api: Api, kind: Resource, *, required: bool = True, selector: str = "") -> dict[str, Document]:
    """A kind that was not asked for is listed only to clear it up, and need not exist or be allowed."""
    try:
        items = api.items(kind.path(), f"{MANAGED_BY}={MANAGER},{selector}".rstrip(","))
        return {item["metadata"]["name"]: item for item in items}
    except ApiError as error:
        if error.status in (403, 404) and not required:
            return {}
        if error.status == 404:
            raise kind.missing(kind.served(api)) from None
        raise


def synchronise(
    api: Api, kind: Resource, live: Documents, wanted: Iterable[Document], stale: Iterable[str], outcome: Outcome
) -> None:
    def write(step: tuple[str, Document | None]) -> None:
        name, document = step
        with outcome.attempting(f"{kind.name}/{name}"):
            if not outcome.check_mode:
                api.apply(kind.path(name), document) if document else api.delete(kind.path(name))
            outcome.changes.append(change_of(kind, name, live.get(name), document))

    named = {document["metadata"]["name"]: document for document in wanted}
    in_parallel(write, [(name, each) for name, each in named.items() if not _is_current(live.get(name), each)])
    in_parallel(write, [(name, None) for name in stale if name in live and name not in named])


def change_of(kind: Resource, name: str, before: Document | None, after: Document | None) -> Change:
    return Change(f"{kind.name}/{name}", _text(before), _text(after))


def _is_current(live: Document | None, wanted: Document) -> bool:
    """The checksum shows what we no longer want, and the comparison what someone else has edited."""
    return live is not None and _contains({**live, "apiVersion": wanted["apiVersion"], "kind": wanted["kind"]}, wanted)


def _contains(live: object, wanted: object) -> bool:
    """The server adds defaults, and drops what is empty."""
    if isinstance(wanted, dict):
        fields = live if isinstance(live, dict) else {}
        return all(_contains(fields.get(key), value) for key, value in wanted.items())
    if isinstance(wanted, list):
        return isinstance(live, list) and len(live) == len(wanted) and all(map(_contains, live, wanted))
    return live == wanted


def _text(document: Document | None) -> str | None:
    if document is None:
        return None
    shown = document.get("spec") or {name: checksum(data) for name, data in document.get("binaryData", {}).items()}
    return json.dumps(shown, indent=1, sort_keys=True) + "\n"
