"""Which files of the state folder travel, and how two jobs' changes to one of them are settled."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from .....module_utils._manage.store.merging import HISTORY, IN_FORCE, NEWEST, PLAN
from ..changes import CHANGES_FILE
from ..folder import State

# Each of these holds beginnings of names.
FLEET_ONLY = ("hosts", "retired", "report", "graph.json", "topology-labels.json")
_LAYOUTS = "layouts/"
_PLAN = (_LAYOUTS, "placements.json", "graph.json", "topology", "rackwise-nodes.conf", "gres.conf")


def rules_for(changed: Collection[str], fetched: Iterable[str], state: State) -> dict[str, str]:
    """The rule of each file to send. The files of the plan must agree with each other, so they go as one."""
    rules = {name: HISTORY if name.endswith(f"/{CHANGES_FILE}") else NEWEST for name in changed}
    if plan := [name for name in changed if name.startswith(_PLAN)]:
        rule = IN_FORCE if any(_is_installed(name, state) for name in plan) else PLAN
        rules |= {name: rule for name in (*plan, *fetched) if name.startswith(_PLAN)}
    return rules


def _is_installed(name: str, state: State) -> bool:
    is_layout = name.startswith(_LAYOUTS) and name.endswith(".json")
    return is_layout and bool((state.read(name) or {}).get("installed_on"))
