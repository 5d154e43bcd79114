#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: run_tests
short_description: Internal step - carry out a host's order in a turn of the active tests
version_added: 0.2.0
description:
  - Runs M(rackwise.fleet.load_runs) as M(rackwise.fleet.plan_tests) has ordered.
  - A host that is busy, fails or becomes unreachable drops out of the tests, and the others go on.
author: The rackwise.fleet maintainers (@rackwise)
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Carry out a host's order in a turn of the active tests
  rackwise.fleet.run_tests:
"""

RETURN = r""""""
