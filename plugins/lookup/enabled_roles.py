# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
name: enabled_roles
short_description: Internal step - list the roles that the site playbook applies to a host
version_added: 0.2.0
description:
  - These are the enabled roles, without those for which discovery has found that they have nothing to do.
  - Gives V(none) for a host that is left with no role, since Ansible would print a line for each empty list.
author: The rackwise.fleet maintainers (@rackwise)
"""

EXAMPLES = r"""
- name: Show the roles
  ansible.builtin.debug:
    msg: "{{ query('rackwise.fleet.enabled_roles') }}"
"""

RETURN = r"""
_list:
  description: The names of the roles, in order.
  type: list
  elements: str
"""

from typing import Any

from ansible.plugins.lookup import LookupBase

from ..plugin_utils._ansible.lookup import lookup_task
from ..plugin_utils._fleet.steps.site_visit import due_roles


class LookupModule(LookupBase):
    def run(self, terms: list[object], variables: dict[str, Any] | None = None, **kwargs: object) -> list[str]:
        with lookup_task(self, variables) as task:
            return due_roles(task) or ["none"]
