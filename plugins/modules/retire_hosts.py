#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: retire_hosts
short_description: Internal step - archive hosts' records and clear their Kubernetes Nodes
version_added: 0.1.0
description:
  - Moves the files of the hosts in C(target) to C(retired/) in the state folder, and drops their placements.
  - Where a cluster is configured, removes our labels, NodeFeatures and conditions from their Nodes.
  - Prints what was done, what is left and what to do next. Fails, last of all, if a removal was refused.
author: The rackwise.fleet maintainers (@rackwise)
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Archive hosts' records and clear their Kubernetes Nodes
  rackwise.fleet.retire_hosts:
  run_once: true
"""

RETURN = r"""
summary:
  description: The lines that were printed.
  returned: success
  type: list
  elements: str
"""
