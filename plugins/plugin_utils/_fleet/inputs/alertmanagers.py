"""The addresses of Alertmanager. They may hold a password, so no message quotes one."""

from __future__ import annotations

import re
from urllib.parse import SplitResult, urlsplit

from ....module_utils._node.base.errors import RackwiseError
from ....module_utils._node.base.parsing import attempt

_BETWEEN_URLS = re.compile(r"[\s,]+(?=https?://)")


def as_alertmanager_urls(value: object, where: str) -> tuple[str, ...]:
    """One URL, or one for each replica: in a list, or with commas between. A blank is none."""
    if isinstance(value, str):
        value = _BETWEEN_URLS.split(value) if value.strip() else []
    if not isinstance(value, (list, tuple)) or not all(isinstance(each, str) for each in value):
        raise RackwiseError(f"{where}: expected a URL, or a list of URLs")
    urls = [each.strip() for each in value if each.strip()]
    for number, url in enumerate(urls, 1):
        if flaw := _flaw(url):
            raise RackwiseError(f"{where}: {f'URL {number}' if len(urls) > 1 else 'the URL'} {flaw}")
    return tuple(dict.fromkeys(urls))


def _flaw(url: str) -> str | None:
    escaping = "in a password, write / as %2F, ? as %3F, # as %23, [ as %5B and ] as %5D"
    if not url.lower().startswith(("http://", "https://")):
        return "must start with http:// or https://"
    if not re.fullmatch(r"[!-~]+", url):
        return "has a space or a character outside ASCII; percent-encode it"
    parts = attempt(urlsplit, url)
    if not (parts and _has_address(parts)):
        return f"has no valid host and port; {escaping}"
    return "must end before any ? or #" if parts.query or parts.fragment else None


def _has_address(parts: SplitResult) -> bool:
    """An @ after the host shows that a password was cut short, and its start taken for the host or the port."""
    try:
        is_complete = bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return is_complete and "," not in (parts.hostname or "") and "@" not in parts.path + parts.query + parts.fragment
