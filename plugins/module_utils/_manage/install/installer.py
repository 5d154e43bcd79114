"""Installs and removes a role's files and systemd units, and the program that roles share."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
import sys
from typing import Callable, ContextManager, Iterable, Iterator, Mapping, NamedTuple, Sequence

from ..._node.base.atomic import Change, apply_change, make_folder, read_text, remove_abandoned, replace_file
from ..._node.base.errors import RackwiseError
from ..._node.base.guarding import holding
from ..._node.machine.tools import LiveTools
from . import receipts, systemd
from .receipts import Receipt
from .trust import is_roots, make_roots, others_can_write, refuse_exposed

PROGRAM = "/usr/local/bin/rackwise"
LOCK = "/run/rackwise-install.lock"
_SYSTEM_PYTHON = "/usr/bin/python3"
_LONGEST_DIFF = 2**18
_RECEIPT_FOLDERS = (os.path.dirname(receipts.FOLDER), receipts.FOLDER)


class Program(NamedTuple):
    sha256: str
    content: bytes | None  # sent only once the host turns out to need it
    path: str = PROGRAM  # any other belongs to one role alone

    def is_installed(self) -> bool:
        return file_sha256(self.path) == self.sha256 and is_roots(self.path, 0o755)


class FileNeededError(Exception):
    """Names a large file that the host lacks, and the control node sends only when asked. Nothing has been changed."""


class Bundle(NamedTuple):
    files: Mapping[str, str]  # text by path, units included
    started: tuple[str, ...] = ()  # units to enable, and to restart after any change
    folders: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()  # files that the units write, noted in the receipt
    scripts: tuple[str, ...] = ()  # those of the files that are executable
    own_folders: tuple[str, ...] = ()  # like folders, but kept from being written by others than root
    borrowed: tuple[str, ...] = ()  # others' units that read the files, to restart if they run

    def mode(self, path: str) -> int:
        return 0o755 if path in self.scripts else 0o644


class Installer:
    def __init__(self, role: str, check_mode: bool) -> None:
        self.role, self.check_mode = role, check_mode
        if os.path.lexists(receipts.receipt_path(role)):  # it says what root removes
            refuse_exposed(receipts.receipt_path(role), _RECEIPT_FOLDERS)
        self.receipt = receipts.read_receipt(role)
        self.changed = False
        self.changes: list[Change] = []
        self.warnings: list[str] = []

    @contextlib.contextmanager
    def part(self, name: str) -> Iterator[Installer]:
        """A part of the role with a receipt of its own, so that the rest can change without restarting it."""
        part = Installer(f"{self.role}.{name}", self.check_mode)
        yield part
        self.changed |= part.changed
        self.changes += part.changes
        self.warnings += part.warnings

    def start_again(self) -> None:
        """Has ``install`` restart the units, even if no file changes."""
        self.receipt = self.receipt and self.receipt._replace(running=None)

    def install(
        self,
        bundle: Bundle,
        program: Program | None,
        before_start: Iterable[Change] = (),
        after_start: Iterable[Change] = (),
        confirm: Callable[[], None] = lambda: None,
    ) -> None:
        """``confirm`` follows a restart. Unless it returns, the next run restarts the units and confirms again."""
        if not (self.check_mode or systemd.is_booted()):
            raise RackwiseError(f"the {self.role} role needs systemd, and this host does not run it")
        old = self.receipt or Receipt()
        digest = hashlib.sha256(repr((program and program.sha256, sorted(bundle.files.items()))).encode()).hexdigest()
        missing = [path for folder in (*bundle.folders, *bundle.own_folders) for path in _missing_folders(folder)]
        exposed = _exposed_folders(bundle, program)
        changes = [Change(path, read_text(path), text) for path, text in bundle.files.items()]
        changes = [
            each for each in changes if each.before != each.after or not is_roots(each.path, bundle.mode(each.path))
        ]
        lacking = program if program and not program.is_installed() else None
        is_current = not (lacking or changes or missing or exposed) and old.running == digest
        if is_current and all(map(systemd.is_enabled_and_active, bundle.started)):
            return
        if lacking and not (self.check_mode or lacking.content):
            raise FileNeededError("program")
        self.changed = True
        if lacking:
            self.changes.append(Change(lacking.path, _shown(lacking.path), f"sha256 {lacking.sha256}\n"))
        files = [*bundle.files, *([program.path] if program and program.path != PROGRAM else [])]
        folders = _union(old.made_folders, missing)
        new = Receipt(files, bundle.started, folders, bundle.outputs, digest, bundle.borrowed)
        both = _joined(old, new)
        if not self.check_mode:
            for folder in exposed:
                make_roots(folder)
            # Noted first, so that an install that is cut short can be finished or removed.
            receipts.write_receipt(self.role, both)
            _prepare(missing, lacking)
        self.stop_units(unit for unit in old.started if unit not in new.started)
        for change in changes:
            self.apply([change], bundle.mode(change.path))
        self.apply([*before_start, *removals(path for path in old.files if path not in new.files)])
        if not self.check_mode:
            _restart(bundle.started, both.borrowed)
        self.apply(after_start)
        if not self.check_mode:
            confirm()
            receipts.write_receipt(self.role, new)

    def stop(self) -> None:
        """The first step of a removal. A role clears up its outputs between this and ``remove``."""
        self.stop_units(self.receipt.started if self.receipt else ())

    def remove(self) -> None:
        if self.receipt is None:
            return
        self.changed = True
        done = {change.path for change in self.changes}  # which are still there in check mode
        self.apply(removals(path for path in self.receipt.files if path not in done))
        is_last = not receipts.others_are_installed(self.role)
        self.apply(removals([PROGRAM] if is_last else []))
        if self.check_mode:
            return
        _restart((), self.receipt.borrowed)
        for path in (*self.receipt.files, PROGRAM):
            remove_abandoned(os.path.dirname(path))
        _remove_empty(self.receipt.made_folders)
        apply_change(Change(receipts.receipt_path(self.role), None, None))  # last, or the rest would be forgotten
        _remove_empty(_RECEIPT_FOLDERS)

    def apply(self, changes: Iterable[Change], mode: int = 0o644) -> None:
        for change in changes:
            self.changed = True
            self.changes.append(change)
            if not self.check_mode:
                apply_change(change, mode)

    def stop_units(self, units: Iterable[str]) -> None:
        for unit in () if self.check_mode else units:
            if os.path.exists(f"{systemd.UNIT_FOLDER}/{unit}"):
                systemd.systemctl("disable", unit)
            if systemd.attempt_systemctl("stop", unit).status != "ok" and systemd.is_active(unit):
                raise RackwiseError(f"{unit} does not stop")
            systemd.attempt_systemctl("reset-failed", unit)


def install_lock(check_mode: bool) -> ContextManager[object]:
    """Lets one job at a time change a host. Roles share the program, so they share the lock."""
    can_lock = os.geteuid() == 0 and systemd.is_booted()
    return holding(LOCK) if can_lock and not check_mode else contextlib.nullcontext()


def program_command() -> list[str]:
    """The system's Python outlives upgrades. Where it is too old, the one that Ansible uses will do."""
    return [_SYSTEM_PYTHON if _is_new_enough(_SYSTEM_PYTHON) else sys.executable, "-IS", PROGRAM]


@functools.lru_cache(maxsize=None)
def _is_new_enough(python: str) -> bool:
    if os.path.realpath(python) == os.path.realpath(sys.executable):
        return True
    return LiveTools(60).run([python, "-ISc", "import sys; sys.exit(sys.version_info < (3, 8))"]).status == "ok"


def removals(paths: Iterable[str]) -> list[Change]:
    return [Change(path, _shown(path), None) for path in paths if os.path.exists(path)]


def file_sha256(path: str) -> str | None:
    try:
        with open(path, "rb") as file:
            return hashlib.sha256(file.read()).hexdigest()
    except OSError:
        return None


def _shown(path: str) -> str | None:
    """A file as a diff shows it."""
    is_bulky = os.path.isfile(path) and (path == PROGRAM or os.path.getsize(path) > _LONGEST_DIFF)
    return f"sha256 {file_sha256(path)}\n" if is_bulky else read_text(path)


def _joined(old: Receipt, new: Receipt) -> Receipt:
    return Receipt(
        _union(old.files, new.files),
        _union(old.started, new.started),
        new.made_folders,
        _union(old.outputs, new.outputs),
        borrowed=_union(old.borrowed, new.borrowed),
    )


def _exposed_folders(bundle: Bundle, program: Program | None) -> list[str]:
    """Those of our own that others can write to. Any other on the way to our files is refused."""
    own = (*_RECEIPT_FOLDERS, *bundle.own_folders)
    files = [*bundle.files, *([program.path] if program else [])]
    for folder in _union(map(os.path.dirname, files), own):
        refuse_exposed(folder, own)
    return list(filter(others_can_write, own))


def _remove_empty(folders: Sequence[str]) -> None:
    for folder in reversed(folders):
        with contextlib.suppress(OSError):  # it holds someone else's files
            os.rmdir(folder)


def _prepare(missing: Iterable[str], program: Program | None) -> None:
    for folder in missing:
        make_folder(folder)
    if program and program.content:
        make_folder(os.path.dirname(program.path))
        replace_file(program.path, program.content, 0o755)


def _restart(own: Iterable[str], borrowed: Iterable[str]) -> None:
    systemd.systemctl("daemon-reload")
    for unit in borrowed:
        systemd.attempt_systemctl("try-restart", unit)  # its owner may have removed it
    for unit in own:
        systemd.systemctl("enable", unit)
        systemd.systemctl("restart", unit)


def _union(first: Iterable[str], second: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*first, *second]))


def _missing_folders(folder: str) -> list[str]:
    return [] if os.path.isdir(folder) else [*_missing_folders(os.path.dirname(folder)), folder]
