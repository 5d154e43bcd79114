"""What Node Problem Detector's log says of its reports. Only NPD can use its credentials, so only it can tell."""

from __future__ import annotations

import re
from typing import Collection, NamedTuple, Sequence

# These levels log each check's result, and each request's address and status, but no header or body.
LOG_LEVELS = "round_trippers=6,custom_plugin_monitor=3"

_PREFIX = r"[IWEF]\d{4} [\d:.]+ +\d+ "
_RESULT = re.compile(_PREFIX + r"custom_plugin_monitor\.go:\d+\] Receive new plugin result for (\S+): ")
_ACCEPTED = re.compile(  # before release 0.8.21, the line has no names and no quotes
    _PREFIX + r'round_trippers\.go:\d+\] .*\bPATCH\b.*?(https?://\S+?)/api/v1/nodes/[^/ ]+/status\S* (?:status=")?200 '
)
_REFUSED = re.compile(_PREFIX + r"\S+\] ((?:failed to update node conditions|Can't get node object): .*)")
_FATAL = re.compile(r"F\d{4} [\d:.]+ +\d+ \S+\] (.*)|((?:panic: |unknown (?:shorthand )?flag|invalid argument).*)")
_LONGEST_REASON = 500


class NpdProgress(NamedTuple):
    server: str | None  # which accepted an update once every monitor had a result
    refusal: str | None  # NPD's reason, if its last attempt failed
    unheard: Collection[str]  # the monitors without a result
    shows_requests: bool  # the oldest releases do not hand the log levels to their Kubernetes client


def read_progress(log: Sequence[str], monitors: Collection[str]) -> NpdProgress:
    """NPD's first update may hold no condition, and would leave a stale one as it is."""
    server, refusal, unheard = None, None, set(monitors)
    for line in log:
        if found := _RESULT.match(line):
            unheard.discard(found[1])
        elif found := _ACCEPTED.match(line):
            server, refusal = None if unheard else re.sub(r"//[^/]*@", "//", found[1]), None
        elif found := _REFUSED.match(line):
            server, refusal = None, found[1][:_LONGEST_REASON]
    return NpdProgress(server, refusal, unheard, any(" round_trippers.go:" in line for line in log))


def last_words(log: Sequence[str]) -> str | None:
    """Why NPD ended. A stack trace follows that line."""
    found = next(filter(None, map(_FATAL.match, log)), None)
    return (found[1] or found[2])[:_LONGEST_REASON] if found else None
