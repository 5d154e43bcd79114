#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: plan_topology
short_description: Internal step - propose placements, topology labels and a Slurm layout
version_added: 0.1.0
description:
  - Works on the control node, from the inventory and the stored records, and writes to the state folder.
  - Covers the whole fleet, whichever hosts are in the play.
author: The rackwise.fleet maintainers (@rackwise)
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Propose placements, topology labels and a Slurm layout
  rackwise.fleet.plan_topology:
  run_once: true
"""

RETURN = r"""
stats:
  description: A small summary, for M(ansible.builtin.set_stats).
  returned: success
  type: dict
labels_json:
  description: Each host's topology labels, as JSON text.
  returned: check mode
  type: str
summary:
  description: A few lines for people.
  returned: success
  type: list
  elements: str
"""
