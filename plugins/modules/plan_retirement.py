#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: plan_retirement
short_description: Internal step - check the names of the hosts to retire
version_added: 0.1.0
description:
  - Reads the variable C(target), a hostlist or a list of them. It has no default.
  - Refuses a group, a name that neither the inventory nor the state folder knows, and a record of a newer format.
author: The rackwise.fleet maintainers (@rackwise)
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Check the names of the hosts to retire
  rackwise.fleet.plan_retirement:
  run_once: true
"""

RETURN = r"""
hosts:
  description: The hosts that C(target) names.
  returned: success
  type: list
  elements: str
listed:
  description: Those of them that are in the inventory.
  returned: success
  type: list
  elements: str
"""
