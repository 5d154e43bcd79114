"""A connection that answers each module from a file, as a settled host would, and reaches no host."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ansible.plugins.connection import ConnectionBase

DOCUMENTATION = """
name: canned
short_description: Answers from the files in RACKWISE_CANNED
extends_documentation_fragment: [connection_pipelining]
"""


class Connection(ConnectionBase):
    transport = "canned"
    has_pipelining = True

    def _connect(self) -> Connection:
        return self

    def exec_command(self, cmd: str, in_data: bytes | None = None, sudoable: bool = True) -> tuple[int, bytes, bytes]:
        """Any module but ``ping`` and ``node_visit`` fails, since a settled host runs no other."""
        if re.search(rb"module_fqn=.ansible\.modules\.ping", in_data or b""):
            return 0, b'{"ping": "pong"}', b""
        if re.search(rb"module_fqn=.[\w.]+\.node_visit", in_data or b""):
            return 0, Path(os.environ["RACKWISE_CANNED"], self._play_context.remote_addr).read_bytes(), b""
        return 1, b"", b"there is no canned answer to this"

    def put_file(self, in_path: str, out_path: str) -> None:
        raise NotImplementedError

    def fetch_file(self, in_path: str, out_path: str) -> None:
        raise NotImplementedError

    def close(self) -> None:
        pass
