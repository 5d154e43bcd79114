"""The report as one HTML page that asks nothing of the network."""

from __future__ import annotations

import base64
import functools
import hashlib
import json
from collections import Counter
from datetime import datetime, timezone
from pathlib import Path
from urllib.parse import quote

import jinja2

from ..inputs.hostlist import counted
from .model import FleetReport
from .page_data import page_data
from .page_items import STATES, hostlist_of, outlier_items, problem_items, unconfirmed_items

_ASSETS = Path(__file__).parent / "assets"
_STYLES = ("theme", "page", "items", "versions", "cells", "map", "host", "print")
# They share one scope, and the last one starts the page.
_SCRIPTS = ("dom", "fleet", "hostlist", "items", "changes", "cells", "groups", "map", "host", "search", "main")
_CHANGES_WITHOUT_SCRIPT = 200  # one firmware update makes tens of thousands


def render_page(report: FleetReport) -> str:
    style, script = _joined(_STYLES, "css"), _joined(_SCRIPTS, "js")
    numbers = {host.name: number for number, host in enumerate(report.hosts)}
    page = _template().render(
        report=report,
        states=STATES,
        tally=Counter(host.health for host in report.hosts),
        problems=problem_items(report),
        checks=Counter(problem.incident.check for problem in report.problems).most_common(),
        outliers=outlier_items(report),
        unconfirmed=unconfirmed_items(report),
        changes=report.changes[:_CHANGES_WITHOUT_SCRIPT],
        numbered=lambda hosts: " ".join(str(numbers[host]) for host in hosts if host in numbers),
        policy=_policy(style, script),
        style=style,
        script=script,
        # With no "<", nothing in the data can end its element or open a comment.
        data=json.dumps(page_data(report, numbers), separators=(",", ":")).replace("<", "\\u003c"),
    )
    return page.encode(errors="replace").decode()  # a record can hold half a surrogate pair, which no file can


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_ASSETS),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"counted": counted, "hostlist": hostlist_of, "link": _link, "minute": _minute}
    return environment.get_template("page.html")


def _joined(names: tuple[str, ...], suffix: str) -> str:
    return "\n".join((_ASSETS / f"{name}.{suffix}").read_text(encoding="utf-8") for name in names)


def _policy(style: str, script: str) -> str:
    """Only our own style and script apply, and the script cannot turn text into markup."""
    return (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; img-src data:; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _link(host: str) -> str:
    return "#host=" + quote(host, safe="", errors="replace")


def _minute(time: datetime) -> str:
    return f"{time.astimezone(timezone.utc):%Y-%m-%d %H:%M}"
