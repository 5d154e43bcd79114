"""What the benchmarks of ``site`` share."""

from __future__ import annotations

PING: list[dict[str, object]] = [{"hosts": "all", "gather_facts": False, "tasks": [{"ansible.builtin.ping": {}}]}]
NODE_ROLES = {f"rackwise_{role}_enabled": True for role in ("labeler", "features", "health_checks")}
