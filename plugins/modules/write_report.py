#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: write_report
short_description: Internal step - write the fleet's report
version_added: 0.1.0
description:
  - Works on the control node, from the inventory and the stored records.
  - Asks the configured Kubernetes clusters, and sends the incidents to any C(rackwise_alertmanager_url).
  - Writes one HTML page to the state folder, with JSON and CSV beside it, and prints what needs action.
author: The rackwise.fleet maintainers (@rackwise)
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Write the fleet's report
  rackwise.fleet.write_report:
  run_once: true
"""

RETURN = r"""
stats:
  description: The numbers of C(hosts), C(incidents) and C(outliers), for M(ansible.builtin.set_stats).
  returned: success
  type: dict
summary:
  description: The lines that it printed.
  returned: success
  type: list
  elements: str
"""
