"""Node Problem Detector's program, out of a release archive."""

from __future__ import annotations

import hashlib
import http.client
import io
import posixpath
import tarfile
import urllib.request
import zlib

from ..errors import RackwiseError
from .settings import is_url

MEMBER = "bin/node-problem-detector"
MAX_BYTES = 2**30
_TIMEOUT = 60
_VARIABLE = "rackwise_health_npd_archive"  # messages don't give the address, which may hold a token


def read_program(archive: str, checksum: str) -> bytes:
    """The archive is opened only once it is known to be the right one, and no name in it reaches the disk."""
    content = _fetch(archive)
    algorithm = checksum.partition(":")[0]
    found = f"{algorithm}:{hashlib.new(algorithm, content).hexdigest()}"
    if found != checksum:
        raise RackwiseError(f"{_VARIABLE} has the checksum {found}, and rackwise_health_npd_checksum is {checksum}")
    try:
        with tarfile.open(fileobj=io.BytesIO(content)) as members:
            for member in members:
                is_program = posixpath.normpath(member.name) == MEMBER and member.isreg()
                if is_program and 0 < member.size <= MAX_BYTES and (file := members.extractfile(member)):
                    return file.read()
    except (tarfile.TarError, OSError, EOFError, zlib.error) as error:
        raise RackwiseError(f"{_VARIABLE} is not a readable tar archive: {error}") from None
    raise RackwiseError(f"{_VARIABLE} has no file {MEMBER}")


def _fetch(archive: str) -> bytes:
    content = bytearray()
    try:
        with urllib.request.urlopen(archive, timeout=_TIMEOUT) if is_url(archive) else open(archive, "rb") as file:
            while chunk := file.read(2**20):
                content += chunk
                if len(content) > MAX_BYTES:
                    raise RackwiseError(f"{_VARIABLE} is larger than {MAX_BYTES:,} bytes")
    except OSError as error:
        raise RackwiseError(f"cannot fetch {_VARIABLE}: {error}") from None
    except (http.client.HTTPException, ValueError) as error:
        raise RackwiseError(f"cannot fetch {_VARIABLE}: {type(error).__name__}") from None
    return bytes(content)
