#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: install_topology
short_description: Internal step - install the fleet's topology on a Slurm controller
version_added: 0.1.0
description:
  - Reads the Slurm controller with M(rackwise.fleet.slurm_info), shows a plan, and applies it with
    M(rackwise.fleet.slurm_files).
  - Confirms what Slurm loaded, and puts the earlier file back if that is not the plan.
author: The rackwise.fleet maintainers (@rackwise)
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Install the fleet's topology on a Slurm controller
  rackwise.fleet.install_topology:
"""

RETURN = r"""
pending:
  description: Whether Slurm has yet to load the file.
  returned: success
  type: bool
plan:
  description: A few lines for people.
  returned: success
  type: list
  elements: str
"""
