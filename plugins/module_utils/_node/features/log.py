"""The labeler's log, on standard error."""

from __future__ import annotations

import contextlib
import json
import sys
import time
from typing import Literal, NamedTuple, Sequence

from .expiring import timestamp

_LEVELS = ("info", "warning", "error")


class Message(NamedTuple):
    level: Literal["info", "warning", "error"]
    text: str


class Log:
    def __init__(self, level: str, as_json: bool) -> None:
        least = {"warn": 1, "warning": 1, "error": 2}.get(level, 0)
        self._levels = _LEVELS[least:]
        self._repeats = level == "debug"
        self._as_json = as_json
        self._last_messages: Sequence[Message] = ()

    def report(self, messages: Sequence[Message]) -> None:
        """Say what is new since the last refresh, so that a steady node is silent."""
        for message in messages:
            if message.level in self._levels and (self._repeats or message not in self._last_messages):
                with contextlib.suppress(OSError):  # the log may be on the disk that is full
                    sys.stderr.write(self._line(message) + "\n")
        self._last_messages = messages

    def _line(self, message: Message) -> str:
        if self._as_json:
            return json.dumps({"time": timestamp(int(time.time())), "level": message.level, "msg": message.text})
        return f"rackwise: {'warning: ' if message.level == 'warning' else ''}{message.text}"
