#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: record_health
short_description: Internal step - check a node and keep its verdicts
version_added: 0.1.0
description:
  - Runs M(rackwise.fleet.health_info) with the inventory's expectations, and stores the verdicts in the state folder.
  - A host that can't be reached keeps its last verdicts.
  - Reports a change when a verdict differs from the stored one.
author: The rackwise.fleet maintainers (@rackwise)
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Check a node and keep its verdicts
  rackwise.fleet.record_health:
"""

RETURN = r"""
answered:
  description: Always true.
  returned: if the node was checked
  type: bool
would_fail:
  description: The message of each check that is a fault under C(rackwise_expect_preview), by its name.
  returned: if that variable is set
  type: dict
record_json:
  description: What would have been stored, as JSON text.
  returned: check mode
  type: str
"""
