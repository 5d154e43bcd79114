"""Finds a context's cluster and user by kubectl's rules. The ``kubernetes`` package has other rules."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml

from ....module_utils._node.base.errors import RackwiseError

Fields = dict[str, Any]

CREDENTIALS = (
    *("token", "tokenFile", "username", "password", "exec", "auth-provider"),
    *("client-certificate", "client-certificate-data", "client-key", "client-key-data"),
)
_PATHS = ("certificate-authority", "client-certificate", "client-key", "tokenFile")


@dataclass
class KubeContext:
    """``cluster`` and ``user`` have a kubeconfig's keys, with absolute paths and without empty values."""

    cluster: Fields = field(default_factory=dict, repr=False)
    user: Fields = field(default_factory=dict, repr=False)
    folder: str | None = None  # of the user's file, where an exec plugin runs
    proxy_headers: dict[str, str] = field(default_factory=dict, repr=False)  # as urllib3's make_headers takes them
    no_proxy: str | None = None


def existing_files(paths: str) -> list[str]:
    return list(filter(os.path.isfile, map(os.path.expanduser, paths.split(os.pathsep))))


def read_context(paths: str, name: str | None) -> KubeContext:
    """Of several files, the first to define a name, or to choose a current context, has its way."""
    files = {os.path.abspath(path): _document(path) for path in existing_files(paths)}
    name = name or next(filter(None, (each.get("current-context") for each in files.values())), None)
    if not name:
        raise RackwiseError("it has no current-context: set rackwise_kubernetes_context")
    context, __ = _entry(files, "context", name, required=True)
    cluster, __ = _entry(files, "cluster", context.get("cluster", ""), required=True)
    user, folder = _entry(files, "user", context.get("user", ""), required=False)
    if cluster.get("insecure-skip-tls-verify", True) is not True:
        raise RackwiseError("insecure-skip-tls-verify must be true or false, without quotes")
    if "tokenFile" in user and "token" in user:  # the file is the fresher one
        del user["token" if os.access(user["tokenFile"], os.R_OK) else "tokenFile"]
    if user.keys() & {"token", "tokenFile", "username", "client-certificate", "client-certificate-data"}:
        user.pop("exec", None)
    return KubeContext(cluster, user, folder)


def _document(path: str) -> Fields:
    with open(path, "rb") as file:
        content = file.read()
    try:
        document: Fields = json.loads(content)  # which may be indented with tabs, unlike YAML
    except ValueError:
        document = yaml.safe_load(content)
    return document or {}


def _entry(files: Mapping[str, Fields], kind: str, name: object, required: bool) -> tuple[Fields, str | None]:
    """Also gives the folder of the file that has it."""
    for path, document in files.items():
        found = [each for each in document.get(f"{kind}s") or () if str(each.get("name")) == str(name)]
        if len(found) > 1:
            raise RackwiseError(f"{len(found)} {kind}s have the name {name}")
        if found:
            folder = os.path.dirname(path)
            return dict(_given(found[0].get(kind) or {}, folder)), folder
    if required:
        raise RackwiseError(f"it has no {kind} named {name!r}")
    return {}, None


def _given(fields: Fields, folder: str) -> Iterator[tuple[str, Any]]:
    for key, value in fields.items():
        if value is not False and value not in (None, "", [], {}):
            yield key, os.path.join(folder, value) if key in _PATHS else value
