"""Posts alerts to each replica of Alertmanager, within one deadline."""

from __future__ import annotations

import base64
import contextlib
import http.client
import json
import threading
import time
from collections.abc import Mapping, Sequence
from urllib.parse import unquote_to_bytes, urlsplit

DEADLINE = 15.0  # seconds
_API = "/api/v2/alerts"
_BATCH = 200  # alerts, which keeps a request below the megabyte that proxies commonly allow

Postable = Mapping[str, object]


def post_alerts(urls: Sequence[str], alerts: Sequence[Postable]) -> list[str]:
    """Gives a reason for each replica that did not accept them all. With no alerts, it still asks."""
    bodies = [json.dumps(alerts[start : start + _BATCH]).encode() for start in range(0, len(alerts) or 1, _BATCH)]
    late = f"no answer in {DEADLINE:g} s"
    problems: dict[str, str | None] = dict.fromkeys(urls, late)
    deadline = time.monotonic() + DEADLINE

    def deliver(url: str) -> None:
        with contextlib.suppress(TimeoutError):
            problems[url] = next(filter(None, (_post(url, body, deadline) for body in bodies)), None)

    # A socket's timeout bounds neither a name's lookup nor a reply that trickles in. A thread can be left behind.
    threads = [threading.Thread(target=deliver, args=(url,), daemon=True) for url in urls]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(deadline - time.monotonic())
    return [f"{_without_credentials(url)}: {problem}" for url, problem in problems.items() if problem]


def _without_credentials(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


def _post(url: str, body: bytes, deadline: float) -> str | None:
    """``http.client`` follows no redirect. A reply's own words are never quoted, since they may echo the request."""
    if (timeout := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    parts = urlsplit(url)
    credentials, __, address = parts.netloc.rpartition("@")
    headers = {"Content-Type": "application/json"}
    if credentials:
        pair = unquote_to_bytes(credentials if ":" in credentials else f"{credentials}:")
        headers["Authorization"] = f"Basic {base64.b64encode(pair).decode()}"
    connect = http.client.HTTPSConnection if parts.scheme == "https" else http.client.HTTPConnection
    try:
        with contextlib.closing(connect(address, timeout=timeout)) as connection:
            connection.request("POST", parts.path.rstrip("/").removesuffix(_API) + _API, body, headers)
            with connection.getresponse() as reply:
                return _refusal(reply)
    except TimeoutError:
        raise
    except OSError as error:
        return error.strerror or "the connection was closed"
    except http.client.HTTPException:
        return "the reply is not HTTP"
    except UnicodeError:
        return "the host's name is not valid"


def _refusal(reply: http.client.HTTPResponse) -> str | None:
    if 200 <= reply.status < 300:
        is_page = reply.headers.get_content_type() == "text/html"
        return "the reply is a web page, so this is not Alertmanager's API" if is_page else None
    status = f"HTTP {reply.status} {http.client.responses.get(reply.status, '')}".rstrip()
    return f"{status}; redirects are not followed, so give the final URL" if 300 <= reply.status < 400 else status
