from __future__ import annotations

from ...readings.links import Links


def probe_links(*_arguments: object) -> Links:
    return Links()
