"""Node Problem Detector's program, out of a release archive."""

from __future__ import annotations

import base64
import hashlib
import http.client
import io
import posixpath
import tarfile
import urllib.error
import urllib.request
import zlib
from typing import BinaryIO
from urllib.parse import unquote, urlsplit

from ..._node.base.errors import RackwiseError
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
        with _download(archive) if is_url(archive) else open(archive, "rb") as file:
            while chunk := file.read(2**20):
                content += chunk
                if len(content) > MAX_BYTES:
                    raise RackwiseError(f"{_VARIABLE} is larger than {MAX_BYTES:,} bytes")
    except urllib.error.HTTPError as error:  # its text may quote a redirect's address
        raise RackwiseError(f"cannot fetch {_VARIABLE}: HTTP Error {error.code}") from None
    except OSError as error:
        raise RackwiseError(f"cannot fetch {_VARIABLE}: {error}") from None
    except (http.client.HTTPException, ValueError) as error:
        raise RackwiseError(f"cannot fetch {_VARIABLE}: {type(error).__name__}") from None
    return bytes(content)


def _download(url: str) -> BinaryIO:
    """urllib would take a user and a password for part of the host's name. They don't follow a redirect."""
    parts = urlsplit(url)
    user, __, host = parts.netloc.rpartition("@")
    request = urllib.request.Request(parts._replace(netloc=host).geturl())
    if user:
        credentials = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}".encode()
        request.add_unredirected_header("Authorization", f"Basic {base64.b64encode(credentials).decode()}")
    reply: BinaryIO = urllib.request.urlopen(request, timeout=_TIMEOUT)
    return reply
