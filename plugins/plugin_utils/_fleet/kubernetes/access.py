"""Turns a kubeconfig into a pool of connections. Nothing else knows the ``kubernetes`` package."""

from __future__ import annotations

import contextlib
import logging
import os
import re
import ssl
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

from ....module_utils._node.base.errors import RackwiseError
from ..inputs.declaring import PREFIX
from ..inputs.libraries import require

PURPOSE = "the kubernetes role"
CONNECTIONS = 8

_MEMORY = "/dev/shm"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
# A key that was given where its file's name belongs.
_KEY = re.compile(r"(-----BEGIN|LS0tLS1CRUdJTi).*", re.DOTALL)


@dataclass(frozen=True)
class Access:
    server: str
    pool: Any
    headers: dict[str, str] = field(repr=False)
    is_anonymous: bool


def load_access(kubeconfig: str | None, context: str | None, timeout: float) -> Access:
    """There is no fallback to a pod's service account or to localhost, since the user configured neither."""
    path = os.path.expanduser(kubeconfig or os.environ.get("KUBECONFIG") or "~/.kube/config")
    if not any(os.path.isfile(os.path.expanduser(part)) for part in path.split(os.pathsep)):
        raise RackwiseError(f"{PREFIX}kubernetes_kubeconfig: the control node has no file {path}")
    config = require("kubernetes.config.kube_config", PURPOSE)
    found = require("kubernetes.client", PURPOSE).Configuration()
    found.host, found.proxy, found.tls_server_name = "", None, None
    # The package passes keys to OpenSSL through files, and would leave those behind in one of Ansible's workers.
    with tempfile.TemporaryDirectory(dir=_MEMORY if os.access(_MEMORY, os.W_OK) else None) as folder:
        logging.disable(logging.ERROR)  # it logs what a credential plugin prints
        try:
            # In the releases that distributions ship, load_kube_config takes no folder.
            merged = config.KubeConfigMerger(path).config
            loader = config.KubeConfigLoader(merged, context, config_base_path=None, temp_file_path=folder)
            with _plugin_deadline(timeout):
                loader.load_and_set(found)
            return _access(found)
        except (config.ConfigException, RackwiseError, OSError) as error:
            raise RackwiseError(f"{path}: {_KEY.sub('(a key, which is not shown)', str(error))}") from None
        except Exception as error:  # its text may quote the file
            raise RackwiseError(f"{path} is not a usable kubeconfig ({type(error).__name__})") from None
        finally:
            logging.disable(logging.NOTSET)
            config._cleanup_temp_files()  # or a renewal would look for them in this folder


@contextlib.contextmanager
def _plugin_deadline(seconds: float) -> Iterator[None]:
    """The package has no setting for an exec plugin's deadline. It swallows any error, so ours comes afterwards."""
    provider: Any = require("kubernetes.config.exec_provider", PURPOSE)
    late = []

    class Plugin(subprocess.Popen[str]):
        def communicate(self, input: str | None = None, timeout: float | None = None) -> tuple[str, str]:
            try:
                return super().communicate(input, seconds)
            except subprocess.TimeoutExpired:
                with self:  # closes the pipes, which the plugin's own children may hold for ever
                    self.kill()
                late.append(self)
                raise

    provider.subprocess = SimpleNamespace(**{**vars(subprocess), "Popen": Plugin})
    try:
        yield
    finally:
        provider.subprocess = subprocess
    if late:
        raise RackwiseError(f"its exec plugin gave no answer within {seconds:g} s ({PREFIX}kubernetes_timeout)")


def _access(found: Any) -> Access:
    address = urlsplit(found.host)
    if address.scheme not in ("http", "https") or not address.hostname or "@" in found.host or address.query:
        raise RackwiseError("the cluster's server must be an http or https address, without a user name or a query")
    token = (found.api_key.get("BearerToken") or found.api_key.get("authorization") or "").strip()
    if not (token.isascii() and token.isprintable()):
        raise RackwiseError("the token has characters that a header can't carry")
    options: dict[str, object] = {"maxsize": CONNECTIONS}
    if address.scheme == "https":
        options |= {"ssl_context": _tls(found), "cert_reqs": "CERT_REQUIRED" if found.verify_ssl else "CERT_NONE"}
        if found.tls_server_name:
            options["server_hostname"] = found.tls_server_name
    proxy = found.proxy or (None if address.hostname in _LOOPBACK else _environment_proxy(found.host))
    headers = {"Authorization": token} if token else {}
    return Access(found.host, _pool(proxy, options), headers, not (token or found.cert_file))


def _tls(found: Any) -> ssl.SSLContext:
    """The package's own pool reads the keys' files at each new connection, so they would have to stay on disk."""
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.check_hostname = False  # urllib3 then checks the name; before release 2 it gives OpenSSL no IP address
    if found.ssl_ca_cert and found.verify_ssl:
        tls.load_verify_locations(found.ssl_ca_cert)
    else:
        tls.load_default_certs()
    if found.cert_file:
        tls.load_cert_chain(found.cert_file, found.key_file, password="")  # or OpenSSL would prompt for one
    return tls


def _environment_proxy(server: str) -> str | None:
    utils = require("requests.utils", PURPOSE)
    proxy: str | None = utils.select_proxy(server, utils.get_environ_proxies(server))
    return proxy


def _pool(proxy: str | None, options: dict[str, object]) -> Any:
    """The package drops a proxy's password, and which proxy it takes differs between its releases."""
    urllib3 = require("urllib3", PURPOSE)
    if not proxy:
        return urllib3.PoolManager(**options)
    if not proxy.startswith(("http://", "https://")):
        raise RackwiseError("the proxy must be an http or https address")
    user, password = require("requests.utils", PURPOSE).get_auth_from_url(proxy)
    headers = urllib3.make_headers(proxy_basic_auth=f"{user}:{password}") if user else None
    return urllib3.ProxyManager(proxy, proxy_headers=headers, **options)
