"""Where the health checks are installed, and what is to be done about Node Problem Detector."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import partial

from ..._node.base.errors import RackwiseError
from ..._node.base.settings import setting
from ..._node.base.values import as_choice, as_int, as_list, as_name, as_path, refuse

ROLE = "health_checks"
CONFIG_FOLDER = "/etc/rackwise"
PROGRAM_FOLDER = "/usr/local/libexec/rackwise"
SCRIPT_FOLDER = f"{PROGRAM_FOLDER}/checks"
NPD_MODES = ("files", "existing", "install")


def as_absolute_path(value: object, where: str) -> str:
    path = as_path(value, where)
    if not path.startswith("/") or path.endswith("/"):
        raise refuse(value, where, "an absolute path")
    return path


def script_path(name: str) -> str:
    """Where a node has the script of a site's check."""
    if not re.fullmatch(r"\w[\w.+-]*", name, re.ASCII):
        raise RackwiseError(f"the file name of a script may have only letters, digits and '_.+-', unlike {name!r}")
    return f"{SCRIPT_FOLDER}/{name}"


def _as_unit(value: object, where: str) -> str:
    name = as_name(value, where)
    if not re.fullmatch(r"\w[\w@:.-]*", name, re.ASCII):
        raise refuse(value, where, "the name of a systemd service")
    return name if name.endswith(".service") else f"{name}.service"


def _as_checksum(value: object, where: str) -> str:
    checksum = as_name(value, where).lower()
    if not re.fullmatch(r"sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}", checksum):
        raise refuse(value, where, "sha256: or sha512: and the digest in hexadecimal")
    return checksum


def _as_server(value: object, where: str) -> str:
    if not (isinstance(value, str) and re.fullmatch(r"https?://[^\s?#@]+", value.strip())):
        raise _refuse_unseen(where, "an http or https address, without a user or a query")
    return as_name(value, where)


def _as_archive(value: object, where: str) -> str:
    try:
        return as_path(value, where)
    except RackwiseError:
        raise _refuse_unseen(where, "an address or a path, on one line") from None


def as_kubeconfig(value: object, where: str) -> str:
    """Other collections also take the file's content here."""
    if not (isinstance(value, str) and value.isprintable()) or value.lstrip().startswith("{"):
        raise _refuse_unseen(where, "the path of a kubeconfig, not its content")
    return as_path(value, where)


def _as_nodes_kubeconfig(value: object, where: str) -> str:
    return as_absolute_path(as_kubeconfig(value, where), where)


def _refuse_unseen(where: str, expected: str) -> RackwiseError:
    return RackwiseError(f"{where}: expected {expected}; the value is not shown, since it may hold a credential")


def _as_words(value: object, where: str) -> tuple[str, ...]:
    return tuple(as_name(word, where) for word in as_list(value, where))


def is_url(archive: str) -> bool:
    return archive.startswith(("http://", "https://"))


@dataclass(frozen=True)
class NpdSettings:
    mode: str = setting("files", partial(as_choice, choices=NPD_MODES))
    unit: str = setting("node-problem-detector.service", _as_unit)  # the existing one
    archive: str | None = setting(None, _as_archive)
    checksum: str | None = setting(None, _as_checksum)
    api_server: str | None = setting(None, _as_server)
    kubeconfig: str | None = setting(None, _as_nodes_kubeconfig)
    prometheus_address: str = setting("127.0.0.1", as_name)
    prometheus_port: int = setting(20257, partial(as_int, most=65535))
    arguments: tuple[str, ...] = setting((), _as_words)
