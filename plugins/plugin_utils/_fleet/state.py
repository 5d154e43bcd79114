"""The state folder: one record per host, and what was last made of them."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar
from urllib.parse import quote

from ...module_utils._node.errors import RackwiseError
from ...module_utils._node.outputs.atomic import Change, apply_change, make_folder, read_text
from ...module_utils._node.values import as_name, as_path, as_remote_path
from .variables import Variables

Value = TypeVar("Value")

FORMAT = 1
DEFAULT_FOLDER = "~/.local/state/rackwise"
_LONGEST_NAME = 200


class DamagedFileError(RackwiseError):
    """A stored file that can't be read. Unlike one of a newer format, it is safe to rebuild."""


def escape(name: str) -> str:
    """One folder name for any host name, which can't be steered elsewhere."""
    escaped = quote(name, safe="", errors="surrogatepass")
    if escaped.startswith("."):
        escaped = "%2E" + escaped[1:]
    if len(escaped) > _LONGEST_NAME:
        escaped = f"{escaped[:100]}+{hashlib.sha256(escaped.encode()).hexdigest()}"
    return escaped


def host_file(host: str, name: str) -> str:
    return f"hosts/{escape(host)}/{name}"


def state_folder(variables: Variables) -> str:
    return os.path.abspath(os.path.expanduser(variables.get("state_dir", as_path, DEFAULT_FOLDER)))


class Home(NamedTuple):
    """Where the state folder lives."""

    host: str | None  # None for the controller
    folder: str

    def __str__(self) -> str:
        return f"{self.host}:{self.folder}" if self.host else self.folder


def read_home(variables: Variables) -> Home:
    if variables.raw("state_host") in (None, ""):
        return Home(None, state_folder(variables))
    return Home(variables.get("state_host", as_name, None), variables.get("state_dir", as_remote_path, DEFAULT_FOLDER))


class State:
    """Names are relative to the folder. In check mode, changes are listed and not made."""

    def __init__(self, folder: str, check_mode: bool = False, shown_as: str | None = None) -> None:
        self.folder = folder
        self._shown_as = shown_as or folder
        self.check_mode = check_mode
        self.changes: list[Change] = []
        self.warnings: list[str] = []

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def shown(self, text: str) -> str:
        """For people, who know the state host's folder and not a run's copy of it."""
        return text.replace(self.folder, self._shown_as)

    def read(self, name: str) -> dict[str, Any] | None:
        text, path = read_text(self.path(name)), self.shown(self.path(name))
        if text is None:
            return None
        try:
            data = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise DamagedFileError(f"{path} is damaged: {error}") from None
        if not isinstance(data, dict) or not isinstance(data.get("format"), int):
            raise DamagedFileError(f"{path} is damaged: it has no format number")
        if data["format"] > FORMAT:
            raise RackwiseError(
                f"{path} has format {data['format']}, and this release reads up to {FORMAT}: upgrade rackwise.fleet"
            )
        return data

    def load(self, name: str, read: Callable[[dict[str, Any]], Value]) -> Value | None:
        """A file that ``read`` refuses is damaged too."""
        data = self.read(name)
        try:
            return None if data is None else read(data)
        except RackwiseError as error:
            raise DamagedFileError(f"{self.shown(self.path(name))} is damaged: {error}") from None

    def load_or_set_aside(self, name: str, read: Callable[[dict[str, Any]], Value]) -> Value | None:
        """For a file that is about to be written anew."""
        try:
            return self.load(name, read)
        except DamagedFileError as error:
            self.warnings.append(f"{error}; a copy is kept as {os.path.basename(name)}.damaged")
            self.write_text(f"{name}.damaged", read_text(self.path(name)) or "", counts=False)
            return None

    def read_or_set_aside(self, name: str) -> dict[str, Any] | None:
        return self.load_or_set_aside(name, dict)

    def write(self, name: str, data: Mapping[str, object], *, counts: bool = True) -> None:
        self.write_text(name, json.dumps({"format": FORMAT, **data}, indent=1) + "\n", counts=counts)

    def write_text(self, name: str, text: str | None, *, counts: bool = True) -> None:
        """Write a file, or with None remove it. A write that does not count is not reported as a change."""
        change = Change(self.path(name), read_text(self.path(name)), text)
        if change.before == change.after:
            return
        if counts:
            self.changes.append(change._replace(path=self.shown(change.path)))
        if not self.check_mode:
            make_folder(self.folder, 0o700)  # records hold serials that only root may read on the nodes
            make_folder(os.path.dirname(change.path))
            apply_change(change)
