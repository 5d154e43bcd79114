#!/usr/bin/python
# GNU General Public License v3.0+ (see COPYING or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: check_acceptance
short_description: Internal step - check the variables, the cabling plan and the tests
version_added: 0.2.0
description:
  - Does what M(rackwise.fleet.check_variables) does, and also reads the cabling plan and the active tests.
  - Contacts no node.
author: The rackwise.fleet maintainers (@rackwise)
extends_documentation_fragment: rackwise.fleet.step
"""

EXAMPLES = r"""
- name: Check the variables, the cabling plan and the tests
  rackwise.fleet.check_acceptance:
  run_once: true
"""

RETURN = r""""""
