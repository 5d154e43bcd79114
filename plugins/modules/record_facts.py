#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: record_facts
short_description: Internal step - gather a node's facts and keep a record
version_added: 0.1.0
description:
  - Runs M(rackwise.fleet.node_facts), and stores the facts and the labels made of them in the control node's state
    folder.
  - In the C(site) playbook, it runs M(rackwise.fleet.node_visit) instead.
  - Also runs M(rackwise.fleet.fabric_info) and M(rackwise.fleet.lldp_info), where the variables ask for them.
  - Reports a change when the facts or labels differ from the stored ones.
author: The rackwise.fleet maintainers (@rackwise)
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Gather a node's facts and keep a record
  rackwise.fleet.record_facts:
"""

RETURN = r"""
ansible_facts:
  description: See M(rackwise.fleet.node_facts). Empty if C(rackwise_keep_facts) is false.
  returned: success
  type: dict
"""
