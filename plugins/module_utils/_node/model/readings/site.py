"""What the command of a site's check said."""

from __future__ import annotations

from typing import NamedTuple


class SiteAnswer(NamedTuple):
    exit_code: int | None = None
    first_line: str = ""
    problem: str = ""  # why there is no exit code, to follow the program's name
