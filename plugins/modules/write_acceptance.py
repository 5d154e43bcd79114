#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: write_acceptance
short_description: Internal step - write the acceptance sheet
version_added: 0.2.0
description:
  - Judges the hosts of the run by what this run has gathered, checked and tested, and audits their cabling.
  - Writes C(acceptance.html), C(acceptance.csv) and C(acceptance.json) to the state folder.
author: The rackwise.fleet maintainers (@rackwise)
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Write the acceptance sheet
  rackwise.fleet.write_acceptance:
  run_once: true
"""

RETURN = r"""
refused:
  description: The status of each host that did not pass, V(fail) or V(incomplete), by its name.
  returned: success
  type: dict
stats:
  description: A small summary, for M(ansible.builtin.set_stats).
  returned: success
  type: dict
summary:
  description: The lines that it printed.
  returned: success
  type: list
  elements: str
"""
