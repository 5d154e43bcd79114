#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: count_answers
short_description: Internal step - count the hosts that were described
version_added: 0.1.0
description:
  - Counts the hosts that the C(discover) playbook described, and names the first of those that it could not.
  - First it finds the hosts that reach one machine, and stores the records of those whose machine was replaced.
author: The rackwise.fleet maintainers (@rackwise)
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Count the hosts that were described
  rackwise.fleet.count_answers:
  run_once: true
"""

RETURN = r"""
stats:
  description: A small summary, for M(ansible.builtin.set_stats).
  returned: success
  type: dict
"""
