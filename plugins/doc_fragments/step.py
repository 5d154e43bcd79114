"""Documentation that the steps of the playbooks and roles share."""

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options: {}
attributes:
  action:
    description: Runs on the control node, wholly or in part.
    support: full
  check_mode:
    description: Can run in check mode.
    support: full
  diff_mode:
    description: Shows what has changed in diff mode.
    support: full
notes:
  - This is an internal step of the collection's playbooks and roles, which you should call in its place.
  - It reads their C(rackwise_*) variables.
"""
