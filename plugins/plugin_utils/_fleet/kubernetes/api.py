"""Requests to the API server, over connections that are kept open, with retries."""

from __future__ import annotations

import json
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar
from urllib.parse import urlencode

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.base.version import VERSION
from ..inputs.libraries import require
from .access import CONNECTIONS, PURPOSE, Access, load_access

Document = dict[str, Any]
Item = TypeVar("Item")

MANAGER = "rackwise"
ATTEMPTS = 6
LONGEST_WAIT = 30
PAGE = 500

_TRANSIENT = (429, 500, 502, 503, 504)
_JSON = "application/json"
# A Node's status is most of its size, and of no use here.
_METADATA = f"{_JSON};as=PartialObjectMetadata{{}};g=meta.k8s.io;v=v1,{_JSON}"


class ApiError(RackwiseError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status  # 0 if there was no answer


class Api:
    def __init__(self, connect: Callable[[], Access], timeout: int, wait: Callable[[float], None] = time.sleep) -> None:
        self._connect, self._timeout, self._wait = connect, timeout, wait
        self._access = connect()
        self._errors = require("urllib3.exceptions", PURPOSE)
        self._renewal = threading.Lock()
        self._given_up = 0  # requests in a row

    def get(self, path: str) -> Document | None:
        try:
            return self._request("GET", path, {})
        except ApiError as error:
            if error.status != 404:
                raise
            return None

    def items(self, path: str, selector: str = "", *, metadata_only: bool = False) -> Iterator[Document]:
        query = {"limit": str(PAGE), "labelSelector": selector}
        while True:
            page = self._request("GET", path, query, accept=_METADATA.format("List") if metadata_only else _JSON)
            yield from page.get("items") or ()
            query["continue"] = page.get("metadata", {}).get("continue", "")
            if not query["continue"]:
                return

    def apply(self, path: str, body: Document, *, force: bool = False) -> None:
        query = {"fieldManager": MANAGER, "fieldValidation": "Strict", "force": str(force).lower()}
        self._request("PATCH", path, query, body, "application/apply-patch+yaml")

    def merge(self, path: str, body: Document) -> None:
        self._request("PATCH", path, {"fieldManager": MANAGER}, body, "application/merge-patch+json")

    def delete(self, path: str) -> None:
        try:
            self._request("DELETE", path, {"propagationPolicy": "Background"}, accept=_JSON)
        except ApiError as error:
            if error.status != 404:
                raise

    def _request(
        self,
        method: str,
        path: str,
        query: Mapping[str, str],
        body: Document | None = None,
        content_type: str = _JSON,
        accept: str | None = None,
    ) -> Document:
        headers = {
            "Accept": accept or (_METADATA.format("") if body else _JSON),
            "Content-Type": content_type,
            "User-Agent": f"{MANAGER}/{VERSION}",
        }
        target, data = f"{path}?{urlencode(query)}", json.dumps(body).encode() if body else None
        # Once the server is plainly down, waiting anew for each of 10,000 nodes would take hours.
        attempts = ATTEMPTS if self._given_up < CONNECTIONS else int(self._given_up < 4 * CONNECTIONS)
        failure, renewed = ApiError(0, "not tried, since the server keeps failing"), False
        for attempt in range(attempts):
            access, pause = self._access, ""
            try:
                reply = access.pool.urlopen(
                    method,
                    access.server + target,
                    body=data,
                    headers=headers | access.headers,
                    timeout=self._timeout,
                    redirect=False,
                )
            except self._errors.SSLError as error:
                failure = ApiError(0, f"no TLS connection to {access.server}: {error}")
                if "CERTIFICATE" in str(error):
                    raise failure from None
            except self._errors.HTTPError as error:
                failure = ApiError(0, f"no answer from {access.server}: {error.__cause__ or type(error).__name__}")
            else:
                if reply.status == 401:
                    failure = _refusal(reply, access)
                    if renewed or (problem := self._renew(access)):
                        failure = failure if renewed else ApiError(401, str(problem))
                        break  # counts as given up, or a credential plugin would run for every node
                    renewed = True
                    continue
                if reply.status not in _TRANSIENT:
                    self._given_up = 0
                    return _answer(reply, access)
                failure, pause = _refusal(reply, access), reply.headers.get("Retry-After", "")
            if attempt + 1 < attempts:
                self._wait(min(int(pause), LONGEST_WAIT) if pause.isdecimal() else 0.1 * 2**attempt)
        self._given_up += 1
        raise failure

    def _renew(self, expired: Access) -> str | None:
        """A credential plugin's token may run out in the middle of a run. Gives what went wrong."""
        with self._renewal:
            try:
                if self._access is expired:
                    self._access = self._connect()
            except RackwiseError as error:
                return str(error)
        return None


def connect(kubeconfig: str | None, context: str | None, timeout: int) -> Api:
    return Api(lambda: load_access(kubeconfig, context, timeout), timeout)


def in_parallel(work: Callable[[Item], None], items: Iterable[Item]) -> None:
    with ThreadPoolExecutor(CONNECTIONS) as threads:
        list(threads.map(work, items))


def _document(data: bytes) -> Document | None:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError):
        return None
    return document if isinstance(document, dict) else None


def _answer(reply: Any, access: Access) -> Document:
    if reply.status >= 300:
        raise _refusal(reply, access)
    document = _document(reply.data)
    if document is None:
        raise ApiError(reply.status, f"{access.server} does not answer as a Kubernetes API server")
    return document


def _refusal(reply: Any, access: Access) -> ApiError:
    message = " ".join(str((_document(reply.data) or {}).get("message") or reply.reason).split())[:500]
    if reply.status in (401, 403) and access.is_anonymous:
        message += "; the kubeconfig gave no credentials, so its exec plugin may have failed"
    return ApiError(reply.status, f"{message} (HTTP {reply.status})")
