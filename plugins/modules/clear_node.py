#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: clear_node
short_description: Internal step - remove the collection's files and units from a node
version_added: 0.1.0
description:
  - Does what the C(health_checks), C(labeler) and C(features) roles do for the state C(absent), except that a node
    which the checks drained in Slurm stays drained.
  - If one removal fails, the others are still made.
author: The rackwise.fleet maintainers (@rackwise)
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Remove the collection's files and units from a node
  rackwise.fleet.clear_node:
"""

RETURN = r"""

"""
