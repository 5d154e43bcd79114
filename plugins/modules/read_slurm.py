#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: read_slurm
short_description: Internal step - ask Slurm what each node is doing
version_added: 0.2.0
description:
  - Stores each node's state, reason and jobs for the report, with a few calls for the whole fleet.
  - It must be delegated to C(rackwise_slurm_controller), if that is set.
  - Kubernetes is asked by M(rackwise.fleet.write_report), from the control node.
  - A scheduler that gives no answer is a warning, and its last answer is kept.
author: The rackwise.fleet maintainers (@rackwise)
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Ask Slurm what the nodes are doing
  rackwise.fleet.read_slurm:
  run_once: true
  delegate_to: "{{ rackwise_slurm_controller | default('localhost', true) }}"
  ignore_unreachable: true
"""

RETURN = r"""
nodes:
  description: Under C(slurm), if it is configured, the number of the fleet's hosts that it has just described.
  returned: success
  type: dict
"""
