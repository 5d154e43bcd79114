"""What the commands of the site's checks say."""

from __future__ import annotations

from typing import Sequence

from ...machine.host import Host
from ...machine.site_commands import run_site_command
from ...model.readings.site import SiteAnswer


def probe_site_check(
    host: Host, check: str, argv: Sequence[str], timeout: float, declared_in: str | None
) -> SiteAnswer:
    result = host.run_site_check(check, lambda: run_site_command(check, argv, timeout, declared_in))
    if result.status == "garbled":
        return SiteAnswer(problem=f"was not run: {result.stderr}")
    if result.survived_kill:
        return SiteAnswer(problem="is stuck: it was killed and has not ended, and is not run again until it has")
    if result.exit_code is None:
        return SiteAnswer(problem=result.problem())
    if result.exit_code < 0:  # as by the kernel for want of memory, which says nothing of what it checks
        return SiteAnswer(problem=f"was ended by signal {-result.exit_code}")
    return SiteAnswer(result.exit_code, result.first_line())
