"""Chooses the cluster. kubernetes.core's ``K8S_AUTH_*`` variables can, and AWX's Kubernetes credential sets them."""

from __future__ import annotations

import os
from collections.abc import Mapping

from ....module_utils._node.base.errors import RackwiseError
from ..inputs.declaring import PREFIX
from .kubeconfig import CREDENTIALS, Fields, KubeContext, existing_files, read_context

AUTH = "K8S_AUTH_"

# By a kubeconfig's key. Of two spellings, kubernetes.core prefers the first.
_CLUSTER = {"server": ("HOST",), "certificate-authority": ("CA_CERT", "SSL_CA_CERT"), "proxy-url": ("PROXY",)}
_CREDENTIALS = {
    "token": ("API_KEY",),
    "username": ("USERNAME",),
    "password": ("PASSWORD",),
    "client-certificate": ("CLIENT_CERT", "CERT_FILE"),
    "client-key": ("CLIENT_KEY", "KEY_FILE"),
}
_FILES = ("certificate-authority", "client-certificate", "client-key")
_VERIFY = ("VALIDATE_CERTS", "VERIFY_SSL")
_PROXY_HEADERS = {key: (f"PROXY_HEADERS_{key.upper()}",) for key in ("proxy_basic_auth", "basic_auth", "user_agent")}
_YES, _NO = ("true", "yes", "on", "1", "y", "t"), ("false", "no", "off", "0", "n", "f")


def names_a_server(environment: Mapping[str, str]) -> bool:
    return bool(environment.get(f"{AUTH}HOST", "").strip())


class ClusterChoice:
    """``kubeconfig`` and ``context`` are our own variables. With either, the environment's credentials go nowhere."""

    def __init__(self, kubeconfig: str | None, context: str | None, environment: Mapping[str, str]) -> None:
        given = {name[len(AUTH) :]: each.strip() for name, each in environment.items() if name.startswith(AUTH)}
        self._given = {} if kubeconfig or context else {name: each for name, each in given.items() if each}
        self._context = context or self._given.get("CONTEXT")
        credentials = self._fields(_CREDENTIALS)
        is_tied = bool(self._given.keys() & {"KUBECONFIG", "CONTEXT"})
        if credentials and not ("HOST" in self._given or is_tied):
            name = next(name for key in credentials for name in _CREDENTIALS[key] if name in self._given)
            raise RackwiseError(
                f"{AUTH}{name} is set without {AUTH}HOST, and is not sent to whichever cluster is current: "
                f"set {AUTH}HOST, or {PREFIX}kubernetes_kubeconfig"
            )
        self.paths: str | None = None
        if "HOST" not in self._given or (is_tied and not credentials):
            self.paths = kubeconfig or given.get("KUBECONFIG") or environment.get("KUBECONFIG") or "~/.kube/config"
        if self.paths and not existing_files(self.paths):
            is_theirs = given.get("KUBECONFIG") and not kubeconfig
            name = f"{AUTH}KUBECONFIG" if is_theirs else f"{PREFIX}kubernetes_kubeconfig"
            raise RackwiseError(
                f"{name}: the control node has no file {_shown(self.paths)}"
                + (f". {AUTH}HOST is not used, since {_winner(kubeconfig)} is set" if self._is_beaten(given) else "")
            )

    @property
    def source(self) -> str:
        """What a message blames."""
        others = f"the {AUTH}* variables" if self._given.keys() - {"KUBECONFIG", "CONTEXT"} else None
        return " with ".join(filter(None, [self.paths and os.path.expanduser(self.paths), others]))

    def read(self) -> KubeContext:
        found = read_context(self.paths, self._context) if self.paths else KubeContext()
        self._override_cluster(found.cluster)
        if credentials := self._fields(_CREDENTIALS):
            found.user = {key: each for key, each in found.user.items() if key not in CREDENTIALS} | credentials
        if self._given.keys() & {"IMPERSONATE_USER", "IMPERSONATE_GROUPS"}:
            found.user = {key: each for key, each in found.user.items() if key in CREDENTIALS}
            groups = [group for group in self._given.get("IMPERSONATE_GROUPS", "").split(",") if group]
            found.user |= self._fields({"as": ("IMPERSONATE_USER",)}) | ({"as-groups": groups} if groups else {})
        found.proxy_headers, found.no_proxy = self._fields(_PROXY_HEADERS), self._given.get("NO_PROXY")
        return found

    def _is_beaten(self, given: Mapping[str, str]) -> bool:
        return bool(given.get("HOST")) and "HOST" not in self._given

    def _override_cluster(self, cluster: Fields) -> None:
        given = self._fields(_CLUSTER)
        if "://" not in given.get("server", "://"):
            given["server"] = f"https://{given['server']}"
        if authority := given.get("certificate-authority"):
            cluster.pop("certificate-authority-data", None)
            if os.path.isfile(authority) and not os.path.getsize(authority):  # AWX writes one for a blank field
                del given["certificate-authority"]
        cluster |= given
        if name := next((name for name in _VERIFY if name in self._given), None):
            if (word := self._given[name].lower()) not in (*_YES, *_NO):
                raise RackwiseError(f"{AUTH}{name} must be true or false")
            cluster["insecure-skip-tls-verify"] = word in _NO

    def _fields(self, names: Mapping[str, tuple[str, ...]]) -> Fields:
        values = {key: next(filter(None, map(self._given.get, each)), None) for key, each in names.items()}
        return {
            key: os.path.abspath(os.path.expanduser(value)) if key in _FILES else value
            for key, value in values.items()
            if value
        }


def _winner(kubeconfig: str | None) -> str:
    return f"{PREFIX}kubernetes_{'kubeconfig' if kubeconfig else 'context'}"


def _shown(paths: str) -> str:
    """Some put a kubeconfig's content where its path belongs."""
    is_path = paths.isprintable() and not paths.startswith("{")
    return os.path.expanduser(paths) if is_path else "of that name, which is not shown since it may hold a credential"
