#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: show_summary
short_description: Internal step - print the fleet's summary
version_added: 0.1.0
description:
  - Prints what the C(topology) playbook found in this run, as plain text.
author: The rackwise.fleet maintainers (@rackwise)
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Print the fleet's summary
  rackwise.fleet.show_summary:
  run_once: true
"""

RETURN = r"""
summary:
  description: A few lines for people.
  returned: success
  type: list
  elements: str
"""
