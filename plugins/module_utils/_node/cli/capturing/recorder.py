"""Copies what the probes read into a root that gives the same answers anywhere."""

from __future__ import annotations

import os
import posixpath
import shutil
from typing import Callable, Iterator

from ...base.atomic import make_folder, scratch_folder, usual_umask
from ...base.errors import RackwiseError, trying_to
from ...machine.host import MAX_FILE_BYTES, SITE_CHECK, Host
from ...machine.recorded_tools import COMMANDS_FOLDER, MANIFEST_NAME, manifest_text
from ...machine.tools import ToolResult
from ...probes.health.kernel import JOURNAL_QUERY
from .masking import Masker, recognised_lines

ARCHIVE_SUFFIX = ".tar.gz"


class RecordingHost(Host):
    def __init__(self, root: str, timeout: float) -> None:
        super().__init__(root, timeout)
        self._files: dict[str, bytes] = {}
        self._links: dict[str, str] = {}
        self._folders: set[str] = set()

    def save(self, destination: str) -> None:
        """Write a new folder or archive. It appears only once it is whole."""
        destination = os.path.abspath(destination)
        is_archive = destination.endswith(ARCHIVE_SUFFIX)
        with trying_to(f"write {destination}"):
            if os.path.lexists(destination) and (not os.path.isdir(destination) or os.listdir(destination)):
                raise RackwiseError(f"{destination} already exists")
            make_folder(os.path.dirname(destination))
            with usual_umask(), scratch_folder(os.path.dirname(destination)) as scratch:
                name = os.path.basename(destination)[: -len(ARCHIVE_SUFFIX)] if is_archive else "root"
                made = os.path.join(scratch, name)
                self._write(made)
                os.rename(shutil.make_archive(made, "gztar", scratch, name) if is_archive else made, destination)

    def mentions(self, path: str, marker: bytes) -> bool:
        """Keep only the marker: the rest of a binary file may hold serials that can't be masked."""
        found = super().mentions(path, marker)
        if self.resolve(path) in self._files:
            self._files[self.resolve(path)] = marker if found else b""
        return found

    def exists(self, path: str) -> bool:
        found = super().exists(path)
        if found:
            self._folders.add(self.resolve(path))
        return found

    def run_site_check(self, check: str, run: Callable[[], ToolResult]) -> ToolResult:
        """Keep only the line that is the message."""
        result = super().run_site_check(check, run)
        if result.status != "garbled":  # it was not run
            self._answers[SITE_CHECK, check] = result._replace(stdout=result.first_line(), stderr="")
        return result

    def _read(self, resolved: str, most: int = MAX_FILE_BYTES) -> bytes:
        try:
            self._files[resolved] = super()._read(resolved, most)
        except OSError as error:
            if not isinstance(error, (FileNotFoundError, NotADirectoryError)):
                self._folders.add(resolved)  # a folder can't be read as a file either, even by root
            raise
        return self._files[resolved]

    def _read_log(self, resolved: str, most: int) -> Iterator[str]:
        """Probes see the whole log, and the capture only the lines that they recognise."""
        if resolved not in self._files:
            self._files[resolved] = recognised_lines(super()._read_log(resolved, most)).encode()
        return super()._read_log(resolved, most)

    def _list(self, resolved: str) -> list[str]:
        names = super()._list(resolved)
        self._folders.update([resolved, *(f"{resolved}/{name}" for name in names)])
        return names

    def _read_link(self, path: str) -> str | None:
        target = super()._read_link(path)
        if target is not None:
            # A relative link that stays inside the capture is safe for whoever unpacks it.
            inside = target[len(self.root) - 1 :] if target.startswith(self.root) else target
            folder = "/" + posixpath.dirname(path)
            absolute = posixpath.normpath(posixpath.join(folder, inside))
            self._links[path] = posixpath.join(
                posixpath.relpath(posixpath.dirname(absolute), folder), posixpath.basename(absolute)
            )
        return target

    def _write(self, root: str) -> None:
        masker = Masker()
        files = {path: masker.file(path, content) for path, content in self._files.items()}
        answers = {argv: masker.answer(result) for argv, result in self._answers.items()}
        if JOURNAL_QUERY in answers:
            journal = answers[JOURNAL_QUERY]
            answers[JOURNAL_QUERY] = journal._replace(stdout=recognised_lines(journal.stdout.split("\n")))
        files[f"{COMMANDS_FOLDER}/{MANIFEST_NAME}"] = manifest_text(answers).encode()
        leaves = files.keys() | self._links.keys()
        for folder in (self._folders - leaves) | set(map(posixpath.dirname, leaves)):
            os.makedirs(os.path.join(root, folder), exist_ok=True)
        for path, content in files.items():
            with open(os.path.join(root, path), "wb") as file:
                file.write(content)
        for path, target in self._links.items():
            if not os.path.lexists(os.path.join(root, path)):
                os.symlink(target, os.path.join(root, path))
