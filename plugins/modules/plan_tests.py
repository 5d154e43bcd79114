#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: plan_tests
short_description: Internal step - plan the next turn of the active tests
version_added: 0.2.0
description:
  - Reads what the hosts replied in the last turn, and leaves their next orders for M(rackwise.fleet.run_tests).
  - Contacts no node. While tests run, it waits for up to ten seconds.
author: The rackwise.fleet maintainers (@rackwise)
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Plan the next turn of the active tests
  rackwise.fleet.plan_tests:
  run_once: true
"""

RETURN = r"""
turns:
  description: How many turns to take before this is looked at again. It is 0 once the tests are over.
  returned: success
  type: int
tested:
  description: Whether any test has run.
  returned: success
  type: bool
"""
